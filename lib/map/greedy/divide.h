#ifndef HT_MAP_GREEDY_DIVIDE_H
#define HT_MAP_GREEDY_DIVIDE_H

#include "map/greedy/worker.h"

/* Parts of given sizes: part p has bounds[p + 1] - bounds[p] vertices. */
struct ht_parts {
    int count;
    const int *bounds;
};

static inline int ht_part_size(struct ht_parts parts, int p)
{
    return parts.bounds[p + 1] - parts.bounds[p];
}

/* Gives each vertex a part, with little weight between parts. */
int ht_divide(struct ht_worker *worker, const struct ht_subgraph *graph, struct ht_parts parts,
              int part[]);

#endif
