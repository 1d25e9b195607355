/* A mapper of one's own, used without MPI: it fills the slots in the order in which walks
 * along the heaviest edges meet the vertices. */
#include <hiertopo/map.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static int heaviest_unplaced_neighbor(const hiertopo_graph *graph, int vertex, const int mapping[])
{
    const int *neighbors;
    const int64_t *weights;
    int degree = hiertopo_graph_neighbors(graph, vertex, &neighbors, &weights);
    int best = -1;

    for (int i = 0; i < degree; i++)
        if (mapping[neighbors[i]] < 0 && (best < 0 || weights[i] > weights[best]))
            best = i;
    return best < 0 ? -1 : neighbors[best];
}

static int follow_heavy_edges(const hiertopo_graph *graph, const hiertopo_slots *slots,
                              const hiertopo_map_options *options, int mapping[], void *context)
{
    int count = hiertopo_slots_count(slots);
    int next_slot = 0;

    (void)options, (void)context;
    for (int v = 0; v < count; v++)
        mapping[v] = -1;
    for (int start = 0; start < count; start++)
        for (int v = start; v >= 0 && mapping[v] < 0;) {
            mapping[v] = next_slot++;
            v = heaviest_unplaced_neighbor(graph, v, mapping);
        }
    return HIERTOPO_SUCCESS;
}

static void check(int status)
{
    if (status != HIERTOPO_SUCCESS) {
        fprintf(stderr, "%s\n", hiertopo_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    /* Two hosts with two cores each; vertex 0 talks to 2, and 1 to 3. */
    const int64_t costs[] = {100, 1};
    const int ids[] = {0, 0, 0, 1, 1, 0, 1, 1};
    const int sources[] = {0, 1};
    const int destinations[] = {2, 3};
    hiertopo_graph *graph;
    hiertopo_slots *slots;

    check(hiertopo_graph_create(4, 2, sources, destinations, NULL, &graph));
    check(hiertopo_slots_create(4, 2, costs, ids, &slots));
    check(hiertopo_mapper_register("heavy", follow_heavy_edges, NULL));

    const hiertopo_map_options options = {.size = sizeof options, .mapper = "heavy"};
    hiertopo_map_report report = {.size = sizeof report};
    int mapping[4];

    check(hiertopo_map(graph, slots, &options, mapping, &report));
    printf("J: %" PRId64 " -> %" PRId64 "\n", report.cost_before, report.cost_after);

    hiertopo_graph_free(graph);
    hiertopo_slots_free(slots);
    return report.cost_after == 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
