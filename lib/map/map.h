/* The one rule for every way of mapping: the old order stays unless a new one costs less. */
#ifndef HT_MAP_MAP_H
#define HT_MAP_MAP_H

#include <hiertopo/map.h>
#include <stdbool.h>

/* hiertopo_map(), or with `whole_hosts` the mode `hosts`, for the slots of a machine: a host's n-th
 * lowest rank takes the n-th lowest slot of another host. Two hosts may trade only if they have as
 * many ranks, with the same classes in the same order. */
int ht_map(const hiertopo_graph *graph, const hiertopo_slots *slots,
           const hiertopo_map_options *options, bool whole_hosts, int mapping[],
           hiertopo_map_report *report);

/* Starts a report with the old order as its result. Returns whether a search could gain; if not,
 * report->kept says why. */
bool ht_report_old_order(hiertopo_map_report *report, int64_t cost, bool has_traffic, bool is_flat);

/* Makes an order of that cost the report's result, and returns true, if it is the cheapest yet. */
bool ht_report_offer(hiertopo_map_report *report, int64_t cost);

/* Makes the mapping the report's result if it costs less than report->cost_before, and else resets
 * both to the old order. Fails with HIERTOPO_ERR_ARG if the mapping is no permutation. */
int ht_keep_unless_gain(const hiertopo_graph *graph, const hiertopo_slots *slots, int mapping[],
                        hiertopo_map_report *report);

/* For the parts of a job, whose slots have no links. */
static inline hiertopo_map_options ht_options_for_distance(const hiertopo_map_options *options)
{
    hiertopo_map_options plain = *options;

    plain.objective = HIERTOPO_OBJECTIVE_DISTANCE;
    return plain;
}

/* The first step of hiertopo_map(), for options that have their defaults filled in. */
int ht_map_for_distance(const hiertopo_graph *graph, const hiertopo_slots *slots,
                        const hiertopo_map_options *options, int mapping[],
                        hiertopo_map_report *report);

/* Puts vertex v in slot v. */
void ht_old_order(int count, int mapping[]);

/* An enum hiertopo_kept in words. */
const char *ht_kept_text(int kept);

#endif
