#ifndef HT_MAP_GRAPH_H
#define HT_MAP_GRAPH_H

#include "base/integers.h"
#include "model/pairs.h"

#include <hiertopo/map.h>
#include <stdbool.h>

/* Compressed rows. Each edge stands at both its ends, as an arc; a vertex's neighbours ascend and
 * are distinct; weights are positive. */
struct hiertopo_graph {
    int vertex_count;
    size_t *first; /* vertex v has the arcs [first[v], first[v + 1]) */
    int *neighbors;
    int64_t *weights;
    int64_t total_weight; /* each edge once */

    /* By arc, what its vertex sends to the neighbour. NULL where that is unknown, and `sent` also
     * where it is half of the weight throughout. */
    int64_t *sent, *messages;

    /* What the graph was made of, which it owns; NULL for one of edges. */
    struct ht_traffic *traffic;

    /* The arcs are only a sample of that. They may guide a search, but figures and decisions come
     * from the traffic. */
    bool is_sample;
};

/* Shows the same edges to the visitor each time, and stops at its first failure. */
typedef int ht_edge_walk(const void *edges, ht_pair_visitor *visit, void *context);

/* As hiertopo_graph_create() or its directed form, for edges that are known to be in range. */
int ht_graph_build(int vertex_count, bool is_directed, ht_edge_walk *walk, const void *edges,
                   hiertopo_graph **graph);

/* Shows what each arc sends, from labels[v] to labels[u]; NULL leaves the vertices their numbers.
 */
int ht_graph_visit(const hiertopo_graph *graph, const int labels[], ht_pair_visitor *visit,
                   void *context);

/* A graph of `count` vertices, in which vertex v has become, or joined, vertex labels[v]. */
int ht_graph_relabel(const hiertopo_graph *graph, int count, const int labels[],
                     hiertopo_graph **relabeled);

/* One way to see some traffic as a graph. */
struct ht_graph_view {
    const struct ht_traffic *traffic;
    struct ht_sending sending;
    double discounts[HT_MAX_PHASES]; /* the part of each phase that does not count */
    double wait;                     /* the bytes that each message counts more */
};

/* The graph has only arcs, which may be a sample. */
int ht_graph_of_view(const struct ht_graph_view *view, hiertopo_graph **graph);

/* Whether the arcs are all that is left of what was sent, since they say it all. */
static inline bool ht_graph_is_plain(const hiertopo_graph *graph)
{
    const struct ht_traffic *traffic = graph->traffic;

    return !traffic ||
           (!graph->is_sample && traffic->last_phase == 0 && traffic->phases->group_count == 0);
}

/* Moves the traffic into a new graph, or frees it on failure. */
int ht_graph_of_traffic(struct ht_traffic *traffic, hiertopo_graph **graph);

/* Whether all that holds; for HT_ASSERT(). */
bool ht_graph_is_valid(const hiertopo_graph *graph);

#endif
