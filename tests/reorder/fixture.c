#include "fixture.h"

#include <string.h>

struct list {
    int count;
    int ranks[MAX_EDGES];
    int weights[MAX_EDGES];
};

void add_edge(struct graph *graph, int source, int destination, int weight)
{
    assert_true(graph->count < MAX_EDGES);
    graph->edges[graph->count++] = (struct edge){source, destination, weight};
}

struct graph pairs(int size, int weight)
{
    struct graph graph = {0};

    for (int v = 0; v < size / 2; v++)
        add_edge(&graph, v, v + size / 2, weight);
    return graph;
}

struct graph random_graph(uint64_t seed, int size, int edge_count)
{
    struct graph graph = {0};

    while (graph.count < edge_count) {
        int source = random_below(&seed, size);
        int destination = random_below(&seed, size);
        add_edge(&graph, source, destination, random_below(&seed, 100));
    }
    return graph;
}

MPI_Info info_with(const char *key, const char *value)
{
    MPI_Info info;

    MPI_Info_create(&info);
    if (key)
        MPI_Info_set(info, key, value);
    return info;
}

static void append(struct list *list, int rank, int weight)
{
    list->ranks[list->count] = rank;
    list->weights[list->count++] = weight;
}

/* In the adjacent form one list holds all edges of a vertex, as if one rank gave them. */
static int giver_of(const struct graph *graph, int e, enum form form, int size)
{
    return form == OWN_EDGES ? graph->edges[e].source : form == DEALT_EDGES ? e % size : size - 1;
}

static void list_edges(const struct graph *graph, enum form form, int size, int vertex,
                       struct list *in, struct list *out)
{
    for (int giver = 0; giver < size; giver++) {
        for (int e = 0; e < graph->count; e++) {
            const struct edge *edge = &graph->edges[e];
            if (giver_of(graph, e, form, size) != giver)
                continue;
            if (edge->destination == vertex)
                append(in, edge->source, edge->weight);
            if (edge->source == vertex)
                append(out, edge->destination, edge->weight);
        }
    }
}

static const int *weights_of(const struct graph *graph, const struct list *list)
{
    return graph->unweighted ? MPI_UNWEIGHTED : list->count ? list->weights : MPI_WEIGHTS_EMPTY;
}

int reorder_graph(MPI_Comm comm, const struct graph *graph, enum form form, MPI_Info info,
                  int reorder, MPI_Comm *newcomm)
{
    struct list in = {0};
    struct list out = {0};

    if (form == ADJACENT) {
        list_edges(graph, form, size_of(comm), rank_in(comm), &in, &out);
        return hiertopo_reorder_dist_graph_adjacent(
            comm, in.count, in.ranks, weights_of(graph, &in), out.count, out.ranks,
            weights_of(graph, &out), info, reorder, newcomm);
    }

    int sources[MAX_EDGES];
    int degrees[MAX_EDGES] = {0};
    int n = 0;
    for (int e = 0; e < graph->count; e++) {
        if (giver_of(graph, e, form, size_of(comm)) != rank_in(comm))
            continue;
        if (n == 0 || sources[n - 1] != graph->edges[e].source)
            sources[n++] = graph->edges[e].source;
        degrees[n - 1]++;
        append(&out, graph->edges[e].destination, graph->edges[e].weight);
    }
    return hiertopo_reorder_dist_graph(comm, n, n ? sources : NULL, n ? degrees : NULL,
                                       n ? out.ranks : NULL, weights_of(graph, &out), info, reorder,
                                       newcomm);
}

static void assert_same_list(const struct list *got, const struct list *expected, bool weighted)
{
    assert_int_equal(got->count, expected->count);
    for (int i = 0; i < got->count; i++) {
        assert_int_equal(got->ranks[i], expected->ranks[i]);
        if (weighted)
            assert_int_equal(got->weights[i], expected->weights[i]);
    }
}

static void inspect_topology(MPI_Comm newcomm, const struct graph *graph, enum form form)
{
    struct list in = {0}, out = {0}, expected_in = {0}, expected_out = {0};
    int delivered[MAX_EDGES];
    int vertex = rank_in(newcomm);
    int kind, weighted;

    MPI_Topo_test(newcomm, &kind);
    assert_int_equal(kind, MPI_DIST_GRAPH);
    MPI_Dist_graph_neighbors_count(newcomm, &in.count, &out.count, &weighted);
    assert_int_equal(!weighted, graph->unweighted);
    MPI_Dist_graph_neighbors(newcomm, in.count, in.ranks, in.weights, out.count, out.ranks,
                             out.weights);
    list_edges(graph, form, size_of(newcomm), vertex, &expected_in, &expected_out);
    assert_same_list(&in, &expected_in, weighted);
    assert_same_list(&out, &expected_out, weighted);

    MPI_Neighbor_allgather(&vertex, 1, MPI_INT, delivered, 1, MPI_INT, newcomm);
    for (int i = 0; i < in.count; i++)
        assert_int_equal(delivered[i], expected_in.ranks[i]);
}

struct outcome inspect(MPI_Comm comm, MPI_Comm newcomm, const struct graph *graph, enum form form)
{
    struct outcome outcome = {.size = size_of(comm), .report.size = sizeof outcome.report};
    int old_rank = rank_in(comm);

    assert_int_equal(size_of(newcomm), outcome.size);
    inspect_topology(newcomm, graph, form);
    MPI_Allgather(&old_rank, 1, MPI_INT, outcome.old_ranks, 1, MPI_INT, newcomm);
    for (int k = 0; k < outcome.size; k++) {
        assert_int_equal(hiertopo_reorder_old_rank(newcomm, k), outcome.old_ranks[k]);
        assert_int_equal(hiertopo_reorder_new_rank(newcomm, outcome.old_ranks[k]), k);
    }
    assert_success(hiertopo_reorder_query(newcomm, &outcome.report));
    assert_int_equal(kept_order(&outcome), outcome.report.kept != HIERTOPO_KEPT_NOT);
    assert_int_equal(kept_order(&outcome), outcome.report.cost_after == outcome.report.cost_before);
    assert_true(outcome.report.cost_after <= outcome.report.cost_before);
    return outcome;
}

struct outcome reorder_and_inspect(MPI_Comm comm, const struct graph *graph, enum form form,
                                   const char *key, const char *value)
{
    MPI_Info info = info_with(key, value);
    MPI_Comm newcomm;

    assert_success(reorder_graph(comm, graph, form, info, 1, &newcomm));
    MPI_Info_free(&info);

    struct outcome outcome = inspect(comm, newcomm, graph, form);
    MPI_Comm_free(&newcomm);
    return outcome;
}

int64_t weight_between(const struct graph *graph, const struct outcome *outcome, const char *groups)
{
    int64_t sum = 0;

    for (const struct edge *edge = graph->edges; edge < graph->edges + graph->count; edge++) {
        int a = outcome ? outcome->old_ranks[edge->source] : edge->source;
        int b = outcome ? outcome->old_ranks[edge->destination] : edge->destination;
        if (groups[a] != groups[b])
            sum += graph->unweighted ? 1 : edge->weight;
    }
    return sum;
}

bool kept_order(const struct outcome *outcome)
{
    for (int k = 0; k < outcome->size; k++)
        if (outcome->old_ranks[k] != k)
            return false;
    return true;
}

bool same_order(const struct outcome *a, const struct outcome *b)
{
    return memcmp(a->old_ranks, b->old_ranks, sizeof a->old_ranks) == 0;
}
