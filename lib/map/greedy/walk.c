/* The walk down the tree of slots. The vertices of a group are divided among its subgroups. An edge
 * that is cut there costs the same wherever its ends go further down, so each subgroup is then a
 * problem of its own. The less a level adds to the cost of an edge, the less work it gets.
 *
 * So a cut is never made heavier for the sake of inner levels. Swaps across levels have only about
 * 0.1% left to gain. */
#include "map/greedy/partition.h"

#include <math.h>

/* A level whose cost step is this much of the highest above it still gets all the work. */
#define FULL_COST_STEP 0.5

struct walk {
    const hiertopo_slots *slots;
    bool ordered;
    int *mapping;
};

/* A run of positions in slots->order, and the vertices that go there. */
struct group {
    const struct walk *walk;
    const struct ht_subgraph *graph;
    double highest_step;   /* of this group and those above it */
    struct ht_parts parts; /* the subgroups, whose bounds are positions */
    struct ht_members grouping;
    int last_part; /* trades subgroups with the last one */
};

static int lca_at(const hiertopo_slots *slots, int a, int b)
{
    return ht_slots_lca(slots, slots->order[a], slots->order[b]);
}

/* Fills in the bounds of the subgroups, and returns their cost step: how much more an edge costs
 * between them than at the next level. */
static double find_subgroups(const hiertopo_slots *slots, int begin, int end, int bounds[],
                             struct ht_parts *parts)
{
    int level = lca_at(slots, begin, end - 1);
    int next = slots->level_count;

    *parts = (struct ht_parts){1, bounds};
    bounds[0] = begin;
    for (int i = begin + 1; i < end; i++) {
        int lca = lca_at(slots, i - 1, i);
        if (lca == level)
            bounds[parts->count++] = i;
        else if (lca < next)
            next = lca;
    }
    bounds[parts->count] = end;
    return (double)(slots->costs[level] - (next < slots->level_count ? slots->costs[next] : 0));
}

/* Keeps the partition that the order of the vertices gives, unless a new one is lighter. */
static int divide_or_keep(struct ht_worker *worker, const struct group *group, int part[])
{
    const int *bounds = group->parts.bounds;
    int *fresh;

    for (int p = 0; p < group->parts.count; p++)
        for (int i = bounds[p]; i < bounds[p + 1]; i++)
            part[i - bounds[0]] = p;

    const int64_t cut = ht_subgraph_cut(group->graph, part);
    if (cut == 0)
        return HIERTOPO_SUCCESS;
    HT_TRY(HT_TAKE(&worker->arena, fresh, group->graph->count));
    HT_TRY(ht_divide(worker, group->graph, group->parts, fresh));
    if (ht_subgraph_cut(group->graph, fresh) < cut)
        memcpy(part, fresh, (size_t)group->graph->count * sizeof *part);
    return HIERTOPO_SUCCESS;
}

static int divide_group(struct ht_worker *worker, const struct group *group, double step,
                        int part[])
{
    const struct ht_worker before = *worker;
    double share = step > 0 ? fmin(1, step / group->highest_step / FULL_COST_STEP) : 0;

    worker->budget = ht_budget_share(worker->budget, share);
    HT_TRY(group->walk->ordered ? divide_or_keep(worker, group, part)
                                : ht_divide(worker, group->graph, group->parts, part));
    worker->arena = before.arena;
    HT_TRY(ht_regroup(worker, group->graph, group->parts, part));
    HT_TRY(ht_prefer_filling(worker, group->graph, group->parts, part));
    worker->budget = before.budget;
    return HIERTOPO_SUCCESS;
}

static int map_group(struct ht_worker *worker, struct group group, int begin);

/* Maps the vertices of a part to a subgroup of its size. */
static int map_part(struct ht_worker *worker, const struct group *outer, int part, int subgroup)
{
    const struct walk *walk = outer->walk;
    const int *members = outer->grouping.members + outer->grouping.start[part];
    int begin = outer->parts.bounds[subgroup];
    int end = outer->parts.bounds[subgroup + 1];
    struct ht_subgraph piece;
    struct group group = {.walk = walk, .graph = &piece, .highest_step = outer->highest_step};

    if (ht_slots_are_flat_between(walk->slots, begin, end)) {
        for (int i = begin; i < end; i++)
            walk->mapping[outer->graph->name[members[i - begin]]] = walk->slots->order[i];
        return HIERTOPO_SUCCESS;
    }
    HT_TRY(ht_subgraph_extract(&worker->arena, outer->graph, &outer->grouping, part, &piece));
    return map_group(worker, group, begin);
}

