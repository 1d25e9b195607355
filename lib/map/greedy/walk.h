#ifndef HT_MAP_GREEDY_WALK_H
#define HT_MAP_GREEDY_WALK_H

#include "map/greedy/worker.h"
#include "map/slots.h"

/* Maps the graph from the top of the tree down: mapping[name of v] becomes the slot of v. If the
 * graph is `ordered`, vertex v in slot slots->order[v] is a good mapping already, to build on. */
int ht_walk(struct ht_worker *worker, const struct ht_subgraph *graph, const hiertopo_slots *slots,
            bool ordered, int mapping[]);

#endif
