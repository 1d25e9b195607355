/* Multilevel bisection. The graph is coarsened until few vertices are left; cuts are grown there
 * from random vertices; the best is carried back level by level and refined on each. Coarse levels
 * may be out of balance by about one of their vertices; the finest is exact. */
#include "map/greedy/bisect.h"

#include "base/status.h"
#include "map/greedy/coarsen.h"
#include "map/greedy/random.h"
#include "map/greedy/refine.h"

#define COARSEST 24

static void copy_cut(struct ht_cut *to, const struct ht_cut *from)
{
    size_t count = (size_t)from->graph->count;

    memcpy(to->side, from->side, count * sizeof *to->side);
    memcpy(to->across, from->across, count * sizeof *to->across);
    to->weight = from->weight;
    to->surplus = from->surplus;
}

static void start_level(struct ht_cut *cut, const struct ht_subgraph *graph)
{
    cut->graph = graph;
    cut->tolerance = graph->count == graph->total_mass ? 0 : graph->total_mass / graph->count;
}

static int grow_first_cut(struct ht_worker *worker, const struct ht_subgraph *graph, int mass,
                          struct ht_cut *cut)
{
    struct ht_cut trial;

    if (ht_cut_take(worker, graph->count, &trial))
        return HIERTOPO_ERR_NOMEM;
    start_level(cut, graph);
    start_level(&trial, graph);
    for (int i = 0; i < worker->plan.seeds; i++) {
        ht_cut_grow(&trial, ht_random_below(&worker->random, graph->count), mass);
        ht_cut_refine(&trial, worker->plan.patience);
        if (i == 0 || ht_cut_is_better(&trial, cut))
            copy_cut(cut, &trial);
    }
    return HIERTOPO_SUCCESS;
}

/* No vertex has a lower number than the coarse one that holds it, so this works in place. */
static void project(struct ht_cut *cut, const struct ht_subgraph *graph, const int merged[])
{
    start_level(cut, graph);
    for (int v = graph->count - 1; v >= 0; v--) {
        cut->side[v] = cut->side[merged[v]];
        cut->across[v] = cut->across[merged[v]];
    }
    for (int v = 0; v < graph->count; v++) {
        int64_t across = 0;
        if (cut->across[v] == 0)
            continue;
        HT_EACH_ARC (arc, graph, v)
            across += arc->weight & -(int64_t)(cut->side[arc->to] ^ cut->side[v]);
        cut->across[v] = across;
    }
}

static int cut_by_levels(struct ht_worker *worker, const struct ht_subgraph *graph, int mass,
                         struct ht_cut *cut)
{
    struct ht_subgraph coarse;
    int *merged;

    if (graph->count <= COARSEST)
        return grow_first_cut(worker, graph, mass, cut);
    if (!HT_TAKE(&worker->arena, merged, graph->count) ||
        ht_coarsen(worker, graph, graph->total_mass / (COARSEST / 3), merged, &coarse))
        return HIERTOPO_ERR_NOMEM;
    if (coarse.count > graph->count - graph->count / 8)
        return grow_first_cut(worker, graph, mass, cut);

    int status = cut_by_levels(worker, &coarse, mass, cut);
    if (status == HIERTOPO_SUCCESS) {
        project(cut, graph, merged);
        ht_cut_refine(cut, worker->plan.patience);
    }
    return status;
}

int ht_bisect(struct ht_worker *worker, const struct ht_subgraph *graph, int mass, int side[])
{
    const struct ht_arena before = worker->arena;
    int64_t lightest = INT64_MAX;
    struct ht_cut cut;

    int status = ht_cut_take(worker, graph->count, &cut);
    for (int i = 0; i < worker->plan.tries && lightest > 0 && status == HIERTOPO_SUCCESS; i++) {
        const struct ht_arena before_try = worker->arena;
        status = cut_by_levels(worker, graph, mass, &cut);
        worker->arena = before_try;
        if (status == HIERTOPO_SUCCESS && cut.weight < lightest) {
            lightest = cut.weight;
            memcpy(side, cut.side, (size_t)graph->count * sizeof *side);
        }
    }
    worker->arena = before;
    return status;
}
