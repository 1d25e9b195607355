/* What a change would do to a run, from the times in its recording. All are in seconds. */
#ifndef HT_MODEL_RUN_TIME_H
#define HT_MODEL_RUN_TIME_H

#include "model/phase_time.h"

struct ht_recorded_time {
    double all;
    double in_mpi; /* what is left after the longest that any rank computed, or read and wrote */
};

/* All zero if the phase has no times. */
struct ht_recorded_time ht_recorded_time(const struct ht_phase *phase);

struct ht_run_estimate {
    double before;
    double in_mpi;
    double after;   /* less the time that communication saves, as far as that was spent in MPI */
    double at_best; /* on links so slow that they explain all the time in MPI, if any can be */
    bool is_guess;  /* the rates are, so that only `at_best` can be relied on */
};

/* Each phase's predicted time: as it was recorded, before the change and after it. */
struct ht_change_of_run {
    const struct ht_phase_time *recorded, *before, *after;
    bool is_guess;
};

/* Of one phase, or of all for HIERTOPO_NONE. */
struct ht_run_estimate ht_estimate_run(const struct ht_traffic *traffic, int only,
                                       const struct ht_change_of_run *change);

/* How much latencies count beside bytes, where the links' figures are guesses. */
struct ht_latency_weights {
    double likely; /* under 1 if the run was so slow that its links must be */
    double most;   /* if much of the time in MPI that is still unexplained is latency */
};

/* From each phase's predicted time as it was recorded. */
struct ht_latency_weights ht_weigh_latency(const struct ht_traffic *traffic,
                                           const struct ht_phase_time recorded[], bool guesses_rate,
                                           bool guesses_latency);

static inline double ht_run_after(const struct ht_run_estimate *run)
{
    return run->is_guess ? run->at_best : run->after;
}

#endif
