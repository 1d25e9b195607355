#ifndef HT_MAP_GREEDY_LATTICE_H
#define HT_MAP_GREEDY_LATTICE_H

#include "map/greedy/subgraph.h"
#include "map/grid/grid.h"

/* Lays the graph out as a grid or torus of any dimension, whatever its numbering, if it is one. It
 * may have diagonal or longer edges too, and a side may be a clique. Sets the grid's sides and
 * periods, and cells[c] to the vertex in cell c; or else ndims to 0. */
int ht_lattice_find(struct ht_arena *arena, const struct ht_subgraph *graph, struct ht_grid *grid,
                    int cells[]);

#endif
