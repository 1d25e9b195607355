#include "map/graph.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* With the mapper's copies of them, these take about half a GiB. */
#define MOST_PAIRS (3 << 20)

struct builder {
    ht_edge_walk *walk;
    const void *edges;
    hiertopo_graph *graph;
    int64_t total_messages;
    size_t *higher; /* by vertex: where the higher neighbors start in its row */
};

static bool is_free(int u, int v, struct ht_volume volume)
{
    return u == v || volume.bytes == 0;
}

static int count_edge(void *context, int u, int v, struct ht_volume volume)
{
    struct builder *builder = context;
    hiertopo_graph *graph = builder->graph;

    if (is_free(u, v, volume))
        return HIERTOPO_SUCCESS;
    if (__builtin_add_overflow(graph->total_weight, volume.bytes, &graph->total_weight))
        return ht_fail(HIERTOPO_ERR_LIMIT, "the edge weights add up to more than 2^63 - 1");
    if (__builtin_add_overflow(builder->total_messages, volume.messages, &builder->total_messages))
        return ht_fail(HIERTOPO_ERR_LIMIT, "the messages add up to more than 2^63 - 1");
    graph->first[u + 1]++;
    graph->first[v + 1]++;
    return HIERTOPO_SUCCESS;
}

/* Puts the edge at the end of its lower vertex's row, unsorted. */
static int place_edge(void *context, int u, int v, struct ht_volume volume)
{
    const struct builder *builder = context;

    if (!is_free(u, v, volume)) {
        size_t arc = --builder->higher[u < v ? u : v];

        builder->graph->neighbors[arc] = u < v ? v : u;
        builder->graph->weights[arc] = volume.bytes;
    }
    return HIERTOPO_SUCCESS;
}

/* Turns the arcs [from[v], to[v]) of each vertex round, and appends them at next[] of their other
 * ends. They arrive there in ascending order. */
static void turn_arcs(hiertopo_graph *graph, const size_t from[], const size_t to[], size_t next[])
{
    for (int v = 0; v < graph->vertex_count; v++) {
        for (size_t arc = from[v], end = to[v]; arc < end; arc++) {
            size_t back = next[graph->neighbors[arc]]++;
            graph->neighbors[back] = v;
            graph->weights[back] = graph->weights[arc];
        }
    }
}

/* In place and in linear time: the rows' ends fill their beginnings, which then refill the ends. */
static void sort_rows(hiertopo_graph *graph, const size_t higher[], size_t next[])
{
    const size_t size = (size_t)graph->vertex_count * sizeof *next;

    turn_arcs(graph, higher, graph->first + 1, memcpy(next, graph->first, size));
    turn_arcs(graph, graph->first, higher, memcpy(next, higher, size));
}

static void merge_repeats(hiertopo_graph *graph)
{
    size_t kept = 0;
    size_t arc = 0;

    for (int v = 0; v < graph->vertex_count; v++) {
        for (; arc < graph->first[v + 1]; arc++) {
            if (kept > graph->first[v] && graph->neighbors[kept - 1] == graph->neighbors[arc]) {
                graph->weights[kept - 1] += graph->weights[arc];
            } else {
                graph->neighbors[kept] = graph->neighbors[arc];
                graph->weights[kept++] = graph->weights[arc];
            }
        }
        graph->first[v + 1] = kept;
    }
}

static size_t find_arc(const hiertopo_graph *graph, int from, int to)
{
    size_t arc = graph->first[from];

    for (size_t count = graph->first[from + 1] - arc; count > 1; count -= count / 2)
        arc += graph->neighbors[arc + count / 2] <= to ? count / 2 : 0;
    return arc;
}

static bool is_symmetric(const hiertopo_graph *graph)
{
    for (size_t arc = 0; arc < graph->first[graph->vertex_count]; arc++)
        if (graph->sent[arc] != graph->weights[arc] - graph->sent[arc])
            return false;
    return true;
}

static int direct_edge(void *context, int u, int v, struct ht_volume volume)
{
    const hiertopo_graph *graph = ((struct builder *)context)->graph;

    if (!is_free(u, v, volume)) {
        size_t arc = find_arc(graph, u, v);

        graph->sent[arc] += volume.bytes;
        if (graph->messages)
            graph->messages[arc] += volume.messages;
    }
    return HIERTOPO_SUCCESS;
}

static int add_directions(struct builder *builder, hiertopo_graph *graph)
{
    HT_TRY(HT_ALLOC(graph->sent, graph->first[graph->vertex_count]));
    if (builder->total_messages > 0)
        HT_TRY(HT_ALLOC(graph->messages, graph->first[graph->vertex_count]));
    HT_TRY(builder->walk(builder->edges, direct_edge, builder));
    if (is_symmetric(graph)) {
        free(graph->sent);
        graph->sent = NULL;
    }
    return HIERTOPO_SUCCESS;
}

