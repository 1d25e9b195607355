/* Mapping for J where some vertices must be mapped again, among the slots that they have. */
#ifndef HT_MAP_PARTS_H
#define HT_MAP_PARTS_H

#include "map/starts.h"

/* ht_mapper_run(), and then ht_keep_classes(). Unless `starts` is NULL, it gets at least one for
 * each effort, which keep the classes too; the caller frees them, on failure too. */
int ht_map_for_distance(const hiertopo_graph *graph, const hiertopo_slots *slots,
                        const hiertopo_map_options *options, struct ht_starts *starts,
                        int mapping[], hiertopo_map_report *report);

/* Changes a mapping as little as it can, so that each vertex has a slot of its own class. */
int ht_keep_classes(const hiertopo_graph *graph, const hiertopo_slots *slots,
                    const hiertopo_map_options *options, int mapping[]);

/* Orders the inside of each host whose vertices were not together like this in `earlier`. The slots
 * must have links. */
int ht_reorder_hosts(const hiertopo_graph *graph, const hiertopo_slots *slots,
                     const hiertopo_map_options *options, const int earlier[], int mapping[]);

#endif
