/* The time that this process spends in MPI.
 *
 * Two readings of a clock stand between a receive and the next send, and even the kernel's coarse
 * one adds a tenth to a short message. So after its first calls a thread reads a variable instead,
 * which a thread of ours sets to the time now and then. The errors cancel over many calls. */
#ifndef HT_RUN_STOPWATCH_H
#define HT_RUN_STOPWATCH_H

#include "run/inline.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct ht_stopwatch {
    bool is_running;
    int function; /* its number in wrappers.h */
    int64_t calls;
    int64_t start;
};

/* Defined in the loader: only a library that is there from the start is sure to get thread-local
 * storage that takes no call to reach. */
extern _Thread_local struct ht_stopwatch ht_run_stopwatch
    __attribute__((tls_model("initial-exec")));

/* Times are in nanoseconds. */
extern _Atomic int64_t ht_coarse_time;
extern int64_t ht_exact_calls; /* how many of a thread's calls get the exact time */

int64_t ht_exact_time(void);

/* Start and end our thread. Where it cannot start, all calls get the exact time. */
void ht_coarse_time_start(void);
void ht_coarse_time_stop(void);

HT_INLINE int64_t ht_stopwatch_now(void)
{
    return ht_run_stopwatch.calls < ht_exact_calls ? ht_exact_time() : ht_coarse_time;
}

HT_INLINE void ht_stopwatch_start(int function)
{
    ht_run_stopwatch.function = function;
    ht_run_stopwatch.is_running = true;
    ht_run_stopwatch.start = ht_stopwatch_now();
}

HT_INLINE void ht_stopwatch_stop(void)
{
    ht_run_stopwatch.calls++;
    ht_run_stopwatch.is_running = false;
}

#endif
