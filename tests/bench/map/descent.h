#ifndef BENCH_DESCENT_H
#define BENCH_DESCENT_H

#include "generate.h"
#include "map/scotch/piece.h"

/* Going down the tree and giving each group exactly its number of vertices. */
struct descent {
    const struct instance *instance;
    struct ht_piece piece;
    int *order, *position; /* vertex order[i] stands in slot slots->order[i] */
    SCOTCH_Num *sizes, *parts;
    const int *wishes; /* a position for each vertex; NULL asks METIS */
    int tries;
    double seconds;
    double *outer_cut; /* if set, gets METIS's own cut at level 0, and the repair is crude */
};

struct descent start_descent(const struct instance *instance);

/* Goes down the whole tree, and frees what start_descent() allocated. */
void finish_descent(struct descent *descent, int mapping[]);

#endif
