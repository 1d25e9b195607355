#include "generate.h"

#include "base/alloc.h"
#include "map/slots.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>

void require(int status)
{
    if (status == HIERTOPO_SUCCESS)
        return;
    fprintf(stderr, "%s\n", hiertopo_last_error());
    exit(EXIT_FAILURE);
}

void free_instance(struct instance *instance)
{
    hiertopo_graph_free(instance->graph);
    hiertopo_slots_free(instance->slots);
}

hiertopo_slots *generate_slots(const struct cluster *cluster, int count)
{
    const int64_t costs[] = {300, 100, 10, 3, 1};
    const bool present[] = {cluster->switch_size, true, true, cluster->cache_size, true};
    int64_t kept_costs[HT_COUNT(costs)];
    int level_count = 0, pattern = 0;
    hiertopo_slots *slots;
    int *ids;

    require(HT_ALLOC(ids, (size_t)count * HT_COUNT(costs)));
    for (size_t level = 0; level < HT_COUNT(costs); level++)
        if (present[level])
            kept_costs[level_count++] = costs[level];
    for (int slot = 0, node = 0, core = 0, *next = ids; slot < count; slot++) {
        int size = cluster->node_sizes[pattern];
        int path[] = {present[0] ? node / cluster->switch_size : 0, node, core / (size / 2),
                      present[3] ? core / cluster->cache_size : 0, core};
        for (size_t level = 0; level < HT_COUNT(costs); level++)
            if (present[level])
                *next++ = path[level];
        if (++core == size) {
            core = 0;
            node++;
            pattern = pattern < 2 && cluster->node_sizes[pattern + 1] ? pattern + 1 : 0;
        }
    }
    require(hiertopo_slots_create(count, level_count, kept_costs, ids, &slots));
    free(ids);
    return slots;
}

void add_edge(struct edges *edges, int a, int b, int64_t weight)
{
    require(HT_RESERVE(edges->list, edges->capacity, edges->count + 1));
    edges->list[edges->count++] = (struct edge){a, b, weight};
}

hiertopo_graph *finish_graph(struct edges *edges, uint64_t *random)
{
    int *sources, *destinations, *numbers;
    int64_t *weights;
    hiertopo_graph *graph;

    require(HT_ALLOC(sources, edges->count));
    require(HT_ALLOC(destinations, edges->count));
    require(HT_ALLOC(weights, edges->count));
    require(HT_ALLOC(numbers, edges->vertex_count));
    if (random)
        random_permutation(random, edges->vertex_count, numbers);
    for (size_t e = 0; e < edges->count; e++) {
        sources[e] = random ? numbers[edges->list[e].a] : edges->list[e].a;
        destinations[e] = random ? numbers[edges->list[e].b] : edges->list[e].b;
        weights[e] = edges->list[e].weight;
    }
    free(edges->list);
    require(hiertopo_graph_create(edges->vertex_count, edges->count, sources, destinations, weights,
                                  &graph));
    free(sources);
    free(destinations);
    free(weights);
    free(numbers);
    return graph;
}

struct edges generate_product(const struct axis axes[])
{
    struct edges edges = {.vertex_count = 1};
    int stride = 1;

    for (const struct axis *axis = axes; axis->length; axis++)
        edges.vertex_count *= axis->length;
    for (const struct axis *axis = axes; axis->length; stride *= axis++->length) {
        for (int v = 0; v < edges.vertex_count; v++) {
            int at = v / stride % axis->length;
            int reach = axis->kind == AXIS_CLIQUE ? axis->length : 1;
            for (int step = 1; step <= reach && at + step < axis->length; step++)
                add_edge(&edges, v, v + step * stride, axis->weight);
            if (axis->kind == AXIS_RING && at == axis->length - 1)
                add_edge(&edges, v, v - at * stride, axis->weight);
        }
    }
    return edges;
}

/* The cell at one of the 27 offsets, or -1; *moved is along how many dimensions. */
static int offset_cell(const int sides[3], bool periodic, int cell, int offset, int *moved)
{
    int result = 0;

    *moved = 0;
    for (int d = 0, stride = 1; d < 3; stride *= sides[d++], offset /= 3) {
        int step = offset % 3 - 1;
        int at = cell / stride % sides[d] + step;
        if ((at < 0 || at >= sides[d]) && (!periodic || sides[d] == 1))
            return -1;
        result += (at + sides[d]) % sides[d] * stride;
        *moved += step != 0;
    }
    return result;
}

