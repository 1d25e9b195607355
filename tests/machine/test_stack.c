/* A thread may have only 128 KiB of stack. Debian's MPICH 4.0 takes more than that for any
 * MPI_Comm_split, so the library's need is counted beyond MPI's. */
#include "support/mpi_support.h"

#include <hiertopo/hiertopo.h>
#include <string.h>
#include <ucontext.h>

#define PAINT 0x5a
#define MOST_BYTES (96 << 10)

static size_t stack_used_by(void (*call)(void))
{
    static char stack[1 << 20];
    ucontext_t caller, callee;
    size_t untouched = 0;

    memset(stack, PAINT, sizeof stack);
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, call, 0);
    swapcontext(&caller, &callee);
    while (stack[untouched] == PAINT)
        untouched++;
    return sizeof stack - untouched;
}

static int status;

static void split_plainly(void)
{
    MPI_Comm part;

    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &part);
    MPI_Comm_free(&part);
}

static void split_and_discover(void)
{
    hiertopo_machine *machine;
    MPI_Comm part;

    status = hiertopo_split_by_hint(MPI_COMM_WORLD, "nic", 0, MPI_INFO_NULL, &part);
    if (part != MPI_COMM_NULL)
        MPI_Comm_free(&part);
    status |= hiertopo_machine_discover(MPI_COMM_WORLD, MPI_INFO_NULL, &machine);
    hiertopo_machine_free(machine);
}

static void splits_and_discovery_fit_a_small_stack(void **state)
{
    const size_t by_mpi = stack_used_by(split_plainly);
    (void)state;

    assert_in_range(stack_used_by(split_and_discover), 1, by_mpi + MOST_BYTES);
    assert_success(status);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(splits_and_discovery_fit_a_small_stack)};

    return run_mpi_tests(tests);
}
