#include "map/divide/edges.h"

#include "base/alloc.h"

static int vertex_of(int rank, int count, const int members[])
{
    if (!members)
        return rank;

    const int *found = bsearch(&rank, members, (size_t)count, sizeof rank, ht_compare_ints);
    return found ? (int)(found - members) : HIERTOPO_NONE;
}

int ht_graph_among(int count, const int members[], const struct ht_edge edges[], size_t edge_count,
                   hiertopo_graph **graph, int64_t *leaving)
{
    int *sources = NULL;
    int *destinations = NULL;
    int64_t *weights = NULL;
    size_t kept = 0;
    int status = HIERTOPO_SUCCESS;

    *graph = NULL;
    *leaving = 0;
    if (HT_ALLOC(sources, edge_count) || HT_ALLOC(destinations, edge_count) ||
        HT_ALLOC(weights, edge_count))
        status = HIERTOPO_ERR_NOMEM;
    for (size_t e = 0; status == HIERTOPO_SUCCESS && e < edge_count; e++) {
        sources[kept] = vertex_of(edges[e].source, count, members);
        destinations[kept] = vertex_of(edges[e].destination, count, members);
        weights[kept] = edges[e].weight;
        if (destinations[kept] != HIERTOPO_NONE)
            kept++;
        else if (__builtin_add_overflow(*leaving, edges[e].weight, leaving))
            status = ht_fail(HIERTOPO_ERR_LIMIT, "the weight that leaves a host is past 2^63 - 1");
    }
    if (status == HIERTOPO_SUCCESS)
        status = hiertopo_graph_create_directed(count, kept, sources, destinations, weights, NULL,
                                                graph);
    free(sources);
    free(destinations);
    free(weights);
    return status;
}