static int map_subgroup(struct ht_worker *worker, const void *context, int index)
{
    const struct group *group = context;
    int last = group->parts.count - 1;
    int part = index == last ? group->last_part : index == group->last_part ? last : index;

    return map_part(worker, group, part, index);
}

/* Sets *cost to twice the J within a part, once it is mapped to a subgroup. */
static int try_part(struct ht_worker *worker, const struct group *group, int part, int subgroup,
                    double *cost)
{
    const struct ht_arena before = worker->arena;
    const struct walk *walk = group->walk;
    struct ht_subgraph piece;

    if (map_part(worker, group, part, subgroup) ||
        ht_subgraph_extract(&worker->arena, group->graph, &group->grouping, part, &piece))
        return HIERTOPO_ERR_NOMEM;
    *cost = 0;
    for (int v = 0; v < piece.count; v++)
        HT_EACH_ARC (arc, &piece, v)
            *cost += (double)piece.weights[arc] *
                     (double)ht_slots_distance(walk->slots, walk->mapping[piece.name[v]],
                                               walk->mapping[piece.name[piece.neighbors[arc]]]);
    worker->arena = before;
    return HIERTOPO_SUCCESS;
}

static bool differ_in_shape_only(const hiertopo_slots *slots, struct ht_parts parts, int p, int q)
{
    if (ht_part_size(parts, p) != ht_part_size(parts, q))
        return false;
    for (int a = parts.bounds[p] + 1, b = parts.bounds[q] + 1; a < parts.bounds[p + 1]; a++, b++)
        if (lca_at(slots, a - 1, a) != lca_at(slots, b - 1, b))
            return true;
    return false;
}

/* The last subgroup is often partly filled, and may then have the size of others but not their
 * shape. This finds the part that suits it best. */
static int choose_last_part(struct ht_worker *worker, struct group *group)
{
    int last = group->parts.count - 1;
    double best_gain = 0;

    for (int p = 0; p < last; p++) {
        double kept[2], traded[2];
        if (!differ_in_shape_only(group->walk->slots, group->parts, p, last))
            continue;
        if (try_part(worker, group, p, p, &kept[0]) ||
            try_part(worker, group, last, last, &kept[1]) ||
            try_part(worker, group, p, last, &traded[0]) ||
            try_part(worker, group, last, p, &traded[1]))
            return HIERTOPO_ERR_NOMEM;

        double gain = kept[0] + kept[1] - traded[0] - traded[1];
        if (gain > best_gain) {
            best_gain = gain;
            group->last_part = p;
        }
    }
    return HIERTOPO_SUCCESS;
}

static int map_group(struct ht_worker *worker, struct group group, int begin)
{
    int count = group.graph->count;
    int *bounds, *part;

    if (HT_TAKE(&worker->arena, bounds, (size_t)count + 1) || HT_TAKE(&worker->arena, part, count))
        return HIERTOPO_ERR_NOMEM;

    double step = find_subgroups(group.walk->slots, begin, begin + count, bounds, &group.parts);
    group.highest_step = fmax(group.highest_step, step);
    if (divide_group(worker, &group, step, part) ||
        ht_group_by_part(&worker->arena, count, part, group.parts.count, &group.grouping))
        return HIERTOPO_ERR_NOMEM;
    group.last_part = group.parts.count - 1;
    if (worker->budget.minds_shapes) {
        /* Trials within trials would multiply the work with each level. */
        worker->budget.minds_shapes = false;
        HT_TRY(choose_last_part(worker, &group));
        worker->budget.minds_shapes = true;
    }
    return ht_worker_run(worker, map_subgroup, &group, group.parts.count,
                         ht_element_count(group.graph));
}

int ht_walk(struct ht_worker *worker, const struct ht_subgraph *graph, const hiertopo_slots *slots,
            bool ordered, int mapping[])
{
    const struct ht_arena before = worker->arena;
    const struct walk walk = {slots, ordered, mapping};

    HT_TRY(map_group(worker, (struct group){.walk = &walk, .graph = graph}, 0));
    worker->arena = before;
    return HIERTOPO_SUCCESS;
}
