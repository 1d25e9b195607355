#ifndef HT_MAP_GREEDY_FILL_H
#define HT_MAP_GREEDY_FILL_H

#include "map/greedy/divide.h"

/* Where some part is far larger than most, replaces the division by one that fills the largest
 * parts first, if that is lighter. */
int ht_prefer_filling(struct ht_worker *worker, const struct ht_subgraph *graph,
                      struct ht_parts parts, int part[]);

#endif
