/* A graph in a few parts, between which single vertices move. */
#ifndef HT_MAP_GREEDY_DIVISION_H
#define HT_MAP_GREEDY_DIVISION_H

#include "map/greedy/divide.h"

#define HT_MAX_PARTS 128

struct ht_division {
    const struct ht_subgraph *graph;
    int part_count;
    int *part;
    int64_t *pulls; /* from each vertex to each part */
    int64_t cut;
    int excess[HT_MAX_PARTS]; /* the size of each part, less what it should be */
    int64_t unrest;           /* the sum of their squares */
};

/* Starts from a copy of `part`, whose sizes are right. */
int ht_division_take(struct ht_arena *arena, const struct ht_subgraph *graph, int part_count,
                     const int part[], struct ht_division *division);

/* The weight of v's edges into each part. */
static inline int64_t *ht_pulls(const struct ht_division *division, int v)
{
    return division->pulls + (size_t)v * (size_t)division->part_count;
}

static inline void ht_division_move(struct ht_division *division, int v, int to)
{
    const struct ht_subgraph *graph = division->graph;
    size_t width = (size_t)division->part_count;
    int64_t *pulls = division->pulls;
    int from = division->part[v];

    division->cut += pulls[v * width + from] - pulls[v * width + to];
    division->unrest += 2 * (division->excess[to]++ - division->excess[from]-- + 1);
    division->part[v] = to;
    HT_EACH_ARC (arc, graph, v) {
        struct ht_arc edge = *arc;
        pulls[edge.to * width + from] -= edge.weight;
        pulls[edge.to * width + to] += edge.weight;
    }
}

/* Gives every part its size back, at a small cost. */
int ht_division_balance(struct ht_arena *arena, struct ht_division *division);

#endif
