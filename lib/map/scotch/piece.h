/* Some vertices of a graph with the edges among them, in the form and range that Scotch takes. */
#ifndef HT_MAP_SCOTCH_PIECE_H
#define HT_MAP_SCOTCH_PIECE_H

#include "map/graph.h"

#include <stdio.h>

#if __has_include(<scotch.h>)
#include <scotch.h>
#else
#include <scotch/scotch.h>
#endif

struct ht_piece {
    SCOTCH_Num count;
    SCOTCH_Num *first;
    SCOTCH_Num *neighbors;
    SCOTCH_Num *weights;
};

/* Makes room for any piece of the graph. Safe to free on failure too. */
int ht_piece_create(const hiertopo_graph *graph, struct ht_piece *piece);
void ht_piece_free(struct ht_piece *piece);

/* Takes the vertices order[start] up to order[end]; `position` is the inverse of `order`. Weights
 * that differ by a common factor give the same piece. */
void ht_piece_fill(struct ht_piece *piece, const hiertopo_graph *graph, const int order[],
                   const int position[], int start, int end);

/* Moves vertices, each time the one that adds least to the cut, until part p has sizes[p]. */
int ht_piece_balance(const struct ht_piece *piece, int part_count, const SCOTCH_Num sizes[],
                     SCOTCH_Num parts[]);

#endif
