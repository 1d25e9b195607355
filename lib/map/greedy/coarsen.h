#ifndef HT_MAP_GREEDY_COARSEN_H
#define HT_MAP_GREEDY_COARSEN_H

#include "map/greedy/worker.h"

/* Merges vertices in pairs of at most `mass_limit`. merged[v] is where v ends up in `coarse`. */
int ht_coarsen(struct ht_worker *worker, const struct ht_subgraph *graph, int mass_limit,
               int merged[], struct ht_subgraph *coarse);

#endif
