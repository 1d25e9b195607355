/* Recognizing grids. A vertex of the least degree is a corner. From there each axis is followed to
 * its end, or round to the corner again, unless it is a clique, which counts as a ring; then every
 * other cell is the one that completes a square with three known ones. Other graphs fail within
 * a few steps. */
#include "map/greedy/arms.h"

static bool has_arm(const struct ht_cross *cross, int v)
{
    for (int i = 0; i < cross->count; i++)
        if (cross->arms[i] == v)
            return true;
    return false;
}

/* Makes an axis of the corner, `at` and the arms that they share. Returns its length, which is 1 if
 * they share none; or 0 on failure. */
static int gather_clique(const struct ht_arm_search *search, const struct ht_cross *corner, int at,
                         int stride, int cells[])
{
    struct ht_cross cross;
    int length = 1;

    ht_find_cross(search, at, &cross);
    for (int i = 0; i < cross.count; i++)
        if (has_arm(corner, cross.arms[i]) &&
            !ht_extend_axis(search, cross.arms[i], stride, length++, cells))
            return 0;
    if (length > 1 && !ht_extend_axis(search, at, stride, length++, cells))
        return 0;
    return length;
}

/* Fetches the arcs of the vertices around those that come soon in a line of known cells. */
HT_PREFETCHER void look_ahead(const struct ht_subgraph *graph, const int line[])
{
    ht_prefetch_arcs(graph, line[2 * HT_LOOK_AHEAD]);
    HT_EACH_ARC (arc, graph, line[HT_LOOK_AHEAD])
        ht_prefetch_arcs(graph, graph->neighbors[arc]);
}

/* Repeats the first `stride` cells along the axis that was followed last. */
static bool extrude(const struct ht_arm_search *search, const struct ht_grid *grid, int stride,
                    int length, int cells[])
{
    for (int cell = stride; cell < stride * length; cell++) {
        int step = 1;
        if (cell % stride == 0)
            continue;
        if (stride > 2 * HT_LOOK_AHEAD)
            look_ahead(search->graph, &cells[cell - stride]);
        for (int d = 0; cell / step % grid->dims[d] == 0; d++)
            step *= grid->dims[d];
        cells[cell] = ht_complete_square(search, cells[cell - step], cells[cell - stride]);
        if (cells[cell] == HT_NOWHERE)
            return false;
        search->placed[cells[cell]] = true;
    }
    return true;
}

/* Each new axis becomes the grid's first dimension, which varies slowest. */
static bool lay_out(const struct ht_arm_search *search, struct ht_grid *grid, int cells[])
{
    struct ht_grid axes = {0}; /* in the order of their discovery */
    struct ht_cross cross;
    int size = 1;

    ht_find_cross(search, cells[0], &cross);
    search->placed[cells[0]] = true;
    for (int i = 0; i < cross.count; i++) {
        if (search->placed[cross.arms[i]])
            continue; /* the far end of a ring, or in a clique */

        int length = gather_clique(search, &cross, cross.arms[i], size, cells);
        bool *periodic = &axes.periods[axes.ndims];
        *periodic = true;
        if (length == 1)
            length = ht_follow_axis(search, cross, cross.arms[i], size, cells, periodic);
        if (length <= 0 || search->graph->count / size % length != 0 ||
            !extrude(search, &axes, size, length, cells))
            return false;
        axes.dims[axes.ndims++] = length;
        size *= length;
    }
    if (size < search->graph->count)
        return false;
    for (int d = axes.ndims - 1; d >= 0; d--, grid->ndims++) {
        grid->dims[grid->ndims] = axes.dims[d];
        grid->periods[grid->ndims] = axes.periods[d];
    }
    return true;
}

int ht_lattice_find(struct ht_arena *arena, const struct ht_subgraph *graph, struct ht_grid *grid,
                    int cells[])
{
    struct ht_arm_search search;
    int corner = 0;

    *grid = (struct ht_grid){0};
    for (int v = 0; v < graph->count; v++) {
        if (ht_degree(graph, v) > HT_MAX_GRID_DEGREE)
            return HIERTOPO_SUCCESS;
        if (ht_degree(graph, v) < ht_degree(graph, corner))
            corner = v;
    }
    HT_TRY(ht_arm_search_take(arena, graph, &search));
    search.unweighted = ht_weights_are_alike(graph, corner);
    cells[0] = corner;
    lay_out(&search, grid, cells);
    return HIERTOPO_SUCCESS;
}
