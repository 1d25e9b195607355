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

/* A pattern explains the bytes between its pairs if they are in its proportions, and less of them
 * the more they differ: the square of the sum of sqrt(sent x weight), over the sum of the weights.
 */
struct ht_match {
    double share; /* of all bytes */

    /* Of the bytes that are no noise. That is what all pairs send alike, what the collectives on
     * the world send, and what goes to a few very busy ranks, as for output. */
    double without_noise;
};

int ht_rows_match(const struct ht_rows *rows, const struct ht_pattern *pattern,
                  struct ht_match *match);

#endif
