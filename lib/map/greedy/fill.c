/* Filling parts one by one, the largest first. Bisection cannot tell a side that is one large host
 * from a side of many small ones, and may leave a hub among the latter. Here each part starts from
 * the strongest free vertex, and takes the one most tied to it until it is full. Scattered
 * heavy edges can still miss the one large host among hundreds of tiny ones. */
#include "map/greedy/partition.h"

#include <stdlib.h>

/* The largest part over the mean, from which filling is worth a try. */
#define LOPSIDED 1.25

#define NO_PART (-1)

struct filling {
    const struct ht_subgraph *graph;
    struct ht_queue *by_strength, *by_tie; /* of free vertices */
    struct ht_queue_link *strength_links, *tie_links;
    int64_t *tie; /* each vertex's weight to the part `tied_to` */
    int *tied_to;
    int *part;
};

static int larger_first(const void *left, const void *right, void *context)
{
    const struct ht_parts *parts = context;
    int p = *(const int *)left, q = *(const int *)right;
    int larger = ht_part_size(*parts, q) - ht_part_size(*parts, p);

    return larger ? larger : p - q;
}

static void add_vertex(const struct filling *filling, int p)
{
    int v = ht_queue_top(filling->by_tie);

    if (v >= 0)
        ht_queue_remove(filling->by_tie, filling->tie_links, v);
    else
        v = ht_queue_top(filling->by_strength);
    ht_queue_remove(filling->by_strength, filling->strength_links, v);
    filling->part[v] = p;
    HT_EACH_ARC (arc, filling->graph, v) {
        int u = filling->graph->neighbors[arc];
        if (filling->part[u] != NO_PART)
            continue;
        if (filling->tied_to[u] == p)
            ht_queue_remove(filling->by_tie, filling->tie_links, u);
        else
            filling->tie[u] = 0;
        filling->tied_to[u] = p;
        filling->tie[u] += filling->graph->weights[arc];
        ht_queue_insert(filling->by_tie, filling->tie_links, u, ht_bucket_of(filling->tie[u]));
    }
}

static void fill(const struct filling *filling, struct ht_parts parts, int order[])
{
    ht_queue_clear(filling->by_strength);
    for (int v = 0; v < filling->graph->count; v++) {
        filling->part[v] = filling->tied_to[v] = NO_PART;
        ht_queue_insert(filling->by_strength, filling->strength_links, v,
                        ht_bucket_of(filling->graph->strength[v]));
    }
    for (int p = 0; p < parts.count; p++)
        order[p] = p;
    qsort_r(order, (size_t)parts.count, sizeof *order, larger_first, &parts);
    for (int i = 0; i < parts.count; i++) {
        ht_queue_clear(filling->by_tie);
        for (int left = ht_part_size(parts, order[i]); left > 0; left--)
            add_vertex(filling, order[i]);
    }
}

int ht_prefer_filling(struct ht_worker *worker, const struct ht_subgraph *graph,
                      struct ht_parts parts, int part[])
{
    struct ht_arena arena = worker->arena; /* a copy, so that all is released on return */
    struct filling filling = {
        .graph = graph, .by_strength = &worker->queues[0], .by_tie = &worker->queues[1]};
    size_t count = (size_t)graph->count;
    int *order;

    if (ht_largest_part(parts) <= LOPSIDED * graph->count / parts.count)
        return HIERTOPO_SUCCESS;
    if (HT_TAKE(&arena, filling.strength_links, count + 1) ||
        HT_TAKE(&arena, filling.tie_links, count + 1) || HT_TAKE(&arena, filling.tie, count) ||
        HT_TAKE(&arena, filling.tied_to, count) || HT_TAKE(&arena, filling.part, count) ||
        HT_TAKE(&arena, order, parts.count))
        return HIERTOPO_ERR_NOMEM;
    filling.strength_links++;
    filling.tie_links++;
    fill(&filling, parts, order);
    if (ht_subgraph_cut(graph, filling.part) < ht_subgraph_cut(graph, part))
        memcpy(part, filling.part, count * sizeof *part);
    return HIERTOPO_SUCCESS;
}
