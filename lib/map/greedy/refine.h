/* A graph cut in two, and moving vertices to improve that. */
#ifndef HT_MAP_GREEDY_REFINE_H
#define HT_MAP_GREEDY_REFINE_H

#include "map/greedy/worker.h"

#include <stdbool.h>

struct ht_cut {
    const struct ht_subgraph *graph;
    int *side;       /* 0 or 1 for each vertex */
    int64_t *across; /* each vertex's weight to the other side */
    int64_t weight;
    int surplus;   /* the mass of side 0, less what it should be */
    int tolerance; /* a surplus or lack of this much counts as balanced */

    /* For use during a pass. */
    struct ht_queue *queues;
    struct ht_queue_link *links;
    int *moves;
};

/* Takes the arrays for cuts of graphs with up to `count` vertices. */
int ht_cut_take(struct ht_worker *worker, int count, struct ht_cut *cut);

/* Whether a is nearer to balance than b, or else lighter. */
bool ht_cut_is_better(const struct ht_cut *a, const struct ht_cut *b);

/* Starts a cut anew: side 0 grows from one vertex until it has about `mass`. */
void ht_cut_grow(struct ht_cut *cut, int seed, int mass);

/* Balances the cut, exactly if all masses are 1 and the tolerance is 0, and lightens it. */
void ht_cut_refine(struct ht_cut *cut);

#endif
