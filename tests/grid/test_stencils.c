/* Every star stencil among the mapping instances, against the peers' results. */
#include "grids.h"

#include "map/slots_file.h"

#include <hiertopo/traffic.h>
#include <stdio.h>
#include <string.h>

enum column {
    BEST = 10,
    BLOCKS = 12
};

/* Where the name ends in -shuf the file numbers its cells at random, which changes no best J. */
static const struct {
    const char *name;
    struct ht_grid grid;
} stencils[] = {
    {"halo2d-16-gpu8", {2, {4, 4}, {0}, {8, 8}}},
    {"halo2d-216-gpu6-rr", {2, {18, 12}, {0}, {8, 8}}},
    {"halo2d-384-xeon", {2, {24, 16}, {0}, {8, 8}}},
    {"halo2d-750-xeon-part", {2, {30, 25}, {0}, {8, 8}}},
    {"halo2d-1536-xeon-per-shuf", {2, {48, 32}, {1, 1}, {8, 8}}},
    {"halo2d-4096-epyc-sw-aniso", {2, {64, 64}, {1, 1}, {32, 8}}},
    {"halo3d7-64-gpu8", {3, {4, 4, 4}, {0}, {8, 8, 8}}},
    {"halo3d7-1000-epyc-part-aniso", {3, {10, 10, 10}, {0}, {20, 10, 5}}},
    {"halo3d7-1728-xeon-per", {3, {12, 12, 12}, {1, 1, 1}, {8, 8, 8}}},
    {"halo3d7-4096-epyc-per-shuf", {3, {16, 16, 16}, {1, 1, 1}, {8, 8, 8}}},
    {"halo3d7-16384-epyc-sw", {3, {32, 32, 16}, {0}, {8, 8, 8}}},
    {"qcd-512-gpu8-sw", {4, {4, 4, 4, 8}, {1, 1, 1, 1}, {12, 12, 12, 8}}},
    {"qcd-2304-xeon-shuf", {4, {8, 8, 6, 6}, {1, 1, 1, 1}, {8, 8, 8, 8}}},
    {"ring-500-xeon-part-rr", {1, {500}, {1}, {64}}},
    {"pipeline-96-gpu6-shuf", {1, {96}, {0}, {64}}},
};

/* 0 where the table has no figure. */
static int64_t peer_cost(const char *name, enum column column)
{
    FILE *table = fopen(data_path("mapping/instances/peers.tsv"), "r");
    char line[1024];

    if (!table)
        stop_test("cannot open peers.tsv");
    while (fgets(line, sizeof line, table)) {
        char *rest = line;

        if (strcmp(strsep(&rest, "\t"), name) != 0)
            continue;
        for (int i = 1; i < (int)column; i++)
            strsep(&rest, "\t");
        fclose(table);
        return strtoll(strsep(&rest, "\t"), NULL, 10);
    }
    stop_test("%s is not in peers.tsv", name);
}

static void check_same_graph(const char *name, const struct ht_grid *grid)
{
    hiertopo_graph *ours = graph_of_grid(grid);
    hiertopo_graph *file;

    assert_success(
        hiertopo_traffic_read(data_path("mapping/instances/%s.graph", name), NULL, &file));
    if (ours->vertex_count != file->vertex_count || ours->total_weight != file->total_weight)
        stop_test("%s: the file holds another grid", name);
    hiertopo_graph_free(ours);
    hiertopo_graph_free(file);
}

static void stencils_reach_blocks_or_the_best_peer(void **state)
{
    (void)state;

    for (size_t i = 0; i < HT_COUNT(stencils); i++) {
        const char *name = stencils[i].name;
        int64_t blocks = peer_cost(name, BLOCKS);
        int64_t best = peer_cost(name, BEST);
        hiertopo_slots *slots;

        check_same_graph(name, &stencils[i].grid);
        assert_success(ht_slots_read(data_path("mapping/instances/%s.slots", name), &slots));
        struct ht_grid_choice fast = choose_order(&stencils[i].grid, slots, HIERTOPO_EFFORT_FAST);
        struct ht_grid_choice usual = choose_order(&stencils[i].grid, slots, 0);
        int64_t cost = usual.report.cost_after;
        hiertopo_slots_free(slots);

        print_message("%-30s %-9s J / best %.3f, with effort fast %.3f\n", name,
                      usual.report.mapper, (double)cost / (double)best,
                      (double)fast.report.cost_after / (double)best);
        if (blocks ? fast.report.cost_after > blocks || cost > blocks : cost * 100 > best * 102)
            fail_msg("%s: J is %lld", name, (long long)cost);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(stencils_reach_blocks_or_the_best_peer)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
