#ifndef HT_MAP_MAP_H
#define HT_MAP_MAP_H

#include "map/order.h"

/* hiertopo_map(), or with `whole_hosts` the mode `hosts`, for the slots of a machine: a host's n-th
 * lowest rank takes the n-th lowest slot of another host. Two hosts may trade only if they have as
 * many ranks, with the same classes in the same order. */
int ht_map(const hiertopo_graph *graph, const hiertopo_slots *slots,
           const hiertopo_map_options *options, bool whole_hosts, int mapping[],
           hiertopo_map_report *report);

/* For the parts of a job, whose slots have no links. */
static inline hiertopo_map_options ht_options_for_distance(const hiertopo_map_options *options)
{
    hiertopo_map_options plain = *options;

    plain.objective = HIERTOPO_OBJECTIVE_DISTANCE;
    return plain;
}

#endif
