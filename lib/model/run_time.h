/* What a new order would do to a whole run, from the times in its recording. */
#ifndef HT_MODEL_RUN_TIME_H
#define HT_MODEL_RUN_TIME_H

#include "traffic/traffic.h"

#include <hiertopo/map.h>

/* In seconds. The recorded run counts as one in the old order. */
struct ht_run_estimate {
    double before;
    double in_mpi;  /* what is left of it after the longest that any rank computed */
    double after;   /* less the time that the busiest link saves, as far as that was spent in MPI */
    double at_best; /* if all the time in MPI shrank as the busiest link's does */
    bool is_guess;  /* the link's rate is, so that only `at_best` can be relied on */
};

/* All zero if the traffic has no times. */
struct ht_run_estimate ht_estimate_run(const struct ht_rank_time times[], int count,
                                       const hiertopo_map_report *report);

#endif
