/* Repairing a graph that is nearly a grid, so that it can be laid out. Hubs are taken out. Edges
 * are added where squares lack one side, and dropped where they are in no square or are one too
 * many for both ends. Vertices that are then alone are left out. */
#include "map/greedy/stencil.h"

#include <limits.h>
#include <stdlib.h>

/* No cell of a grid has more than this times the mean degree. */
#define HUB 2

/* The work for a vertex grows steeply with its degree. Ten dimensions fit. */
#define MAX_DEGREE_REPAIRED 20

/* For the edges that a vertex may gain. */
#define SPARE_ARCS 2

/* An edge that is not there gets a point for each square that it would close, and one for each edge
 * that its ends have less than that square's other corners. In a perfect grid, the ends of a line
 * of four get 3, and opposite points of a ring of six get 2. */
#define POINTS_OF_A_MISSING_EDGE 4

#define NONE (-1)

/* The graph in rows of one width, which can change. */
struct draft {
    int count, width;
    int *degree;
    struct ht_arc *arcs;
    int *paths;  /* of two edges, from the vertex at hand; else 0 */
    int *points; /* of an edge from that vertex; else 0 */
};

#define HT_EACH_DRAFT_ARC(arc, draft, v)                                                           \
    for (struct ht_arc * (arc) = row(draft, v), *row_end = (arc) + (draft)->degree[v];             \
         (arc) < row_end; (arc)++)

static struct ht_arc *row(const struct draft *draft, int v)
{
    return draft->arcs + (size_t)v * (size_t)draft->width;
}

static struct ht_arc *find_arc(const struct draft *draft, int from, int to)
{
    HT_EACH_DRAFT_ARC (arc, draft, from)
        if (arc->to == to)
            return arc;
    return NULL;
}

static void count_paths(const struct draft *draft, int u, int step)
{
    HT_EACH_DRAFT_ARC (first, draft, u)
        for (int i = 0; i < draft->degree[first->to]; i++)
            draft->paths[row(draft, first->to)[i].to] += step;
}

/* Whether some neighbor has more edges (sign 1) or fewer (-1). */
static bool stands_out(const struct draft *draft, int v, int sign)
{
    HT_EACH_DRAFT_ARC (arc, draft, v)
        if (sign * (draft->degree[arc->to] - draft->degree[v]) > 0)
            return true;
    return false;
}

static int common_neighbors(const struct draft *draft, int a, int b)
{
    int count = 0;

    HT_EACH_DRAFT_ARC (arc, draft, a)
        count += find_arc(draft, b, arc->to) != NULL;
    return count;
}

/* The edges that may be missing at a vertex. A grid has a few for each arm. */
struct suspects {
    int count;
    struct ht_arc arcs[4 * MAX_DEGREE_REPAIRED];
};

/* Scores the edges from u that would close a square with a and b. They weigh as much as a to b. */
static void close_squares(const struct draft *draft, int u, int a, struct ht_arc to_b,
                          struct suspects *suspects)
{
    const int *degree = draft->degree;

    HT_EACH_DRAFT_ARC (arc, draft, to_b.to) {
        int v = arc->to, lack = degree[a] - degree[u] + degree[to_b.to] - degree[v];

        if (v == a || lack < 0 || draft->paths[v] > 0 || find_arc(draft, u, v) ||
            suspects->count == 4 * MAX_DEGREE_REPAIRED || !stands_out(draft, v, 1) ||
            common_neighbors(draft, a, v) > 1)
            continue;
        draft->points[v] += 1 + lack;
        suspects->arcs[suspects->count++] = (struct ht_arc){to_b.weight, v};
    }
}

/* The arc that u lacks most clearly, or one to NONE. */
static struct ht_arc missing_arc(const struct draft *draft, int u)
{
    struct ht_arc best = {0, NONE};
    struct suspects suspects;
    int most = POINTS_OF_A_MISSING_EDGE - 1;

    suspects.count = 0;
    count_paths(draft, u, 1);
    for (int i = 0; i < draft->degree[u]; i++) {
        int a = row(draft, u)[i].to;
        HT_EACH_DRAFT_ARC (arc, draft, a)
            if (arc->to != u && draft->paths[arc->to] == 1)
                close_squares(draft, u, a, *arc, &suspects);
    }
    count_paths(draft, u, -1);
    for (const struct ht_arc *arc = suspects.arcs; arc < suspects.arcs + suspects.count; arc++) {
        if (draft->points[arc->to] > most) {
            most = draft->points[arc->to];
            best = *arc;
        }
        draft->points[arc->to] = 0;
    }
    return best;
}

static bool add_missing_edge(const struct draft *draft, int u)
{
    if (draft->degree[u] == draft->width || !stands_out(draft, u, 1))
        return false;

    struct ht_arc arc = missing_arc(draft, u);
    if (arc.to == NONE || draft->degree[arc.to] == draft->width ||
        missing_arc(draft, arc.to).to != u)
        return false;
    row(draft, u)[draft->degree[u]++] = arc;
    row(draft, arc.to)[draft->degree[arc.to]++] = (struct ht_arc){arc.weight, u};
    return true;
}

static void drop_arc(const struct draft *draft, int from, int to)
{
    struct ht_arc *arc = find_arc(draft, from, to);

    *arc = row(draft, from)[--draft->degree[from]];
}

/* The paths from u must be counted. */
static bool is_in_square(const struct draft *draft, int u, int a)
{
    HT_EACH_DRAFT_ARC (arc, draft, a)
        if (arc->to != u && draft->paths[arc->to] > 1)
            return true;
    return false;
}

