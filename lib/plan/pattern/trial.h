/* Trying a pattern's order on the traffic that it is to stand for. */
#ifndef HT_PLAN_PATTERN_TRIAL_H
#define HT_PLAN_PATTERN_TRIAL_H

#include "map/slots.h"
#include "plan/pattern/guess.h"

#define HT_MAX_TRIAL_MACHINES 3

/* Start with the graph, and the slots of its machine if it has one. The rest is made when needed.
 */
struct ht_trial {
    const hiertopo_graph *graph;
    const hiertopo_slots *given;

    int count;
    struct ht_trial_machine {
        const hiertopo_slots *slots;
        hiertopo_slots *owned;
        int hosts_of; /* ranks, if it is made up */
        double own;   /* the busiest link's time in the traffic's own order */
        int effort;   /* with which that was found */
    } machines[HT_MAX_TRIAL_MACHINES];
};

/* Whether the busiest link is at most 10% busier in the pattern's order than in the traffic's own.
 * Unless the given machine has several hosts, that is tried on hosts of two sizes. */
int ht_trial_run(struct ht_trial *trial, const struct ht_guess *guess, bool *has_passed);
void ht_trial_free(struct ht_trial *trial);

#endif
