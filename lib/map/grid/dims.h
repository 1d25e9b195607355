/* Choosing the grid of processes for a mesh. */
#ifndef HT_MAP_GRID_DIMS_H
#define HT_MAP_GRID_DIMS_H

#include "map/grid/grid.h"

/* Fills in the sides of the grid that are 0, so that it has a cell for each slot, and sets its
 * weights to the points on a cell's faces. The other sides must divide the number of slots, or
 * multiply to it if none is 0, and be within the extents. NULL extents stand for a fine cube. */
int ht_grid_choose_dims(const int64_t extents[], const hiertopo_slots *slots, struct ht_grid *grid);

#endif
