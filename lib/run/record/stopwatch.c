#include "run/record/stopwatch.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

/* Exact times cost about 100 ns a call, which is 1% where so many take less than that. */
#define MANY_CALLS 10000
#define SHORT_WHILE 100000000

#define TICK 4000000

_Atomic int64_t ht_coarse_time;

static pthread_t ticker;
static atomic_bool is_ticking;

int64_t ht_exact_time(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void *tick(void *unused)
{
    while (is_ticking) {
        nanosleep(&(struct timespec){.tv_nsec = TICK}, NULL);
        ht_coarse_time = ht_exact_time();
    }
    return unused;
}

/* The thread blocks all signals, so that they reach the program as before. */
static void start_ticker(void)
{
    sigset_t all, before;

    ht_coarse_time = ht_exact_time();
    is_ticking = true;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    is_ticking = pthread_create(&ticker, NULL, tick, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ht_stopwatch_count(bool is_recorded)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct ht_stopwatch *watch = &ht_run_stopwatch;

    if (watch->calls++ == 0)
        watch->counted_from = watch->start;
    if (watch->calls < MANY_CALLS)
        return;
    watch->calls = 0;
    if (!is_recorded) {
        watch->is_coarse = true; /* the time may stand still */
    } else if (watch->start - watch->counted_from < SHORT_WHILE) {
        pthread_once(&once, start_ticker);
        watch->is_coarse = is_ticking;
    }
}

void ht_coarse_time_stop(void)
{
    if (atomic_exchange(&is_ticking, false))
        pthread_join(ticker, NULL);
}
