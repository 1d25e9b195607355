/* The built-in matcher: candidates from a grid's coordinates and from walks down the tree, of which
 * the cheapest wins. docs/matcher.md gives an account of the whole. */
#include "base/status.h"
#include "map/cost.h"
#include "map/greedy/exact.h"
#include "map/greedy/stencil.h"
#include "map/greedy/walk.h"
#include "map/grid/cuts.h"
#include "map/registry.h"

/* Of the work of a walk, where compact blocks are known. */
#define SHARE_AFTER_BLOCKS 0.25

/* Each candidate is written to `trial`. */
struct contest {
    const hiertopo_graph *graph;
    const hiertopo_slots *slots;
    int *trial, *best;
    int entries;
    int64_t best_cost; /* worked out only once there is a second entry */
};

/* J, or the largest number if that overflows. */
static int64_t cost_of(const struct contest *contest, const int mapping[])
{
    struct ht_traffic traffic;
    int64_t cost;

    ht_traffic_measure(contest->graph, contest->slots, mapping, &traffic);
    return ht_traffic_cost(&traffic, contest->slots, &cost) == HIERTOPO_SUCCESS ? cost : INT64_MAX;
}

static void judge(struct contest *contest)
{
    if (++contest->entries == 2)
        contest->best_cost = cost_of(contest, contest->best);

    int64_t cost = contest->entries > 1 ? cost_of(contest, contest->trial) : 0;
    if (cost <= contest->best_cost) {
        contest->best_cost = cost;
        memcpy(contest->best, contest->trial, (size_t)contest->slots->count * sizeof(int));
    }
}

/* If the graph is a grid, enters mappings by its coordinates, and cuts the plan down where
 * they leave little to gain. */
static int enter_layouts(struct ht_worker *worker, const struct ht_subgraph *graph,
                         struct contest *contest)
{
    struct ht_plan *plan = &worker->plan;
    struct ht_stencil stencil;
    bool fits;

    int status = ht_stencil_find(&worker->arena, graph, &stencil);
    if (status != HIERTOPO_SUCCESS || stencil.grid.ndims == 0)
        return status;

    status = ht_stencil_fits(&stencil, contest->slots, &fits);
    if (plan->trust == HT_TRUST_EVEN && stencil.even && !stencil.skewed &&
        ht_slots_are_even(contest->slots))
        plan->walks = 0;
    if (fits) {
        *plan = ht_plan_share(*plan, SHARE_AFTER_BLOCKS);
        plan->walks = plan->trust == HT_TRUST_NONE;
    }
    if (fits && !stencil.diagonal)
        plan->layouts = 1;
    for (int i = 0; i < plan->layouts && status == HIERTOPO_SUCCESS; i++) {
        status = ht_stencil_map(&worker->arena, &stencil, contest->slots,
                                i ? &worker->random : NULL, contest->trial);
        if (status == HIERTOPO_SUCCESS)
            judge(contest);
    }
    return status;
}

/* Imports the graph in the order in which the best mapping so far has it. */
static int import_in_order(struct ht_arena *arena, const struct contest *contest,
                           struct ht_subgraph *graph)
{
    const hiertopo_slots *slots = contest->slots;
    int *occupant = contest->trial;
    int *order;

    if (!HT_TAKE(arena, order, slots->count))
        return HIERTOPO_ERR_NOMEM;
    for (int v = 0; v < slots->count; v++)
        occupant[contest->best[v]] = v;
    for (int i = 0; i < slots->count; i++)
        order[i] = occupant[slots->order[i]];
    return ht_subgraph_import(arena, contest->graph, order, graph);
}

static int search(struct ht_worker *worker, struct contest contest)
{
    struct ht_subgraph graph;

    if (!HT_TAKE(&worker->arena, contest.trial, contest.slots->count))
        return HIERTOPO_ERR_NOMEM;

    const struct ht_arena before = worker->arena;
    int status = ht_subgraph_import(&worker->arena, contest.graph, NULL, &graph);
    if (status == HIERTOPO_SUCCESS)
        status = enter_layouts(worker, &graph, &contest);

    /* Walks build on the best mapping so far and start afresh in turn. */
    for (int i = 0; i < worker->plan.walks && status == HIERTOPO_SUCCESS; i++) {
        bool builds_on_best = contest.entries > 0 && i % 2 == 0;
        if (builds_on_best) {
            worker->arena = before;
            status = import_in_order(&worker->arena, &contest, &graph);
        }
        if (status == HIERTOPO_SUCCESS)
            status = ht_walk(worker, &graph, contest.slots, builds_on_best, contest.trial);
        if (status == HIERTOPO_SUCCESS)
            judge(&contest);
    }
    return status;
}

int ht_greedy_map(const hiertopo_graph *graph, const hiertopo_slots *slots,
                  const hiertopo_map_options *options, int mapping[], void *context)
{
    struct ht_worker worker = {
        .plan = ht_plan_for(options->effort), .random = options->seed, .threads = options->threads};
    (void)context;

    if (options->effort == HIERTOPO_EFFORT_BEST && slots->count <= HT_MAX_EXACT) {
        ht_map_exactly(graph, slots, mapping);
        return HIERTOPO_SUCCESS;
    }

    int status = ht_worker_open(&worker);
    if (status != HIERTOPO_SUCCESS)
        return status;

    const struct ht_arena empty = worker.arena;
    status = search(&worker, (struct contest){.graph = graph, .slots = slots, .best = mapping});
    worker.arena = empty;
    ht_worker_close(&worker);
    return status;
}
