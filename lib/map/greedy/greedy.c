/* The built-in matcher. docs/matcher.md gives an account of the whole. */
#include "base/status.h"
#include "map/greedy/walk.h"
#include "map/registry.h"

static const struct ht_plan plans[] = {
    [HIERTOPO_EFFORT_FAST] = {.seeds = 2, .tries = 1, .patience = 25},
    [HIERTOPO_EFFORT_DEFAULT] = {.seeds = 4, .tries = 4, .patience = 50},
    [HIERTOPO_EFFORT_BEST] = {.seeds = 4, .tries = 32, .patience = 100},
};

int ht_greedy_map(const hiertopo_graph *graph, const hiertopo_slots *slots,
                  const hiertopo_map_options *options, int mapping[], void *context)
{
    struct ht_worker worker = {
        .plan = plans[options->effort], .random = options->seed, .threads = options->threads};
    struct ht_subgraph copy;
    (void)context;

    int status = ht_worker_open(&worker, (size_t)slots->count + graph->first[slots->count]);
    if (status != HIERTOPO_SUCCESS)
        return status;

    const struct ht_arena empty = worker.arena;
    status = ht_subgraph_import(&worker.arena, graph, &copy);
    if (status == HIERTOPO_SUCCESS)
        status = ht_walk(&worker, &copy, slots, mapping);
    worker.arena = empty;
    ht_worker_close(&worker);
    return status;
}