struct edges generate_full_stencil(const int sides[3], bool periodic, const int64_t weights[3])
{
    struct edges edges = {.vertex_count = sides[0] * sides[1] * sides[2]};

    for (int v = 0; v < edges.vertex_count; v++) {
        for (int offset = 0; offset < 13; offset++) {
            int moved, u = offset_cell(sides, periodic, v, offset, &moved);
            if (u >= 0 && moved > 0)
                add_edge(&edges, v, u, weights[moved - 1]);
        }
    }
    return edges;
}

static double random_fraction(uint64_t *random)
{
    return (random_below(random, 1 << 30) + 0.5) / (1 << 30);
}

struct point {
    double at[3];
    int next; /* in the same box, plus 1 */
};

static double distance(const struct point *a, const struct point *b)
{
    return hypot(hypot(a->at[0] - b->at[0], a->at[1] - b->at[1]), a->at[2] - b->at[2]);
}

/* Points within 1 of each other are joined, and so lie in adjacent boxes of side 1. They are
 * numbered along the last dimension, as a simple domain decomposition would. */
struct edges generate_mesh(int count, int dimensions, uint64_t *random)
{
    double width = dimensions == 2 ? sqrt(count / 3.0) : cbrt(count / 3.7);
    int sides[3] = {dimensions == 2 ? 1 : (int)width + 1, (int)width + 1, (int)width + 1};
    struct edges edges = {.vertex_count = count};
    struct point *points;
    int *heads;

    require(HT_ALLOC(points, count));
    require(HT_ALLOC(heads, sides[0] * sides[1] * sides[2]));
    for (int v = 0; v < count; v++) {
        double *at = points[v].at;
        at[0] = dimensions == 2 ? 0 : random_fraction(random) * width;
        at[1] = random_fraction(random) * width;
        at[2] = (v + random_fraction(random)) / count * width;

        int box = ((int)at[2] * sides[1] + (int)at[1]) * sides[0] + (int)at[0];
        for (int offset = 0; offset < 27; offset++) {
            int moved, near = offset_cell(sides, false, box, offset, &moved);
            for (int u = near < 0 ? -1 : heads[near] - 1; u >= 0; u = points[u].next - 1) {
                double apart = distance(&points[u], &points[v]);
                if (apart < 1)
                    add_edge(&edges, u, v, 3 + (int)(60 * (1 - apart)));
            }
        }
        points[v].next = heads[box];
        heads[box] = v + 1;
    }
    free(points);
    free(heads);
    return edges;
}

/* From 1 up; each factor of 2 is `halving` times less likely. */
static int64_t long_tailed(uint64_t *random, double halving)
{
    return (int64_t)fmin(1000, 4 * pow(random_fraction(random), -1 / log2(halving)));
}

struct edges generate_power_law(int count, uint64_t *random)
{
    struct edges edges = {.vertex_count = count};
    int links = 2 + random_below(random, 3);

    add_edge(&edges, 0, 1, 4);
    for (int v = 2; v < count; v++) {
        for (int i = 0, known = (int)edges.count; i < links; i++) {
            struct edge old = edges.list[random_below(random, known)];
            add_edge(&edges, v, random_below(random, 2) ? old.a : old.b, long_tailed(random, 2.5));
        }
    }
    return edges;
}

struct edges generate_planted(const hiertopo_slots *slots, uint64_t *random)
{
    struct edges edges = {.vertex_count = slots->count};

    for (int v = 0; v < slots->count; v++) {
        for (int u = v + 1; u < slots->count && ht_slots_lca(slots, u, v) > 0; u++)
            add_edge(&edges, u, v, 24 + random_below(random, 5));
        for (int i = 0; i < 9; i++)
            add_edge(&edges, v, random_below(random, slots->count), 16 + random_below(random, 8));
    }
    return edges;
}

struct edges generate_dense(int count, uint64_t *random)
{
    struct edges edges = {.vertex_count = count};

    for (int v = 0; v < count; v++)
        for (int u = 0; u < v; u++)
            add_edge(&edges, u, v, long_tailed(random, 3));
    return edges;
}

struct edges generate_star(int count, uint64_t *random)
{
    struct edges edges = {.vertex_count = count};

    for (int v = 1; v < count; v++)
        add_edge(&edges, 0, v, 1 + random_below(random, 100));
    return edges;
}
