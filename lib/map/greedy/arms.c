#include "map/greedy/arms.h"

#include <math.h>
#include <string.h>

/* Weights that differ by less than this factor count as equal, since noise adds to some. */
#define ALIKE 1.03

static void mark_neighbors(const struct ht_subgraph *graph, int v, int marks[])
{
    HT_EACH_ARC (arc, graph, v)
        marks[graph->neighbors[arc]] = arc;
}

/* Whether v, whose neighbors are marked, has an arc to u. */
static bool is_marked(const struct ht_subgraph *graph, const int marks[], int v, int u)
{
    return marks[u] >= graph->first[v] && marks[u] < graph->first[v + 1];
}

/* The arc's weight; where weights tell nothing, how alike the neighborhoods of its ends are. */
static double closeness(const struct ht_arm_search *search, int from, int edge)
{
    const struct ht_subgraph *graph = search->graph;
    const int to = graph->neighbors[edge];
    double common = 2;

    if (!search->unweighted)
        return (double)graph->weights[edge];
    mark_neighbors(graph, from, search->marks[1]);
    HT_EACH_ARC (arc, graph, to)
        common += is_marked(graph, search->marks[1], from, graph->neighbors[arc]);
    return common * common / ((ht_degree(graph, from) + 1.0) * (ht_degree(graph, to) + 1.0));
}

/* v's neighbors must be marked. */
static bool is_diagonal(const struct ht_arm_search *search, int v, int edge)
{
    const struct ht_subgraph *graph = search->graph;
    const int to = graph->neighbors[edge];
    double own = closeness(search, v, edge) * (search->unweighted ? 1 : ALIKE);

    HT_EACH_ARC (arc, graph, to) {
        int third = graph->neighbors[arc];
        if (is_marked(graph, search->marks[0], v, third) &&
            closeness(search, v, search->marks[0][third]) > own && closeness(search, to, arc) > own)
            return true;
    }
    return false;
}

void ht_find_cross(const struct ht_arm_search *search, int v, struct ht_cross *cross)
{
    cross->count = 0;
    mark_neighbors(search->graph, v, search->marks[0]);
    HT_EACH_ARC (arc, search->graph, v)
        if (!is_diagonal(search, v, arc))
            cross->arms[cross->count++] = search->graph->neighbors[arc];
}

bool ht_extend_axis(const struct ht_arm_search *search, int v, int stride, int length, int cells[])
{
    if (search->placed[v] || length >= search->graph->count / stride)
        return false;
    search->placed[v] = true;
    cells[length * stride] = v;
    return true;
}

/* Whether the step from `at` to `next` closes a square with an arm of the vertex before. */
static bool turns(const struct ht_arm_search *search, const struct ht_cross *before, int at,
                  int next)
{
    mark_neighbors(search->graph, next, search->marks[0]);
    for (int i = 0; i < before->count; i++)
        if (before->arms[i] != at &&
            is_marked(search->graph, search->marks[0], next, before->arms[i]))
            return true;
    return false;
}

int ht_follow_axis(const struct ht_arm_search *search, struct ht_cross before, int at, int stride,
                   int cells[], bool *periodic)
{
    struct ht_cross cross;
    int length = 1;

    for (; at != HT_NOWHERE && at != cells[0]; length++, before = cross) {
        int next = HT_NOWHERE;
        if (!ht_extend_axis(search, at, stride, length, cells))
            return -length;
        ht_find_cross(search, at, &cross);
        for (int i = 0; i < cross.count; i++) {
            if (cross.arms[i] == cells[(length - 1) * stride] ||
                turns(search, &before, at, cross.arms[i]))
                continue;
            if (next != HT_NOWHERE)
                return -length - 1;
            next = cross.arms[i];
        }
        at = next;
    }
    *periodic = at != HT_NOWHERE;
    return length;
}

int ht_complete_square(const struct ht_arm_search *search, int a, int b)
{
    const struct ht_subgraph *graph = search->graph;
    const int *marks = search->marks[0];
    int best = HT_NOWHERE;

    mark_neighbors(graph, b, search->marks[0]);
    HT_EACH_ARC (arc, graph, a) {
        int v = graph->neighbors[arc];
        if (!is_marked(graph, marks, b, v) || search->placed[v])
            continue;
        if (best == HT_NOWHERE || fmin(closeness(search, a, arc), closeness(search, b, marks[v])) >
                                      fmin(closeness(search, a, best),
                                           closeness(search, b, marks[graph->neighbors[best]])))
            best = arc;
    }
    return best == HT_NOWHERE ? HT_NOWHERE : graph->neighbors[best];
}

bool ht_weights_are_alike(const struct ht_subgraph *graph, int v)
{
    double lightest = INFINITY, heaviest = 0;

    HT_EACH_ARC (arc, graph, v) {
        lightest = fmin(lightest, (double)graph->weights[arc]);
        heaviest = fmax(heaviest, (double)graph->weights[arc]);
    }
    return heaviest <= ALIKE * lightest;
}

int ht_arm_search_take(struct ht_arena *arena, const struct ht_subgraph *graph,
                       struct ht_arm_search *search)
{
    const size_t count = (size_t)graph->count;

    *search = (struct ht_arm_search){.graph = graph};
    if (HT_TAKE(arena, search->marks[0], count) || HT_TAKE(arena, search->marks[1], count) ||
        HT_TAKE(arena, search->placed, count))
        return HIERTOPO_ERR_NOMEM;
    memset(search->marks[0], HT_NOWHERE, count * sizeof **search->marks);
    memset(search->marks[1], HT_NOWHERE, count * sizeof **search->marks);
    memset(search->placed, false, count * sizeof *search->placed);
    return HIERTOPO_SUCCESS;
}
