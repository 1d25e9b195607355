/* What a new order would do to a whole run, from the times in its recording. */
#ifndef HT_PLAN_ESTIMATE_H
#define HT_PLAN_ESTIMATE_H

#include "traffic/profile.h"

#include <hiertopo/map.h>
#include <stdbool.h>

/* A reordering must save this part of a run to be worth it. */
#define HT_WORTHWHILE_GAIN 0.02

/* In seconds. The recorded run counts as one in the old order. */
struct ht_run_estimate {
    double before;
    double in_mpi;  /* what is left of it after the longest that any rank computed */
    double after;   /* less the time that the busiest link saves, as far as that was spent in MPI */
    double at_best; /* if all the time in MPI shrank as the busiest link's does */
    bool is_worthwhile; /* by `at_best` where the rate is only a guess, else by `after` */
};

/* False if the profile has no times. */
bool ht_estimate_run(const struct ht_profile *profile, const hiertopo_map_report *report,
                     struct ht_run_estimate *estimate);

#endif