static int fill(struct builder *builder, int vertex_count, bool is_directed)
{
    hiertopo_graph *graph = builder->graph;

    graph->vertex_count = vertex_count;
    HT_TRY(HT_ALLOC(graph->first, (size_t)vertex_count + 1));
    HT_TRY(HT_ALLOC(builder->higher, 2 * (size_t)vertex_count));
    HT_TRY(builder->walk(builder->edges, count_edge, builder));
    for (int v = 0; v < vertex_count; v++)
        builder->higher[v] = graph->first[v + 1] += graph->first[v];
    HT_TRY(HT_ALLOC(graph->neighbors, graph->first[vertex_count]));
    HT_TRY(HT_ALLOC(graph->weights, graph->first[vertex_count]));
    HT_TRY(builder->walk(builder->edges, place_edge, builder));
    sort_rows(graph, builder->higher, builder->higher + vertex_count);
    merge_repeats(graph);
    HT_ASSERT(ht_graph_is_valid(graph));
    return is_directed ? add_directions(builder, graph) : HIERTOPO_SUCCESS;
}

int ht_graph_build(int vertex_count, bool is_directed, ht_edge_walk *walk, const void *edges,
                   hiertopo_graph **graph)
{
    struct builder builder = {.walk = walk, .edges = edges};

    HT_TRY(HT_ALLOC(builder.graph, 1));

    int status = fill(&builder, vertex_count, is_directed);
    free(builder.higher);
    if (status == HIERTOPO_SUCCESS)
        *graph = builder.graph;
    else
        hiertopo_graph_free(builder.graph);
    return status;
}

struct arrays {
    size_t count;
    const int *sources, *destinations;
    const int64_t *weights, *messages;
};

static struct ht_volume volume_of(const struct arrays *edges, size_t e)
{
    return (struct ht_volume){edges->weights ? edges->weights[e] : 1,
                              edges->messages ? edges->messages[e] : 0};
}

static int walk_arrays(const void *arrays, ht_pair_visitor *visit, void *context)
{
    const struct arrays *edges = arrays;

    for (size_t e = 0; e < edges->count; e++)
        HT_TRY(visit(context, edges->sources[e], edges->destinations[e], volume_of(edges, e)));
    return HIERTOPO_SUCCESS;
}

static int build_from_arrays(struct arrays edges, int vertex_count, bool is_directed,
                             hiertopo_graph **graph)
{
    if (!graph)
        return ht_fail(HIERTOPO_ERR_ARG, "graph is NULL");
    *graph = NULL;
    if (vertex_count < 1)
        return ht_fail(HIERTOPO_ERR_ARG, "a graph needs a vertex, not %d", vertex_count);
    if (edges.count > 0 && (!edges.sources || !edges.destinations))
        return ht_fail(HIERTOPO_ERR_ARG, "sources or destinations is NULL");
    for (size_t e = 0; e < edges.count; e++) {
        const int u = edges.sources[e], v = edges.destinations[e];
        const struct ht_volume volume = volume_of(&edges, e);

        if (u < 0 || u >= vertex_count || v < 0 || v >= vertex_count)
            return ht_fail(HIERTOPO_ERR_ARG, "edge %zu joins %d and %d; vertices are 0 to %d", e, u,
                           v, vertex_count - 1);
        if (volume.bytes < 0)
            return ht_fail(HIERTOPO_ERR_ARG, "edge %zu has the negative weight %" PRId64, e,
                           volume.bytes);
        if (volume.messages < 0)
            return ht_fail(HIERTOPO_ERR_ARG, "edge %zu has %" PRId64 " messages", e,
                           volume.messages);
    }
    return ht_graph_build(vertex_count, is_directed, walk_arrays, &edges, graph);
}

int hiertopo_graph_create(int vertex_count, size_t edge_count, const int sources[],
                          const int destinations[], const int64_t weights[], hiertopo_graph **graph)
{
    const struct arrays edges = {edge_count, sources, destinations, weights, NULL};

    return build_from_arrays(edges, vertex_count, false, graph);
}

int hiertopo_graph_create_directed(int vertex_count, size_t edge_count, const int sources[],
                                   const int destinations[], const int64_t bytes[],
                                   const int64_t messages[], hiertopo_graph **graph)
{
    const struct arrays edges = {edge_count, sources, destinations, bytes, messages};

    return build_from_arrays(edges, vertex_count, true, graph);
}

int ht_graph_visit(const hiertopo_graph *graph, const int labels[], ht_pair_visitor *visit,
                   void *context)
{
    for (int v = 0; v < graph->vertex_count; v++) {
        for (size_t arc = graph->first[v]; arc < graph->first[v + 1]; arc++) {
            const int u = graph->neighbors[arc];
            const int64_t half = graph->weights[arc] / 2 + (v < u && graph->weights[arc] % 2);
            const struct ht_volume volume = {graph->sent ? graph->sent[arc] : half,
                                             graph->messages ? graph->messages[arc] : 0};

            HT_TRY(visit(context, labels ? labels[v] : v, labels ? labels[u] : u, volume));
        }
    }
    return HIERTOPO_SUCCESS;
}

