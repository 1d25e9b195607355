#include "grids.h"

#include "base/alloc.h"

hiertopo_slots *machine(int count, int host_size, int package_size)
{
    hiertopo_slots *slots;
    int(*ids)[3];

    assert_success(HT_ALLOC(ids, count));
    for (int slot = 0; slot < count; slot++) {
        ids[slot][0] = slot / host_size;
        ids[slot][1] = slot % host_size / package_size;
        ids[slot][2] = slot;
    }
    assert_success(hiertopo_slots_create(count, 3, (int64_t[]){100, 10, 1}, *ids, &slots));
    slots->host_levels = 1;
    free(ids);
    return slots;
}

static int cell_at(const struct ht_grid *grid, const int coordinates[])
{
    int cell = 0;

    for (int d = 0; d < grid->ndims; d++)
        cell = cell * grid->dims[d] + coordinates[d] % grid->dims[d];
    return cell;
}

hiertopo_graph *graph_of_grid(const struct ht_grid *grid)
{
    int cells = ht_grid_cell_count(grid);
    int at[HT_MAX_DIMS] = {0};
    int *sources, *destinations;
    hiertopo_graph *graph;
    int64_t *weights;
    size_t count = 0;

    assert_success(HT_ALLOC(sources, cells * grid->ndims));
    assert_success(HT_ALLOC(destinations, cells * grid->ndims));
    assert_success(HT_ALLOC(weights, cells * grid->ndims));
    for (int cell = 0; cell < cells; cell++) {
        for (int d = 0; d < grid->ndims; d++) {
            at[d]++;
            sources[count] = cell;
            destinations[count] = cell_at(grid, at);
            weights[count++] = at[d] < grid->dims[d] || grid->periods[d] ? grid->weights[d] : 0;
            at[d]--;
        }
        for (int d = grid->ndims - 1; d >= 0 && ++at[d] == grid->dims[d]; d--)
            at[d] = 0;
    }
    assert_success(hiertopo_graph_create(cells, count, sources, destinations, weights, &graph));
    free(sources);
    free(destinations);
    free(weights);
    return graph;
}

struct ht_grid_choice choose_order(const struct ht_grid *grid, const hiertopo_slots *slots,
                                   int effort)
{
    hiertopo_map_options options = {
        .size = sizeof options, .mapper = "auto", .effort = effort, .threads = 1};
    hiertopo_graph *graph = graph_of_grid(grid);
    struct ht_grid_choice choice;
    int *by_slot, *mapping;
    int64_t cost;

    assert_success(HT_ALLOC(by_slot, slots->count));
    assert_success(HT_ALLOC(mapping, slots->count));
    assert_success(ht_grid_choose(grid, slots, &options, &choice, by_slot));
    for (int slot = 0; slot < slots->count; slot++) {
        if (choice.report.kept)
            mapping[slot] = slot;
        else if (choice.in_blocks)
            mapping[ht_blocks_cell(grid, &choice.blocks, by_slot[slot])] = slot;
        else
            mapping[by_slot[slot]] = slot;
    }

    assert_success(hiertopo_map_cost(graph, slots, NULL, &cost));
    assert_int_equal(choice.report.cost_before, cost);
    assert_success(hiertopo_map_cost(graph, slots, mapping, &cost));
    assert_int_equal(choice.report.cost_after, cost);
    assert_true(choice.report.kept || cost < choice.report.cost_before);
    hiertopo_graph_free(graph);
    free(by_slot);
    free(mapping);
    return choice;
}
