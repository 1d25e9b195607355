#ifndef HT_MAP_GREEDY_EXACT_H
#define HT_MAP_GREEDY_EXACT_H

#include "map/greedy/subgraph.h"

#define HT_MAX_EXACT 8

/* The cheapest of all mappings of up to HT_MAX_EXACT vertices. `mapping` stays as it is if every
 * cost overflows. */
void ht_map_exactly(const hiertopo_graph *graph, const hiertopo_slots *slots, int mapping[]);

/* As ht_bisect(), but the lightest cut of all. The time doubles with each vertex, up to 31. */
void ht_bisect_exactly(const struct ht_subgraph *graph, int mass, int side[]);

#endif
