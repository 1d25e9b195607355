/* Balancing hands a vertex from part to part along the cheapest path from one that has too many to
 * one that has too few. */
#include "map/greedy/division.h"

#include "base/status.h"

#include <math.h>
#include <stdbool.h>

int ht_division_take(struct ht_arena *arena, const struct ht_subgraph *graph, int part_count,
                     const int part[], struct ht_division *division)
{
    size_t count = (size_t)graph->count;

    *division = (struct ht_division){.graph = graph, .part_count = part_count};
    if (!HT_TAKE(arena, division->part, count) ||
        !HT_TAKE(arena, division->pulls, count * (size_t)part_count))
        return HIERTOPO_ERR_NOMEM;
    memcpy(division->part, part, count * sizeof *part);
    memset(division->pulls, 0, count * (size_t)part_count * sizeof *division->pulls);
    for (int v = 0; v < graph->count; v++) {
        int64_t *pulls = ht_pulls(division, v);
        HT_EACH_ARC (arc, graph, v)
            pulls[part[arc->to]] += arc->weight;
        division->cut += graph->strength[v] - pulls[part[v]];
    }
    division->cut /= 2;
    return HIERTOPO_SUCCESS;
}

/* How a search reaches a part: `vertex` comes in from the part before. */
struct step {
    double cost;
    int vertex;
    bool settled;
};

static void offer(struct step *step, double cost, int v)
{
    if (cost < step->cost && !step->settled)
        *step = (struct step){cost, v, false};
}

/* Each member may go to the parts of its neighbors, and the most loosely held one to any. */
static void offer_members(const struct ht_division *division, const struct ht_grouping *grouping,
                          int from, struct step steps[])
{
    const struct step reached = steps[from];
    struct step loosest = {INFINITY, -1, false};

    for (int i = grouping->start[from]; i < grouping->start[from + 1]; i++) {
        int v = grouping->members[i];
        const int64_t *pulls = ht_pulls(division, v);
        int64_t hold = pulls[from];

        HT_EACH_ARC (arc, division->graph, v)
            hold += arc->to == reached.vertex ? arc->weight : 0;
        offer(&loosest, reached.cost + (double)hold, v);
        if (pulls[from] == division->graph->strength[v])
            continue;
        HT_EACH_ARC (arc, division->graph, v) {
            int to = division->part[arc->to];
            offer(&steps[to], reached.cost + (double)(hold - pulls[to]), v);
        }
    }
    for (int to = 0; to < division->part_count; to++)
        offer(&steps[to], loosest.cost, loosest.vertex);
}

/* Dijkstra's search. A step may gain, so the path is not always the very cheapest. */
static void pass_one_on(struct ht_division *division, const struct ht_grouping *grouping)
{
    struct step steps[HT_MAX_PARTS] = {{0}};
    int at;

    for (int p = 0; p < division->part_count; p++)
        steps[p] = (struct step){division->excess[p] > 0 ? 0 : INFINITY, -1, false};
    for (;;) {
        at = -1;
        for (int p = 0; p < division->part_count; p++)
            if (!steps[p].settled && (at < 0 || steps[p].cost < steps[at].cost))
                at = p;
        if (division->excess[at] < 0)
            break;
        steps[at].settled = true;
        offer_members(division, grouping, at, steps);
    }
    while (steps[at].vertex >= 0) {
        int from = division->part[steps[at].vertex];
        ht_division_move(division, steps[at].vertex, at);
        at = from;
    }
}

int ht_division_balance(struct ht_arena *arena, struct ht_division *division)
{
    const struct ht_arena before = *arena;
    struct ht_grouping grouping;

    while (division->unrest > 0) {
        if (ht_group_by_part(arena, division->graph->count, division->part, division->part_count,
                             &grouping))
            return HIERTOPO_ERR_NOMEM;
        pass_one_on(division, &grouping);
        *arena = before;
    }
    return HIERTOPO_SUCCESS;
}
