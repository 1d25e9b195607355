/* A Cartesian grid with a star stencil. Its cells are numbered row by row, the last dimension
 * fastest, as in MPI. Only choice.c needs a graph or calls a mapper. */
#ifndef HT_MAP_GRID_GRID_H
#define HT_MAP_GRID_GRID_H

#include "map/cost.h"
#include "map/divide/edges.h"

#define HT_MAX_DIMS 64

/* Sides are at least 1, and their product is an int. A periodic side of 2 joins its cells twice. */
struct ht_grid {
    int ndims;
    int dims[HT_MAX_DIMS];
    bool periods[HT_MAX_DIMS];
    int64_t weights[HT_MAX_DIMS]; /* of one edge; at least 0, and all edges add up to an int64_t */
};

int ht_grid_cell_count(const struct ht_grid *grid);

/* How far apart the numbers of two neighbours along each dimension are. */
void ht_grid_strides(const struct ht_grid *grid, int strides[]);

/* What a cell sends to its up to 2 x ndims neighbours: half of each edge's weight. Returns how
 * many. */
int ht_grid_edges(const struct ht_grid *grid, int cell, struct ht_edge edges[]);

/* How many cuts split a dimension into so many pieces. */
static inline int ht_cut_count(int pieces, bool periodic)
{
    return periodic && pieces > 1 ? pieces : pieces - 1;
}

/* The weight of all edges; fails if that overflows. */
int ht_grid_total_weight(const struct ht_grid *grid, int64_t *total);

/* The weights over the largest of them, so that a common factor changes no decision. */
void ht_grid_relative_weights(const struct ht_grid *grid, double weights[]);

/* As ht_level_sums_measure(). */
void ht_grid_measure(const struct ht_grid *grid, const hiertopo_slots *slots, const int mapping[],
                     struct ht_level_sums *traffic);

/* Gives each cell a slot, of which there are as many: in the best regular blocks where the machine
 * is even and they are compact, and else in the best of those and some geometric cuts. */
int ht_grid_map(const struct ht_grid *grid, const hiertopo_slots *slots, int mapping[]);

/* Whether the slots are those of a machine with several hosts, all of one size. */
bool ht_hosts_are_even(const hiertopo_slots *slots);

/* For such slots: a regular block for each host. Ragged pieces may cut less in all, but the busiest
 * of them then has more to send. */
int ht_grid_map_blocks(const struct ht_grid *grid, const hiertopo_slots *slots, int mapping[]);

/* Recursive coordinate bisection, into pieces of any sizes. Each cell of `tiles` stands for a group
 * at `tile_level`, which is even, or for one slot if that is level_count. Lists the cells in the
 * order of those groups, so that the groups of every outer level hold compact pieces. */
int ht_geometric_order(const struct ht_grid *tiles, const hiertopo_slots *slots, int tile_level,
                       int order[]);

/* Fills in the sides of the grid that are 0, so that it has a cell for each slot, and sets its
 * weights to the points on a cell's faces. The other sides must divide the number of slots, or
 * multiply to it if none is 0, and be within the extents. NULL extents stand for a fine cube. */
int ht_grid_choose_dims(const int64_t extents[], const hiertopo_slots *slots, struct ht_grid *grid);

#endif