/* Whether v has more edges than any of its neighbors but u. */
static bool has_surplus(const struct draft *draft, int v, int u)
{
    HT_EACH_DRAFT_ARC (arc, draft, v)
        if (arc->to != u && draft->degree[arc->to] >= draft->degree[v])
            return false;
    return true;
}

/* A line or a ring has no squares, and keeps its edges. */
static void drop_stray_edges(const struct draft *draft, int u)
{
    int strays[MAX_DEGREE_REPAIRED + SPARE_ARCS], count = 0;

    count_paths(draft, u, 1);
    HT_EACH_DRAFT_ARC (arc, draft, u)
        if (!is_in_square(draft, u, arc->to) ||
            (has_surplus(draft, u, arc->to) && has_surplus(draft, arc->to, u)))
            strays[count++] = arc->to;
    count_paths(draft, u, -1);
    if (count == draft->degree[u])
        return;
    for (int i = 0; i < count; i++) {
        drop_arc(draft, u, strays[i]);
        drop_arc(draft, strays[i], u);
    }
}

/* For each border that a cell lies on, it has one edge less, and a neighbor with one more. */
static bool is_like_border(const struct draft *draft, int v)
{
    int degree = draft->degree[v];

    HT_EACH_DRAFT_ARC (arc, draft, v)
        if (draft->degree[arc->to] > draft->degree[v])
            degree += draft->degree[arc->to] - draft->degree[v];
    return degree == draft->width - SPARE_ARCS;
}

static void repair_edges(const struct draft *draft, enum ht_adding adding)
{
    for (int v = 0; adding != HT_ADD_NOWHERE && v < draft->count; v++)
        while ((adding == HT_ADD_ANYWHERE || !is_like_border(draft, v)) &&
               add_missing_edge(draft, v))
            continue;
    for (int v = 0; v < draft->count; v++)
        if (stands_out(draft, v, -1))
            drop_stray_edges(draft, v);
}

/* In a grid of lines and rings, the degrees of two neighbors differ by 1 at most. Returns the
 * highest degree up to `limit`; or 0 if too many edges break that rule. */
static int highest_regular_degree(const struct ht_subgraph *graph, int limit)
{
    int allowed = ht_arc_count(graph) / 4, highest = 0;

    for (int v = 0; v < graph->count && allowed >= 0; v++) {
        int degree = ht_degree(graph, v);
        if (degree > limit)
            continue;
        highest = degree > highest ? degree : highest;
        HT_EACH_ARC (arc, graph, v)
            allowed -= abs(ht_degree(graph, graph->neighbors[arc]) - degree) > 1 &&
                       ht_degree(graph, graph->neighbors[arc]) <= limit;
    }
    return allowed >= 0 ? highest : 0;
}

/* Copies all but the edges of vertices with a degree over `limit`. */
static int start_draft(struct ht_arena *arena, const struct ht_subgraph *graph, int limit,
                       struct draft *draft)
{
    const size_t count = (size_t)graph->count;

    *draft = (struct draft){.count = graph->count, .width = limit + SPARE_ARCS};
    if (HT_TAKE(arena, draft->degree, count) || HT_TAKE(arena, draft->paths, count) ||
        HT_TAKE(arena, draft->points, count) ||
        HT_TAKE(arena, draft->arcs, count * (size_t)draft->width))
        return HIERTOPO_ERR_NOMEM;
    for (int v = 0; v < graph->count; v++) {
        draft->degree[v] = draft->paths[v] = draft->points[v] = 0;
        HT_EACH_ARC (arc, graph, v)
            if (ht_degree(graph, v) <= limit && ht_degree(graph, graph->neighbors[arc]) <= limit)
                row(draft, v)[draft->degree[v]++] = ht_arc_at(graph, arc);
    }
    return HIERTOPO_SUCCESS;
}

static int finish_draft(struct ht_arena *arena, const struct draft *draft, const int names[],
                        struct ht_subgraph *repaired)
{
    int *number = draft->points;
    size_t arc_count = 0;
    int count = 0;

    for (int v = 0; v < draft->count; v++) {
        number[v] = count;
        count += draft->degree[v] > 0;
        arc_count += (size_t)draft->degree[v];
    }
    HT_TRY(ht_subgraph_take(arena, draft->count, arc_count, repaired));
    repaired->count = count;
    for (int v = count; v < draft->count; v++)
        repaired->first[v + 1] = (int)arc_count;
    for (int v = 0, end = 0; v < draft->count; v++) {
        repaired->name[draft->degree[v] > 0 ? number[v] : count++] = names[v];
        HT_EACH_DRAFT_ARC (arc, draft, v) {
            repaired->neighbors[end] = number[arc->to];
            repaired->weights[end++] = arc->weight;
            repaired->first[number[v] + 1] = end;
        }
    }
    return HIERTOPO_SUCCESS;
}

int ht_repair_grid(struct ht_arena *arena, const struct ht_subgraph *graph, enum ht_adding adding,
                   struct ht_subgraph *repaired)
{
    const int64_t hub = HUB * (int64_t)ht_arc_count(graph) / graph->count;
    const int highest = hub <= HUB * HT_MAX_GRID_DEGREE && graph->count < INT_MAX / (hub + 4)
                            ? highest_regular_degree(graph, (int)hub)
                            : 0;
    struct draft draft;

    repaired->count = 0;
    if (highest == 0)
        return HIERTOPO_SUCCESS;
    HT_TRY(start_draft(arena, graph, highest, &draft));
    if (highest <= MAX_DEGREE_REPAIRED)
        repair_edges(&draft, adding);
    return finish_draft(arena, &draft, graph->name, repaired);
}
