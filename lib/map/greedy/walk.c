/* The walk down the tree of slots. The vertices of a group are divided among its subgroups. An edge
 * that is cut there costs the same wherever its ends go further down, so each subgroup is then a
 * problem of its own. */
#include "map/greedy/walk.h"

#include "base/status.h"
#include "map/greedy/divide.h"

struct group {
    const hiertopo_slots *slots;
    int *mapping;
    const struct ht_subgraph *graph;
    struct ht_parts parts; /* bounds are positions in slots->order */
    struct ht_grouping grouping;
};

static int parting_at(const hiertopo_slots *slots, int a, int b)
{
    return ht_slots_parting(slots, slots->order[a], slots->order[b]);
}

/* Whether all orders cost the same on these positions. */
static bool is_flat(const hiertopo_slots *slots, int begin, int end)
{
    const int *order = slots->order;

    for (int i = begin + 2; i < end; i++)
        if (ht_slots_distance(slots, order[i - 1], order[i]) !=
            ht_slots_distance(slots, order[begin], order[begin + 1]))
            return false;
    return true;
}

static struct ht_parts find_subgroups(const hiertopo_slots *slots, int begin, int end, int bounds[])
{
    int level = parting_at(slots, begin, end - 1);
    int count = 0;

    for (int i = begin; i < end; i++)
        if (i == begin || parting_at(slots, i - 1, i) == level)
            bounds[count++] = i;
    bounds[count] = end;
    return (struct ht_parts){count, bounds};
}

static int map_group(struct ht_worker *worker, struct group group, int begin);

static int map_subgroup(struct ht_worker *worker, const void *context, int index)
{
    const struct group *outer = context;
    const int *members = outer->grouping.members + outer->grouping.start[index];
    int begin = outer->parts.bounds[index];
    int end = outer->parts.bounds[index + 1];
    struct ht_subgraph piece;

    if (is_flat(outer->slots, begin, end)) {
        for (int i = begin; i < end; i++)
            outer->mapping[outer->graph->name[members[i - begin]]] = outer->slots->order[i];
        return HIERTOPO_SUCCESS;
    }
    if (ht_subgraph_extract(&worker->arena, outer->graph, &outer->grouping, index, &piece))
        return HIERTOPO_ERR_NOMEM;
    return map_group(
        worker, (struct group){.slots = outer->slots, .mapping = outer->mapping, .graph = &piece},
        begin);
}

static int map_group(struct ht_worker *worker, struct group group, int begin)
{
    int count = group.graph->count;
    int *bounds, *part;

    if (!HT_TAKE(&worker->arena, bounds, (size_t)count + 1) ||
        !HT_TAKE(&worker->arena, part, count))
        return HIERTOPO_ERR_NOMEM;
    group.parts = find_subgroups(group.slots, begin, begin + count, bounds);

    const struct ht_arena before = worker->arena;
    int status = ht_divide(worker, group.graph, group.parts, part);
    worker->arena = before;
    if (status != HIERTOPO_SUCCESS ||
        ht_group_by_part(&worker->arena, count, part, group.parts.count, &group.grouping))
        return HIERTOPO_ERR_NOMEM;
    return ht_worker_run(worker, map_subgroup, &group, group.parts.count,
                         ht_element_count(group.graph));
}

int ht_walk(struct ht_worker *worker, const struct ht_subgraph *graph, const hiertopo_slots *slots,
            int mapping[])
{
    return map_group(worker, (struct group){.slots = slots, .mapping = mapping, .graph = graph}, 0);
}
