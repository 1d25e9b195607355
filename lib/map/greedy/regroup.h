#ifndef HT_MAP_GREEDY_REGROUP_H
#define HT_MAP_GREEDY_REGROUP_H

#include "map/greedy/divide.h"

/* Lightens a division into any number of parts, and keeps their sizes. */
int ht_regroup(struct ht_worker *worker, const struct ht_subgraph *graph, struct ht_parts parts,
               int part[]);

#endif
