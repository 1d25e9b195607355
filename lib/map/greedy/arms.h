/* What a vertex can tell of the grid around it. Its arms are the neighbors that lie along an axis.
 * An edge is diagonal, and no arm, if it is the loosest side of a triangle. */
#ifndef HT_MAP_GREEDY_ARMS_H
#define HT_MAP_GREEDY_ARMS_H

#include "map/greedy/stencil.h"

#define HT_NOWHERE (-1)

struct ht_arm_search {
    const struct ht_subgraph *graph;
    bool unweighted;
    int *marks[2]; /* for each vertex, the arc to it from the vertex that was marked last */
    bool *placed;  /* at first none is */
};

struct ht_cross {
    int count;
    int arms[HT_MAX_GRID_DEGREE];
};

/* No vertex may have more than HT_MAX_GRID_DEGREE neighbors. The caller sets `unweighted`. */
int ht_arm_search_take(struct ht_arena *arena, const struct ht_subgraph *graph,
                       struct ht_arm_search *search);

bool ht_weights_are_alike(const struct ht_subgraph *graph, int v);

void ht_find_cross(const struct ht_arm_search *search, int v, struct ht_cross *cross);

/* Follows the axis that leaves cells[0], whose arms are `before`, through `at`, and places its
 * vertices in every stride-th cell. Returns how far it got, which is negative if it then forks,
 * meets a placed vertex or does not fit. */
int ht_follow_axis(const struct ht_arm_search *search, struct ht_cross before, int at, int stride,
                   int cells[], bool *periodic);

/* Puts a vertex on the axis whose cells are `stride` apart, if it is free and there is room. */
bool ht_extend_axis(const struct ht_arm_search *search, int v, int stride, int length, int cells[]);

/* The free vertex that is closest to both a and b, or HT_NOWHERE. */
int ht_complete_square(const struct ht_arm_search *search, int a, int b);

#endif
