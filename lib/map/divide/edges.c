#include "map/divide/edges.h"

#include "base/alloc.h"
#include "map/graph.h"

struct selection {
    int count;
    const int *members;
    const struct ht_edge *edges;
    size_t edge_count;
};

static int vertex_of(int rank, int count, const int members[])
{
    if (!members)
        return rank;

    const int *found = bsearch(&rank, members, (size_t)count, sizeof rank, ht_compare_ints);
    return found ? (int)(found - members) : HIERTOPO_NONE;
}

static int walk_members(const void *edges, ht_pair_visitor *visit, void *context)
{
    const struct selection *among = edges;

    for (size_t e = 0; e < among->edge_count; e++) {
        const struct ht_edge *edge = &among->edges[e];
        const int to = vertex_of(edge->destination, among->count, among->members);

        if (to != HIERTOPO_NONE)
            HT_TRY(visit(context, vertex_of(edge->source, among->count, among->members), to,
                         (struct ht_volume){edge->weight, 0}));
    }
    return HIERTOPO_SUCCESS;
}

int ht_graph_among(int count, const int members[], const struct ht_edge edges[], size_t edge_count,
                   hiertopo_graph **graph, int64_t *leaving)
{
    *graph = NULL;
    *leaving = 0;
    for (size_t e = 0; e < edge_count; e++)
        if (vertex_of(edges[e].destination, count, members) == HIERTOPO_NONE &&
            __builtin_add_overflow(*leaving, edges[e].weight, leaving))
            return ht_fail(HIERTOPO_ERR_LIMIT, "the weight that leaves a host is past 2^63 - 1");
    return ht_graph_build(count, true, walk_members,
                          &(struct selection){count, members, edges, edge_count}, graph);
}
