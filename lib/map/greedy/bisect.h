#ifndef HT_MAP_GREEDY_BISECT_H
#define HT_MAP_GREEDY_BISECT_H

#include "map/greedy/worker.h"

/* Puts exactly `mass` vertices on side 0 and the rest on side 1, with little weight between. */
int ht_bisect(struct ht_worker *worker, const struct ht_subgraph *graph, int mass, int side[]);

#endif
