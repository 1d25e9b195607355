/* Cutting a grid by its coordinates into pieces of any sizes. */
#ifndef HT_MAP_GRID_GEOMETRIC_H
#define HT_MAP_GRID_GEOMETRIC_H

#include "map/grid/grid.h"

/* Each cell of `tiles` stands for a group at `tile_level`, which is even, or for one slot if that
 * is level_count. Lists the cells in the order of those groups, so that the groups of every outer
 * level hold compact pieces. */
int ht_geometric_order(const struct ht_grid *tiles, const hiertopo_slots *slots, int tile_level,
                       int order[]);

#endif
