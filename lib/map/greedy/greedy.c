/* The built-in matcher: candidates from a grid's coordinates and from walks down the tree, of which
 * the cheapest wins. docs/matcher.md gives an account of the whole. */
#include "map/cost.h"
#include "map/greedy/layout.h"
#include "map/greedy/partition.h"
#include "map/grid/cuts.h"
#include "map/registry.h"

/* Of the work of a walk, where compact blocks are known. */
#define SHARE_AFTER_BLOCKS 0.25

/* The search is repeated with the noise if that can make up this much of J. */
#define NOISE_THAT_MATTERS 0.04

/* Each candidate is written to `trial`. */
struct candidates {
    const hiertopo_graph *graph;
    const hiertopo_slots *slots;
    int *trial, *best;
    int count;
    int64_t best_cost; /* worked out only once there is a second one */
};

/* J, or the largest number if that overflows. */
static int64_t cost_of(const struct candidates *candidates, const int mapping[])
{
    struct ht_level_sums traffic;
    int64_t cost;

    ht_level_sums_measure(candidates->graph, candidates->slots, mapping, &traffic);
    ht_level_sums_cost(&traffic, candidates->slots, &cost);
    return cost;
}

static void keep_if_cheapest(struct candidates *candidates)
{
    if (++candidates->count == 2)
        candidates->best_cost = cost_of(candidates, candidates->best);

    int64_t cost = candidates->count > 1 ? cost_of(candidates, candidates->trial) : 0;
    if (cost <= candidates->best_cost) {
        candidates->best_cost = cost;
        memcpy(candidates->best, candidates->trial, (size_t)candidates->slots->count * sizeof(int));
    }
}

/* Tries mappings by coordinates, and cuts the budget down where they leave little to gain. */
static int try_layouts(struct ht_worker *worker, const struct ht_layout *layout,
                       struct candidates *candidates)
{
    const struct ht_stencil *stencil = layout->stencil;
    struct ht_budget *budget = &worker->budget;
    bool fits;

    budget->on_grid = true;
    HT_TRY(ht_layout_fits(layout, &fits));
    if (budget->trust == HT_TRUST_EVEN && stencil->even && !stencil->skewed &&
        ht_slots_are_even(layout->slots))
        budget->walks = 0;
    if (fits) {
        *budget = ht_budget_share(*budget, SHARE_AFTER_BLOCKS);
        budget->walks = budget->trust == HT_TRUST_NONE;
    }
    if (fits && !stencil->diagonal)
        budget->layouts = 1;
    for (int i = 0; i < budget->layouts; i++) {
        HT_TRY(ht_layout_map(worker, layout, i, candidates->trial));
        keep_if_cheapest(candidates);
    }
    return HIERTOPO_SUCCESS;
}

static int try_coordinates(struct ht_worker *worker, const struct ht_gaps *gaps,
                           const struct ht_subgraph *graph, struct candidates *candidates)
{
    struct ht_stencil stencil;
    struct ht_layout layout;

    HT_TRY(ht_stencil_find(&worker->arena, candidates->graph, gaps, graph, &stencil));
    if (stencil.grid.ndims == 0)
        return HIERTOPO_SUCCESS;

    int status = ht_layout_open(&stencil, candidates->slots, &layout);
    if (status == HIERTOPO_SUCCESS)
        status = try_layouts(worker, &layout, candidates);
    ht_layout_close(&layout);
    return status;
}

/* The graph may fall into pieces only without more of its edges than count as noise. */
static int try_islands(struct ht_worker *worker, const struct ht_gaps *gaps,
                       struct ht_subgraph graph, struct candidates *candidates)
{
    const struct ht_arena before = worker->arena;

