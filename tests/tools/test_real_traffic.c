/* Published matrices and Open MPI's own files, against the METIS graphs that were made of them. */
#include "map/graph.h"
#include "support/support.h"

#include <hiertopo/traffic.h>
#include <math.h>

static void raw_files_agree_with_their_graphs(void **state)
{
    static const struct {
        const char *raw, *graph;
        double divisor;
    } cases[] = {
        {"amg-64.csv", "amg-64", 8},
        {"lulesh-64.csv", "lulesh-64", 32},
        {"cg-64.csv", "nas-cg-64", 128},
        {"btmz-64.csv", "nas-btmz-64", 8},
        {"netloc-app-64.mat", "netloc-app-64", 8},
        {"monitoring/lammps-peptide-32", "lammps-peptide-32", 1},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        hiertopo_graph *raw;
        hiertopo_graph *made;

        assert_success(hiertopo_traffic_read(data_path("traffic/%s", cases[i].raw), NULL, &raw));
        assert_success(hiertopo_traffic_read(
            data_path("mapping/instances/app-%s.graph", cases[i].graph), NULL, &made));

        int count = made->vertex_count;
        assert_int_equal(raw->vertex_count, count);
        assert_memory_equal(raw->first, made->first, (count + 1) * sizeof(size_t));
        for (size_t arc = 0; arc < made->first[count]; arc++) {
            double expected = fmax(1, (double)raw->weights[arc] / cases[i].divisor);

            if (raw->neighbors[arc] != made->neighbors[arc] ||
                fabs((double)made->weights[arc] - expected) > 0.5)
                stop_test("%s: arc %zu differs", cases[i].raw, arc);
        }
        hiertopo_graph_free(raw);
        hiertopo_graph_free(made);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(raw_files_agree_with_their_graphs)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
