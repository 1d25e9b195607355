#include "traffic/adjacency.h"

#include "base/alloc.h"
#include "map/graph.h"

#include <inttypes.h>

int ht_adjacency_start(struct ht_adjacency *lists, const struct ht_reader *text, int64_t count)
{
    if (count > (int64_t)text->size)
        return ht_reader_fail(text,
                              "the header claims %" PRId64 " vertices; the file has %zu bytes",
                              count, text->size);
    lists->vertex_count = (int)count;
    lists->up.undirected = lists->down.undirected = true;
    return HT_ALLOC(lists->lines, count);
}

int ht_adjacency_add(struct ht_adjacency *lists, int vertex, int neighbor, int64_t weight)
{
    lists->edges += neighbor > vertex;
    lists->loops += neighbor == vertex;
    return ht_edges_add(neighbor > vertex ? &lists->up : &lists->down, vertex, neighbor,
                        (struct ht_amount){.whole = weight});
}

/* The lowest neighbor of `vertex` on which two graphs disagree, or -1. */
static int first_difference(const hiertopo_graph *a, const hiertopo_graph *b, int vertex)
{
    size_t i = a->first[vertex];
    size_t j = b->first[vertex];

    for (; i < a->first[vertex + 1] && j < b->first[vertex + 1]; i++, j++)
        if (a->neighbors[i] != b->neighbors[j] || a->weights[i] != b->weights[j])
            return a->neighbors[i] < b->neighbors[j] ? a->neighbors[i] : b->neighbors[j];
    if (i < a->first[vertex + 1])
        return a->neighbors[i];
    return j < b->first[vertex + 1] ? b->neighbors[j] : -1;
}

static int64_t number_of(const struct ht_adjacency *lists, int vertex)
{
    return lists->numbers ? lists->numbers[vertex] : vertex + lists->base;
}

static int check_symmetry(const struct ht_adjacency *lists, struct ht_reader *text,
                          const hiertopo_graph *up, const hiertopo_graph *down)
{
    for (int vertex = 0; vertex < lists->vertex_count; vertex++) {
        int other = first_difference(up, down, vertex);
        if (other < 0)
            continue;
        text->line = lists->lines[vertex];
        return ht_reader_fail(
            text,
            "the graph is not symmetric: vertex %" PRId64 " here and vertex %" PRId64
            " on line %ld must both list their edge, with equal weights",
            number_of(lists, vertex), number_of(lists, other), lists->lines[other]);
    }
    return HIERTOPO_SUCCESS;
}

int ht_adjacency_finish(struct ht_adjacency *lists, struct ht_reader *text,
                        struct ht_recording *recording)
{
    struct ht_recording mirror = {0};

    HT_TRY(ht_edges_finish(&lists->up, lists->vertex_count, recording));
    HT_TRY(ht_edges_finish(&lists->down, lists->vertex_count, &mirror));

    int status = check_symmetry(lists, text, recording->graph, mirror.graph);
    ht_recording_free(&mirror);
    return status;
}

void ht_adjacency_free(struct ht_adjacency *lists)
{
    ht_edges_free(&lists->up);
    ht_edges_free(&lists->down);
    free(lists->numbers);
    free(lists->lines);
}