    for (int gap = gaps->noise; gap < gaps->count && candidates->count == 0; gap++) {
        bool packed;

        if (gap > gaps->noise)
            HT_TRY(ht_subgraph_import(&worker->arena, candidates->graph, gaps->at[gap].floor, NULL,
                                      &graph));
        HT_TRY(ht_pack_islands(worker, &graph, candidates->slots, candidates->trial, &packed));
        if (packed)
            keep_if_cheapest(candidates);
        worker->arena = before;
    }
    return HIERTOPO_SUCCESS;
}

/* Imports the graph in the order in which the best mapping so far has it. */
static int import_in_order(struct ht_arena *arena, const struct candidates *candidates,
                           int64_t floor, struct ht_subgraph *graph)
{
    const hiertopo_slots *slots = candidates->slots;
    int *occupant = candidates->trial;
    int *order;

    HT_TRY(HT_TAKE(arena, order, slots->count));
    for (int v = 0; v < slots->count; v++)
        occupant[candidates->best[v]] = v;
    for (int i = 0; i < slots->count; i++)
        order[i] = occupant[slots->order[i]];
    return ht_subgraph_import(arena, candidates->graph, floor, order, graph);
}

/* As where the heavy edges fit into the hosts, and only light ones are left to run between them. */
static bool noise_matters(const struct candidates *candidates, int64_t noise)
{
    int64_t highest = 0;

    for (int level = 0; level < candidates->slots->level_count; level++)
        if (candidates->slots->costs[level] > highest)
            highest = candidates->slots->costs[level];
    return noise > 0 && (double)noise * (double)highest >
                            NOISE_THAT_MATTERS * (double)cost_of(candidates, candidates->best);
}

static int search(struct ht_worker *worker, struct candidates candidates)
{
    struct ht_subgraph graph;
    struct ht_gaps gaps;

    HT_TRY(HT_TAKE(&worker->arena, candidates.trial, candidates.slots->count));
    ht_gaps_find(candidates.graph, &gaps);

    const struct ht_gap noise = gaps.at[gaps.noise];
    const struct ht_arena before = worker->arena;
    HT_TRY(ht_subgraph_import(&worker->arena, candidates.graph, noise.floor, NULL, &graph));
    HT_TRY(try_coordinates(worker, &gaps, &graph, &candidates));
    HT_TRY(try_islands(worker, &gaps, graph, &candidates));

    /* Walks build on the best mapping so far and start afresh in turn. */
    for (int i = 0; i < worker->budget.walks; i++) {
        bool builds_on_best = candidates.count > 0 && i % 2 == 0;
        if (builds_on_best) {
            worker->arena = before;
            HT_TRY(import_in_order(&worker->arena, &candidates, noise.floor, &graph));
        }
        HT_TRY(ht_walk(worker, &graph, candidates.slots, builds_on_best, candidates.trial));
        keep_if_cheapest(&candidates);
    }
    if (worker->budget.walks == 0 || !noise_matters(&candidates, noise.weight_under))
        return HIERTOPO_SUCCESS;

    worker->arena = before;
    HT_TRY(import_in_order(&worker->arena, &candidates, 0, &graph));
    HT_TRY(ht_walk(worker, &graph, candidates.slots, true, candidates.trial));
    keep_if_cheapest(&candidates);
    return HIERTOPO_SUCCESS;
}

int ht_greedy_map(const hiertopo_graph *graph, const hiertopo_slots *slots,
                  const hiertopo_map_options *options, int mapping[], void *context)
{
    atomic_int spare_threads = options->threads - 1;
    struct ht_worker worker = {.budget = ht_budget_for(options->effort),
                               .random = options->seed,
                               .spare_threads = &spare_threads};
    (void)context;

    if (options->effort == HIERTOPO_EFFORT_BEST && slots->count <= HT_MAX_EXACT) {
        ht_map_exactly(graph, slots, mapping);
        return HIERTOPO_SUCCESS;
    }

    HT_TRY(ht_worker_open(&worker));
    int status =
        search(&worker, (struct candidates){.graph = graph, .slots = slots, .best = mapping});
    ht_worker_close(&worker);
    return status;
}
