/* What it takes rank 0 to place a large periodic 3D grid, against mapping the grid's graph. */
#include "grids.h"

#include "base/alloc.h"

#include <stdio.h>
#include <time.h>

#define MOST_PEER_CELLS 300000

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void compare_with_scotch(const struct ht_grid *grid, const hiertopo_slots *slots,
                                int mapping[], int64_t cost, double seconds)
{
    const hiertopo_map_options options = {.size = sizeof options, .mapper = "scotch"};
    hiertopo_map_report report = {.size = sizeof report};
    hiertopo_graph *graph = graph_of_grid(grid);
    double start = cpu_seconds();

    if (hiertopo_map(graph, slots, &options, mapping, &report) == HIERTOPO_SUCCESS)
        printf("  against scotch: J x %.3f, CPU x %.3f", (double)cost / (double)report.cost_after,
               seconds / (cpu_seconds() - start));
    hiertopo_graph_free(graph);
}

static void measure(int x, int y, int z, int host_size)
{
    const hiertopo_map_options options = {.size = sizeof options, .mapper = "auto", .threads = 1};
    const struct ht_grid grid = {3, {x, y, z}, {true, true, true}, {1, 1, 1}};
    hiertopo_slots *slots = machine(x * y * z, host_size, host_size / 2);
    struct ht_grid_choice choice;
    int *by_slot;

    assert_success(HT_ALLOC(by_slot, slots->count));
    double start = cpu_seconds();
    assert_success(ht_grid_choose(&grid, slots, &options, &choice, by_slot));
    double seconds = cpu_seconds() - start;

    printf("%3d x %3d x %3d, hosts of %3d: %-9s J x %.3f in %6.3f s", x, y, z, host_size,
           choice.report.mapper,
           (double)choice.report.cost_after / (double)choice.report.cost_before, seconds);
    if (slots->count <= MOST_PEER_CELLS)
        compare_with_scotch(&grid, slots, by_slot, choice.report.cost_after, seconds);
    putchar('\n');
    hiertopo_slots_free(slots);
    free(by_slot);
}

int main(void)
{
    static const int sides[][3] = {{32, 32, 16}, {64, 64, 32}, {128, 128, 64}};

    for (size_t i = 0; i < HT_COUNT(sides); i++) {
        measure(sides[i][0], sides[i][1], sides[i][2], 128);
        measure(sides[i][0], sides[i][1], sides[i][2], 96); /* the last host is not full */
    }
    return 0;
}
