#include "traffic/adjacency.h"

#include "base/alloc.h"
#include "base/integers.h"

#include <inttypes.h>

int ht_adjacency_start(struct ht_adjacency *lists, struct ht_source *source, int64_t count)
{
    const struct ht_reader *text = source->text;

    if (count > (int64_t)text->size)
        return ht_reader_fail(text,
                              "the header claims %" PRId64 " vertices; the file has %zu bytes",
                              count, text->size);
    lists->source = source;
    lists->vertex_count = source->traffic->rank_count = (int)count;
    source->traffic->is_undirected = true;
    return HT_ALLOC(lists->vertices, count);
}

int ht_adjacency_add(struct ht_adjacency *lists, int vertex, int neighbor, int64_t weight)
{
    lists->edges += neighbor > vertex;
    lists->loops += neighbor == vertex;
    if (neighbor < vertex)
        return ht_traffic_add_flow(&lists->mirror,
                                   (struct ht_flow){neighbor, vertex, 1, 1, {weight, 0}});
    return ht_amount_add(lists->source, vertex, neighbor, (struct ht_amount){.whole = weight});
}

/* With a `vertex`, by its neighbors; else by vertex, as a hash of its edges. */
static void add_weights(const struct ht_phase *arcs, int sign, int vertex, uint64_t sums[])
{
    for (size_t a = 0; a < arcs->flow_count; a++) {
        const struct ht_flow *arc = &arcs->flows[a];
        const uint64_t weight = (uint64_t)(sign * arc->volume.bytes);

        if (vertex == HIERTOPO_NONE)
            sums[arc->source] += weight * (ht_hash((uint64_t)arc->first) | 1);
        else if (vertex == arc->source)
            sums[arc->first] += weight;
    }
}

/* The lowest vertex, or neighbor of `vertex`, on which the two ends disagree; or HIERTOPO_NONE. */
static int first_difference(const struct ht_adjacency *lists, int vertex, uint64_t sums[])
{
    memset(sums, 0, (size_t)lists->vertex_count * sizeof *sums);
    add_weights(lists->source->traffic->phases, 1, vertex, sums);
    add_weights(lists->mirror.phases, -1, vertex, sums);
    for (int v = 0; v < lists->vertex_count; v++)
        if (sums[v] != 0)
            return v;
    return HIERTOPO_NONE;
}

int ht_adjacency_check_symmetry(const struct ht_adjacency *lists)
{
    uint64_t *sums;

    HT_TRY(HT_ALLOC(sums, lists->vertex_count));

    const int vertex = first_difference(lists, HIERTOPO_NONE, sums);
    const int other = vertex == HIERTOPO_NONE ? vertex : first_difference(lists, vertex, sums);
    free(sums);
    if (other == HIERTOPO_NONE)
        return HIERTOPO_SUCCESS;
    lists->source->text->line = lists->vertices[vertex].line;
    return ht_reader_fail(lists->source->text,
                          "the graph is not symmetric: vertex %" PRId64 " here and vertex %" PRId64
                          " on line %ld must both list their edge, with equal weights",
                          lists->vertices[vertex].label, lists->vertices[other].label,
                          lists->vertices[other].line);
}

void ht_adjacency_free(struct ht_adjacency *lists)
{
    ht_traffic_free(&lists->mirror);
    free(lists->vertices);
}
