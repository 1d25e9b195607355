/* The rows of a traffic matrix in which a pattern is looked for, and how well one matches them. */
#ifndef HT_PLAN_PATTERN_ROWS_H
#define HT_PLAN_PATTERN_ROWS_H

#include "map/graph.h"

/* Of the main loop, if there is one. Whatever the MPI, a reduction is a ring here. */
struct ht_rows {
    const hiertopo_graph *graph; /* in which only the rows of `ranks` are whole */
    hiertopo_graph *owned;
    int count;
    int *ranks; /* all; or, where all-to-alls make millions of pairs, some at random */

    double weight; /* of their arcs */
    double part;   /* of the bytes that are not left out */
    bool is_of_loop, has_reductions, has_all_to_alls;
};

/* Collectives on the whole world say nothing of a program's shape, so all but all-to-alls are left
 * out unless `with_world`. The graph is borrowed. The caller frees the rows, on failure too. */
int ht_rows_create(const hiertopo_graph *graph, bool with_world, struct ht_rows *rows);
void ht_rows_free(struct ht_rows *rows);

/* The first three are parts of the bytes, from 0 to 1. */
struct ht_match {
    /* What the pattern explains: scaled to the same total, it has these bytes on the same pairs. */
    double share;

    /* For decisions, since uneven pairs hardly change an order: (sum of sqrt(sent x weight))^2 over
     * the sum of the weights. It is the bytes on the pattern's pairs if they are in proportion. */
    double likeness;

    /* That, as a part of the bytes that are no noise. Noise is what all pairs send alike, what the
     * world's collectives send, and what goes to a few very busy ranks, as for output. */
    double without_noise;

    /* In the graph's units, if all the pattern's pairs send in proportion: their sum. Else 0. */
    double even_bytes;
};

int ht_rows_match(const struct ht_rows *rows, const struct ht_pattern *pattern,
                  struct ht_match *match);

#endif
