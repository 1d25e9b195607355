#include "comm/cart/choice.h"

#include "base/alloc.h"

#include <stdio.h>

/* Up to this size the default effort also gives the matcher a try. */
#define MOST_MATCHED_CELLS 65536

struct search {
    const struct ht_grid *grid;
    const hiertopo_slots *slots;
    struct ht_cart_choice *choice;
    int *by_slot;
};

/* Puts an order in the report if it is the cheapest so far. A cost that overflows is not. The first
 * method is named even if it gains nothing. */
static bool offer(const struct search *search, const char *method, const struct ht_traffic *traffic)
{
    hiertopo_reorder_report *report = &search->choice->report;
    int64_t cost;
    bool wins = ht_traffic_cost(traffic, search->slots, &cost) == HIERTOPO_SUCCESS &&
                cost < report->cost_after;

    if (wins || !*report->mapper)
        snprintf(report->mapper, sizeof report->mapper, "%s", method);
    if (wins) {
        report->cost_after = cost;
        report->between_hosts_after = ht_traffic_between_hosts(traffic, search->slots);
        report->kept = HIERTOPO_KEPT_NOT;
    }
    return wins;
}

static bool offer_mapping(const struct search *search, const char *method, const int mapping[])
{
    struct ht_traffic traffic;

    ht_grid_measure(search->grid, search->slots, mapping, &traffic);
    if (!offer(search, method, &traffic))
        return false;
    search->choice->in_blocks = false;
    for (int cell = 0; cell < search->slots->count; cell++)
        search->by_slot[mapping[cell]] = cell;
    return true;
}

static void offer_blocks(const struct search *search)
{
    struct ht_traffic traffic;

    ht_blocks_measure(search->grid, search->slots, &search->choice->blocks, &traffic);
    search->choice->in_blocks = offer(search, "blocks", &traffic);
    for (int position = 0; position < search->slots->count; position++)
        search->by_slot[search->slots->order[position]] = position;
}

static int build_graph(const struct ht_grid *grid, int cells, hiertopo_graph **graph)
{
    size_t room = (size_t)cells * (size_t)grid->ndims;
    int *sources = NULL;
    int *destinations = NULL;
    int64_t *weights = NULL;
    int next[HT_MAX_DIMS];
    size_t count = 0;
    int status = HIERTOPO_ERR_NOMEM;

    if (HT_ALLOC(sources, room) || HT_ALLOC(destinations, room) || HT_ALLOC(weights, room))
        goto out;
    for (int cell = 0; cell < cells; cell++) {
        ht_grid_next_cells(grid, cell, next);
        for (int d = 0; d < grid->ndims; d++) {
            sources[count] = cell;
            destinations[count] = next[d];
            weights[count] = grid->weights[d];
            count += next[d] != HIERTOPO_NONE;
        }
    }
    status = hiertopo_graph_create(cells, count, sources, destinations, weights, graph);
out:
    free(sources);
    free(destinations);
    free(weights);
    return status;
}

static int try_matcher(const struct search *search, const hiertopo_map_options *options,
                       int mapping[])
{
    hiertopo_map_report mapped = {.size = sizeof mapped};
    hiertopo_graph *graph = NULL;

    int status = build_graph(search->grid, search->slots->count, &graph);
    if (status == HIERTOPO_SUCCESS)
        status = hiertopo_map(graph, search->slots, options, mapping, &mapped);
    if (status == HIERTOPO_SUCCESS && offer_mapping(search, mapped.mapper, mapping))
        search->choice->report.mode = HIERTOPO_MODE_CENTRALIZED;
    hiertopo_graph_free(graph);
    return status;
}

static int try_irregular(const struct search *search, const hiertopo_map_options *options)
{
    int cells = search->slots->count;
    bool match = options->effort == HIERTOPO_EFFORT_BEST ||
                 (options->effort == HIERTOPO_EFFORT_DEFAULT && cells <= MOST_MATCHED_CELLS);
    int *mapping;

    int status = HT_ALLOC(mapping, cells);
    if (status == HIERTOPO_SUCCESS)
        status = ht_grid_map(search->grid, search->slots, mapping);
    if (status == HIERTOPO_SUCCESS)
        offer_mapping(search, "geometric", mapping);
    if (status == HIERTOPO_SUCCESS && match)
        status = try_matcher(search, options, mapping);
    free(mapping);
    return status;
}

static int report_old_order(const struct ht_grid *grid, const hiertopo_slots *slots,
                            hiertopo_reorder_report *report)
{
    struct ht_traffic traffic;

    ht_grid_measure(grid, slots, NULL, &traffic);
    int status = ht_traffic_cost(&traffic, slots, &report->cost_before);
    report->cost_after = report->cost_before;
    report->between_hosts_before = ht_traffic_between_hosts(&traffic, slots);
    report->between_hosts_after = report->between_hosts_before;
    report->kept = report->cost_before == 0   ? HIERTOPO_KEPT_NO_TRAFFIC
                   : ht_slots_are_flat(slots) ? HIERTOPO_KEPT_FLAT
                                              : HIERTOPO_KEPT_NO_GAIN;
    return status;
}

int ht_cart_choose(const struct ht_grid *grid, const hiertopo_slots *slots,
                   const hiertopo_map_options *options, struct ht_cart_choice *choice,
                   int by_slot[])
{
    const struct search search = {grid, slots, choice, by_slot};

    *choice = (struct ht_cart_choice){0};

    int status = report_old_order(grid, slots, &choice->report);
    if (status != HIERTOPO_SUCCESS || choice->report.kept != HIERTOPO_KEPT_NO_GAIN)
        return status;

    if (ht_slots_are_even(slots)) {
        status = ht_blocks_find(grid, slots, 0, &choice->blocks);
        if (status != HIERTOPO_SUCCESS)
            return status;
        offer_blocks(&search);
        if (ht_blocks_are_compact(grid, slots, &choice->blocks))
            return HIERTOPO_SUCCESS;
    }
    return try_irregular(&search, options);
}
