/* The edges that ranks give, and the graph that they form. */
#ifndef HT_MAP_DIVIDE_EDGES_H
#define HT_MAP_DIVIDE_EDGES_H

#include "base/integers.h"

#include <hiertopo/map.h>

/* Both ends are old ranks, and the weight is at least 0. */
struct ht_edge {
    int source;
    int destination;
    int64_t weight;
};

/* The graph among some ranks: vertex i is members[i], which ascend; NULL stands for the ranks 0 to
 * count - 1. Every source is a member. *leaving is the weight of the edges to other ranks. */
int ht_graph_among(int count, const int members[], const struct ht_edge edges[], size_t edge_count,
                   hiertopo_graph **graph, int64_t *leaving);

#endif
