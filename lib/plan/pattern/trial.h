/* Trying a pattern's order on the traffic that it is to stand for. */
#ifndef HT_PLAN_PATTERN_TRIAL_H
#define HT_PLAN_PATTERN_TRIAL_H

#include "map/graph.h"
#include "map/slots.h"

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
        double own;   /* the busiest link in the traffic's own order, if it is tried */
        bool is_tried;
        int effort;
    } machines[HT_MAX_TRIAL_MACHINES];
};

/* Whether the busiest link is at most 10% busier in the pattern's order than in the traffic's own.
 * Unless the given machine has several hosts, that is tried on hosts of two sizes. The likeness is
 * that of struct ht_match. */
int ht_trial_run(struct ht_trial *trial, const struct ht_pattern *pattern, double likeness,
                 bool *has_passed);
void ht_trial_free(struct ht_trial *trial);

#endif
