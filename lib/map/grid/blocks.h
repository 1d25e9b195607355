/* Nested regular blocks of a grid, in closed form. A position is an index of slots->order. */
#ifndef HT_MAP_GRID_BLOCKS_H
#define HT_MAP_GRID_BLOCKS_H

#include "map/grid/cuts.h"

/* The cheapest blocks for the even levels from `first_level` inwards. */
int ht_blocks_find(const struct ht_grid *grid, const hiertopo_slots *slots, int first_level,
                   struct ht_cuts *blocks);

/* The cell at a position, in time that grows with the logarithm of the grid's size. */
int ht_blocks_cell(const struct ht_grid *grid, const struct ht_cuts *blocks, int position);

/* The sides of the block that a group at `level` holds. */
void ht_blocks_sides(const struct ht_grid *grid, const struct ht_cuts *blocks, int level,
                     int sides[]);

/* On an even machine. False where the grid's factors force a block so long that halving one side
 * and doubling another would cut less: irregular pieces may then do better. */
bool ht_blocks_are_compact(const struct ht_grid *grid, const hiertopo_slots *slots,
                           const struct ht_cuts *blocks);

/* As ht_grid_measure(), by formula, on an even machine. */
void ht_blocks_measure(const struct ht_grid *grid, const hiertopo_slots *slots,
                       const struct ht_cuts *blocks, struct ht_level_sums *traffic);

#endif
