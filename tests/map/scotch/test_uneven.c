/* The mapper `scotch` on a mesh over hosts of 128, 96 and 24 ranks. */
#include "support/support.h"

#include <hiertopo/traffic.h>

#include "map/slots_file.h"

#define INSTANCE "mapping/instances/mesh3d-600-mixed-rr"
#define RANKS 600

/* The column `best` of the instance's row in peers.tsv. */
#define BEST_OF_PEERS 590007

static void unlike_hosts_cost_little_more_than_the_best(void **state)
{
    const hiertopo_map_options options = {.size = sizeof options, .mapper = "scotch"};
    hiertopo_map_report report = {.size = sizeof report};
    hiertopo_graph *graph;
    hiertopo_slots *slots;
    int mapping[RANKS];
    (void)state;

    assert_success(hiertopo_traffic_read(data_path(INSTANCE ".graph"), NULL, &graph));
    assert_success(ht_slots_read(data_path(INSTANCE ".slots"), &slots));
    assert_int_equal(hiertopo_slots_count(slots), RANKS);
    assert_success(hiertopo_map(graph, slots, &options, mapping, &report));
    assert_in_range(report.cost_after, 1, BEST_OF_PEERS * 108 / 100);
    hiertopo_graph_free(graph);
    hiertopo_slots_free(slots);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unlike_hosts_cost_little_more_than_the_best),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
