#include "run/record/stopwatch.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

#define EXACT_CALLS 10000
#define TICK 4000000

_Atomic int64_t ht_coarse_time;
int64_t ht_exact_calls;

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
void ht_coarse_time_start(void)
{
    sigset_t all, before;

    ht_coarse_time = ht_exact_time();
    is_ticking = true;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    is_ticking = pthread_create(&ticker, NULL, tick, NULL) == 0;
    ht_exact_calls = is_ticking ? EXACT_CALLS : INT64_MAX;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ht_coarse_time_stop(void)
{
    if (atomic_exchange(&is_ticking, false))
        pthread_join(ticker, NULL);
}
