/* What `hiertopo run` preloads. It gets into shells, interpreters and programs of other MPIs too,
 * so it needs only libc and does not know MPI's types: it takes each argument as a machine word,
 * and jumps either to our wrapper or to the program's own MPI. */
#include "run/handover.h"
#include "run/record/stopwatch.h"
#include "run/wrappers.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define WARNING "hiertopo: warning: "
#define UNCHANGED "; it runs as without hiertopo\n"

/* A function of every MPI, which is not in the table. */
#define LANDMARK "PMPI_Get_library_version"

_Thread_local struct ht_stopwatch ht_run_stopwatch;

static ht_function *_Atomic targets[HT_CALL_COUNT];
static __typeof__(ht_run_wrapper) *find_wrapper; /* NULL if the wrappers are not in use */
static atomic_bool has_seen_mpi;

static const struct link_map *library_of(const void *address)
{
    Dl_info info;
    struct link_map *library = NULL;

    dladdr1(address, &info, (void **)&library, RTLD_DL_LINKMAP);
    return library;
}

static void *find_in(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = handle ? dlsym(handle, name) : NULL;

    if (handle)
        dlclose(handle);
    return symbol;
}

/* What the program would call without us. RTLD_NEXT misses an MPI that an interpreter has opened
 * privately. */
static void *find_next(const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);

    for (const struct link_map *at = library_of(targets)->l_next; at && !symbol; at = at->l_next)
        symbol = find_in(at->l_name, name);
    return symbol;
}

static void open_wrappers(void)
{
    const char *mpi = getenv(HT_RUN_MPI);
    const char *loader = library_of(targets)->l_name;
    void *landmark = find_next(LANDMARK);
    char path[PATH_MAX + sizeof HT_RUN_WRAPPERS];

    has_seen_mpi = true;
    if (!mpi)
        return;
    if (!landmark || landmark != find_in(mpi, LANDMARK)) {
        if (getenv(HT_RUN_FIRST))
            fprintf(stderr,
                    WARNING "the program uses another MPI (%s) than hiertopo was built for "
                            "(%s)" UNCHANGED,
                    landmark ? library_of(landmark)->l_name : "unknown", mpi);
        return;
    }

    snprintf(path, sizeof path, "%.*s" HT_RUN_WRAPPERS, (int)(basename(loader) - loader), loader);
    void *wrappers = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (wrappers)
        find_wrapper = (__typeof__(find_wrapper))dlsym(wrappers, "ht_run_wrapper");
    if (!find_wrapper)
        fprintf(stderr, WARNING "cannot get into the program: %s" UNCHANGED, dlerror());
}

/* A program that probes for a function may find ours where its own MPI has none. */
static int fail(void)
{
    return -1;
}

static __attribute__((noinline, cold)) void resolve(enum ht_call_number number, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    ht_function *next = (ht_function *)find_next(name);

    pthread_once(&once, open_wrappers);
    if (!next)
        fprintf(stderr, WARNING "the program calls %s, which its MPI lacks\n", name);
    targets[number] = !next          ? (ht_function *)fail
                      : find_wrapper ? find_wrapper(number, next)
                                     : next;
}

/* The first call has a function of its own, so that the later ones are a bare jump. */
// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` has its own
#define ENTRY(name, words, arguments)                                                              \
    static __attribute__((noinline, cold)) int first_##name words                                  \
    {                                                                                              \
        resolve(HT_NUMBER_##name, #name);                                                          \
        return ((__typeof__(first_##name) *)targets[HT_NUMBER_##name])arguments;                   \
    }                                                                                              \
    int name words                                                                                 \
    {                                                                                              \
        __typeof__(name) *target = (__typeof__(name) *)targets[HT_NUMBER_##name];                  \
                                                                                                   \
        return (target ? target : first_##name)arguments;                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define HT_CALL(name, profiling_name, words, arguments)                                            \
    ENTRY(name, words, arguments)                                                                  \
    ENTRY(profiling_name, words, arguments)
#include "calls.inc"

/* The variable is gone if MPI_Init came by. A script may have left that to a child. */
static __attribute__((destructor)) void warn_if_unused(void)
{
    const char *first = getenv(HT_RUN_FIRST);
    struct rusage children;

    if (!first || strtol(first, NULL, 10) != getpid() || (has_seen_mpi && !find_wrapper) ||
        getrusage(RUSAGE_CHILDREN, &children) != 0 || children.ru_maxrss > 0)
        return;
    fprintf(stderr, WARNING "nothing was done, since the program %s\n",
            has_seen_mpi
                ? "uses MPI sessions and never called MPI_Init"
                : "never called a shared library's MPI_Init: is its MPI linked statically?");
}
