/* The recorded traffic of LULESH on six described hosts. Runs on 64 ranks. */
#include "fixture.h"

#include <hiertopo/traffic.h>
#include <stdio.h>

#define INSTANCE "mapping/instances/app-lulesh-64"
#define RANKS 64
#define CORES_PER_PACKAGE 6

/* The column `best` of the instance's row in peers.tsv. */
#define BEST_OF_PEERS 21153515958
#define COST_AS_PLACED 29852720613

static void read_graph(struct graph *graph)
{
    hiertopo_graph *file;

    assert_success(hiertopo_traffic_read(data_path(INSTANCE ".graph"), NULL, &file));
    for (int v = 0; v < RANKS; v++) {
        const int *neighbors;
        const int64_t *weights;
        int degree = hiertopo_graph_neighbors(file, v, &neighbors, &weights);

        /* Each direction gets its half. */
        for (int i = 0; i < degree; i++)
            add_edge(graph, v, neighbors[i], (int)((weights[i] + (v < neighbors[i])) / 2));
    }
    hiertopo_graph_free(file);
}

static void each_mapper_comes_within_3_percent_of_the_best(void **state)
{
    static const struct {
        const char *key, *value;
    } cases[] = {
        {"hiertopo_mapper", "auto"},
        {"hiertopo_mapper", "greedy"},
#ifdef HT_HAVE_SCOTCH
        {"hiertopo_mapper", "scotch"},
#endif
        {"hiertopo_mode", "distributed"},
    };
    char hosts[RANKS + 1] = "", packages[RANKS + 1] = "", cores[RANKS + 1] = "";
    struct graph graph = {0};
    (void)state;

    for (int rank = 0; rank < RANKS; rank++) {
        hosts[rank] = (char)('A' + rank / (2 * CORES_PER_PACKAGE));
        packages[rank] = (char)('A' + rank / CORES_PER_PACKAGE);
        cores[rank] = (char)('0' + rank);
    }
    read_graph(&graph);
    describe_hosts("pack:2 core:6 pu:1", hosts);

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        struct outcome outcome = reorder_and_inspect(MPI_COMM_WORLD, &graph, i % FORM_COUNT,
                                                     cases[i].key, cases[i].value);
        /* The instance's costs are 100, 10 and 1. */
        int64_t cost = 90 * weight_between(&graph, &outcome, hosts) +
                       9 * weight_between(&graph, &outcome, packages) +
                       weight_between(&graph, &outcome, cores);

        printf("%s = %s: J / best = %.4f\n", cases[i].key, cases[i].value,
               (double)cost / BEST_OF_PEERS);
        assert_int_equal(outcome.report.cost_before, COST_AS_PLACED);
        assert_int_equal(outcome.report.cost_after, cost);
        assert_true(cost <= BEST_OF_PEERS / 100 * 103);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mapper_comes_within_3_percent_of_the_best),
    };

    return run_mpi_tests(tests);
}
