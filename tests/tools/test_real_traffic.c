/* Published matrices and Open MPI's own files, against the METIS graphs that were made of them. */
#include "map/graph.h"
#include "support/support.h"
#include "traffic/recording.h"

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
        struct ht_recording raw;
        struct ht_recording made;

        assert_success(ht_traffic_file_read(data_path("traffic/%s", cases[i].raw), HT_INPUT_AUTO,
                                            false, &raw));
        assert_success(
            ht_traffic_file_read(data_path("mapping/instances/app-%s.graph", cases[i].graph),
                                 HT_INPUT_AUTO, false, &made));

        int count = made.graph->vertex_count;
        assert_int_equal(raw.graph->vertex_count, count);
        assert_memory_equal(raw.graph->first, made.graph->first, (count + 1) * sizeof(size_t));
        for (size_t arc = 0; arc < made.graph->first[count]; arc++) {
            double expected = fmax(1, (double)raw.graph->weights[arc] / cases[i].divisor);

            if (raw.graph->neighbors[arc] != made.graph->neighbors[arc] ||
                fabs((double)made.graph->weights[arc] - expected) > 0.5)
                stop_test("%s: arc %zu differs", cases[i].raw, arc);
        }
        hiertopo_graph_free(raw.graph);
        hiertopo_graph_free(made.graph);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(raw_files_agree_with_their_graphs)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
