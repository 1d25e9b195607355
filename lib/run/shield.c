#include "run/shield.h"

#include "base/floats.h"

#include <errno.h>
#include <locale.h>
#include <stddef.h>
#include <sys/mman.h>
#include <ucontext.h>

#define STACK_SIZE (8 << 20)
#define GUARD_SIZE (1 << 20)

/* makecontext() passes only integers. */
static _Thread_local struct task {
    void (*work)(void *);
    void *argument;
} task;

static void start_task(void)
{
    task.work(task.argument);
}

/* Not in another thread, which MPI may not allow to call it. */
static void run_on(char *stack)
{
    ucontext_t caller, callee;

    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    callee.uc_link = &caller;
    makecontext(&callee, start_task, 0);
    swapcontext(&caller, &callee);
}

void ht_shielded(void work(void *), void *argument)
{
    const int error = errno;
    char *memory = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* which takes no memory */
    locale_t theirs = uselocale(plain);
    HT_SHIELD_FLOATS();

    task = (struct task){work, argument};
    if (memory == MAP_FAILED) {
        work(argument); /* the other ranks wait for it */
    } else {
        mprotect(memory, GUARD_SIZE, PROT_NONE);
        run_on(memory + GUARD_SIZE);
        munmap(memory, GUARD_SIZE + STACK_SIZE);
    }
    uselocale(theirs);
    freelocale(plain);
    errno = error;
}
