/* Seeing a graph as a grid, through its noise and small flaws. */
#ifndef HT_MAP_GREEDY_STENCIL_H
#define HT_MAP_GREEDY_STENCIL_H

#include "map/greedy/gaps.h"
#include "map/greedy/worker.h"
#include "map/grid/grid.h"

#define HT_MAX_GRID_DEGREE 128 /* bounds the work for each vertex; a box of 5 x 5 x 5 fits */

struct ht_stencil {
    struct ht_grid grid; /* of no dimension if the graph is no grid */
    int *cells;          /* the input's vertex in each; then the few that are in none */
    bool even;           /* adjacent cells are joined about equally along each dimension, and other
                          * edges weigh next to nothing */
    double
        strays; /* the weight of those that follow no axis, over that of the lightest dimension */
    bool diagonal; /* some edges run along several dimensions */
    bool skewed;   /* some dimension weighs far more than another */
};

/* Lays the graph out as a grid or torus of any dimension, whatever its numbering, if it is one. It
 * may have diagonal or longer edges too, and a side may be a clique. Sets the grid's sides and
 * periods, and cells[c] to the vertex in cell c; or else ndims to 0. */
int ht_lattice_find(struct ht_arena *arena, const struct ht_subgraph *graph, struct ht_grid *grid,
                    int cells[]);

/* The same for lines and rings, where any few edges may be missing. The vertices that get no cell
 * follow the others. The grid must have no dimension yet. */
int ht_lattice_find_with_holes(struct ht_arena arena, const struct ht_subgraph *graph,
                               struct ht_grid *grid, int cells[]);

/* Where to look for missing edges, in the order in which that is tried. */
enum ht_adding {
    HT_ADD_INSIDE, /* quickly: not at vertices that seem to lie on a border */
    HT_ADD_ANYWHERE,
    HT_ADD_NOWHERE /* next to a border, an edge too many can look like one too few */
};

/* The grid that the graph may have been before it lost or gained a few edges and vertices, without
 * strengths and masses; of no vertex if it looks like none. The vertices that are left out follow
 * the others, past its count and without edges. */
int ht_repair_grid(struct ht_arena *arena, const struct ht_subgraph *graph, enum ht_adding adding,
                   struct ht_subgraph *repaired);

/* `graph` is the input without its noise. stencil->cells must have room for its vertices. */
int ht_stencil_find(struct ht_arena arena, const hiertopo_graph *input, const struct ht_gaps *gaps,
                    const struct ht_subgraph *graph, struct ht_stencil *stencil);

/* The same for a caller's graph. The grid may have fewer cells than the graph has vertices.
 * `cells` may be NULL. */
int ht_recognize_grid(const hiertopo_graph *input, struct ht_grid *grid, int cells[]);

#endif
