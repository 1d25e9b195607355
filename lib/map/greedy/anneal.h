#ifndef HT_MAP_GREEDY_ANNEAL_H
#define HT_MAP_GREEDY_ANNEAL_H

#include "map/greedy/divide.h"

/* Replaces the division by a lighter one with parts of the same sizes, if it finds one. Takes
 * memory for each vertex and part, so the parts must be few. */
int ht_anneal(struct ht_worker *worker, const struct ht_subgraph *graph, struct ht_parts parts,
              int stages, int part[]);

#endif
