/* Packing a graph's components into groups of slots, whole. Bisection cannot see which sizes add up
 * further down. They are packed only if they fill every group exactly, and the search takes linear
 * time, so it can miss a packing. */
#include "map/greedy/packing.h"

/* In breadth-first order, only the first of a component has no neighbor before it. */
static bool starts_component(const struct ht_subgraph *graph, int v)
{
    HT_EACH_ARC (arc, graph, v)
        if (graph->neighbors[arc] < v)
            return false;
    return true;
}

/* The components are runs of vertices. */
static int pack_level(struct ht_worker *worker, const struct ht_subgraph *graph,
                      struct ht_parts components, const hiertopo_slots *slots, int level,
                      int mapping[], bool *packed)
{
    const int count = slots->group_counts[level];
    int *bounds, *group_of;

    if (HT_TAKE(&worker->arena, bounds, (size_t)count + 1) ||
        HT_TAKE(&worker->arena, group_of, components.count))
        return HIERTOPO_ERR_NOMEM;
    bounds[0] = 0;
    for (int i = 0; i < slots->count; i++)
        bounds[ht_slots_path(slots, slots->order[i])[level] + 1] = i + 1;
    HT_TRY(ht_pack(worker, components, (struct ht_parts){count, bounds}, group_of, packed));
    for (int c = 0; *packed && c < components.count; c++)
        for (int v = components.bounds[c]; v < components.bounds[c + 1]; v++)
            mapping[graph->name[v]] = slots->order[bounds[group_of[c]]++];
    return HIERTOPO_SUCCESS;
}

int ht_pack_islands(struct ht_worker *worker, const struct ht_subgraph *graph,
                    const hiertopo_slots *slots, int mapping[], bool *packed)
{
    const struct ht_arena before = worker->arena;
    int *bounds, count = 0;

    *packed = false;
    HT_TRY(HT_TAKE(&worker->arena, bounds, (size_t)graph->count + 1));
    for (int v = 0; v < graph->count; v++)
        if (starts_component(graph, v))
            bounds[count++] = v;
    bounds[count] = graph->count;

    const struct ht_parts components = {count, bounds};
    const struct ht_arena with_components = worker->arena;
    const int largest = ht_largest_part(components);

    /* Each group needs a component, and the largest component needs room. */
    for (int level = slots->level_count - 1; level >= 0 && !*packed; level--) {
        int groups = slots->group_counts[level];
        if (groups > 1 && groups <= count && largest - 1 <= slots->count - groups)
            HT_TRY(pack_level(worker, graph, components, slots, level, mapping, packed));
        worker->arena = with_components;
    }
    worker->arena = before;
    return HIERTOPO_SUCCESS;
}