struct labeled {
    const hiertopo_graph *graph;
    const int *labels;
};

static int walk_labeled(const void *edges, ht_pair_visitor *visit, void *context)
{
    const struct labeled *labeled = edges;

    return ht_graph_visit(labeled->graph, labeled->labels, visit, context);
}

int ht_graph_relabel(const hiertopo_graph *graph, int count, const int labels[],
                     hiertopo_graph **relabeled)
{
    return ht_graph_build(count, graph->sent || graph->messages, walk_labeled,
                          &(struct labeled){graph, labels}, relabeled);
}

struct weigher {
    const struct ht_graph_view *view;
    double weight; /* of the phase at hand */
    ht_pair_visitor *visit;
    void *context;
};

static int weigh_pair(void *context, int source, int destination, struct ht_volume volume)
{
    const struct weigher *weigher = context;
    const double messages = weigher->weight * (double)volume.messages;
    const double bytes = weigher->weight * (double)volume.bytes + weigher->view->wait * messages;

    if (weigher->weight < 1 || weigher->view->wait > 0)
        volume = (struct ht_volume){(int64_t)fmin(bytes, 0x1p62), (int64_t)fmin(messages, 0x1p62)};
    return weigher->visit(weigher->context, source, destination, volume);
}

static int walk_view(const void *edges, ht_pair_visitor *visit, void *context)
{
    const struct ht_graph_view *view = edges;
    const struct ht_traffic *traffic = view->traffic;
    struct weigher weigher = {view, 1, visit, context};
    const struct ht_visitors visitors = {
        .most_peers = ht_traffic_most_peers(traffic, view->sending.rules, MOST_PAIRS),
        .context = &weigher,
        .pair = weigh_pair,
        .sending = view->sending};

    for (int phase = 0; phase <= traffic->last_phase; phase++) {
        weigher.weight = 1 - view->discounts[phase];
        if (weigher.weight > 0)
            HT_TRY(ht_phase_visit(traffic, &traffic->phases[phase], visitors));
    }
    return HIERTOPO_SUCCESS;
}

int ht_graph_of_view(const struct ht_graph_view *view, hiertopo_graph **graph)
{
    return ht_graph_build(view->traffic->rank_count, !view->traffic->is_undirected, walk_view, view,
                          graph);
}

int ht_graph_of_traffic(struct ht_traffic *traffic, hiertopo_graph **graph)
{
    struct ht_traffic *owned = ht_copy(traffic, 1, sizeof *traffic);

    int status = owned ? ht_graph_of_view(&(struct ht_graph_view){.traffic = owned}, graph)
                       : HIERTOPO_ERR_NOMEM;
    if (status != HIERTOPO_SUCCESS) {
        ht_traffic_free(traffic);
        free(owned);
        return status;
    }
    (*graph)->traffic = owned;
    (*graph)->is_sample = ht_traffic_most_peers(owned, HT_RULES_OF_TRAFFIC, MOST_PAIRS) < INT_MAX;
    if (ht_graph_is_plain(*graph))
        ht_phase_free_sent(owned->phases);
    return HIERTOPO_SUCCESS;
}

bool ht_graph_is_valid(const hiertopo_graph *graph)
{
    uint64_t both_ends = 0;
    uint64_t asymmetry = 0; /* the hashes of an edge's two arcs cancel */

    for (int v = 0; v < graph->vertex_count; v++) {
        int previous = -1;

        for (size_t arc = graph->first[v]; arc < graph->first[v + 1]; arc++) {
            const int u = graph->neighbors[arc];
            const uint64_t weight = (uint64_t)graph->weights[arc];

            if (u <= previous || u == v || u >= graph->vertex_count || graph->weights[arc] <= 0)
                return false;
            previous = u;
            both_ends += weight;
            asymmetry += weight * (ht_hash_pair(u, v) - ht_hash_pair(v, u));
        }
    }
    return asymmetry == 0 && both_ends == 2 * (uint64_t)graph->total_weight;
}

void hiertopo_graph_free(hiertopo_graph *graph)
{
    if (!graph)
        return;
    if (graph->traffic)
        ht_traffic_free(graph->traffic);
    free(graph->traffic);
    free(graph->first);
    free(graph->neighbors);
    free(graph->weights);
    free(graph->sent);
    free(graph->messages);
    free(graph);
}

int hiertopo_graph_vertex_count(const hiertopo_graph *graph)
{
    return graph ? graph->vertex_count : 0;
}

int hiertopo_graph_neighbors(const hiertopo_graph *graph, int vertex, const int **neighbors,
                             const int64_t **weights)
{
    bool exists = vertex >= 0 && vertex < hiertopo_graph_vertex_count(graph);

    if (neighbors)
        *neighbors = exists ? graph->neighbors + graph->first[vertex] : NULL;
    if (weights)
        *weights = exists ? graph->weights + graph->first[vertex] : NULL;
    return exists ? (int)(graph->first[vertex + 1] - graph->first[vertex]) : 0;
}
