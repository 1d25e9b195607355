/* The sums by level: of the arcs, and the true ones where a graph is a sample. None overflows: the
 * graph has the same total, and was checked. */
#include "base/alloc.h"
#include "map/cost.h"

#include <limits.h>

void ht_level_sums_measure(const hiertopo_graph *graph, const hiertopo_slots *slots,
                           const int mapping[], struct ht_level_sums *traffic)
{
    *traffic = (struct ht_level_sums){{0}};
    for (int v = 0; v < graph->vertex_count; v++) {
        const int slot = mapping ? mapping[v] : v;

        for (size_t arc = graph->first[v], end = graph->first[v + 1];
             arc < end && graph->neighbors[arc] < v; arc++) {
            int u = graph->neighbors[arc];
            traffic->at_level[ht_slots_lca(slots, slot, mapping ? mapping[u] : u)] +=
                graph->weights[arc];
        }
    }
}

struct counter {
    const hiertopo_slots *slots;
    struct ht_level_sums *sums;
    int *counts; /* room for one for each slot, all zero */
};

static int add_pair(void *context, int from, int to, struct ht_volume volume)
{
    const struct counter *counter = context;

    counter->sums->at_level[ht_slots_lca(counter->slots, from, to)] += volume.bytes;
    return HIERTOPO_SUCCESS;
}

static void add_all_pairs(void *context, const int members[], int size, struct ht_volume each)
{
    const struct counter *counter = context;
    int64_t pairs = (int64_t)size * (size - 1); /* that are still together */

    for (int level = 0; level < counter->slots->level_count; level++) {
        int64_t together = 0;

        for (int i = 0; i < size; i++)
            together +=
                2 * (int64_t)counter->counts[ht_slots_path(counter->slots, members[i])[level]]++;
        for (int i = 0; i < size; i++)
            counter->counts[ht_slots_path(counter->slots, members[i])[level]] = 0;
        counter->sums->at_level[level] += (pairs - together) * each.bytes;
        pairs = together;
    }
    counter->sums->at_level[counter->slots->level_count] += pairs * each.bytes;
}

int ht_level_sums_count(const hiertopo_graph *graph, const hiertopo_slots *slots,
                        const int mapping[], struct ht_level_sums *sums)
{
    struct counter counter = {slots, sums, NULL};

    if (!graph->is_sample) {
        ht_level_sums_measure(graph, slots, mapping, sums);
        return HIERTOPO_SUCCESS;
    }
    *sums = (struct ht_level_sums){0};
    HT_TRY(HT_ALLOC(counter.counts, slots->count));

    int status = ht_traffic_visit(
        graph->traffic, (struct ht_visitors){INT_MAX, mapping, &counter, add_pair, add_all_pairs});
    free(counter.counts);
    return status;
}
