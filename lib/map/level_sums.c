/* The true sums by level, also where a graph is a sample. None overflows: the graph has the same
 * total, and was checked. */
#include "base/alloc.h"
#include "map/cost.h"

struct counter {
    const hiertopo_slots *slots;
    const int *mapping;
    struct ht_level_sums *sums;
    int *counts; /* room for one for each slot, all zero */
};

static int slot_of(const struct counter *counter, int rank)
{
    return counter->mapping ? counter->mapping[rank] : rank;
}

static int add_pair(void *context, int source, int destination, struct ht_volume volume)
{
    const struct counter *counter = context;
    int level =
        ht_slots_parting(counter->slots, slot_of(counter, source), slot_of(counter, destination));

    counter->sums->at_level[level] += volume.bytes;
    return HIERTOPO_SUCCESS;
}

/* The ordered pairs of members that are together at a level. */
static int64_t pairs_within(const struct counter *counter, const struct ht_rank_group *group,
                            int level)
{
    int64_t pairs = 0;

    for (int i = 0; i < group->size; i++)
        pairs += counter->counts[ht_slots_path(counter->slots,
                                               slot_of(counter, group->members[i]))[level]]++;
    for (int i = 0; i < group->size; i++)
        counter->counts[ht_slots_path(counter->slots, slot_of(counter, group->members[i]))[level]] =
            0;
    return 2 * pairs;
}

static void add_all_pairs(const struct counter *counter, const struct ht_rank_group *group)
{
    const int64_t bytes = ht_all_pairs_volume(group).bytes;
    int64_t pairs = (int64_t)group->size * (group->size - 1);

    for (int level = 0; bytes > 0 && level <= counter->slots->level_count; level++) {
        int64_t together =
            level < counter->slots->level_count ? pairs_within(counter, group, level) : 0;

        counter->sums->at_level[level] += (pairs - together) * bytes;
        pairs = together;
    }
}

int ht_level_sums_count(const hiertopo_graph *graph, const hiertopo_slots *slots,
                        const int mapping[], struct ht_level_sums *sums)
{
    struct counter counter = {slots, mapping, sums, NULL};

    if (!graph->is_sample) {
        ht_level_sums_measure(graph, slots, mapping, sums);
        return HIERTOPO_SUCCESS;
    }
    *sums = (struct ht_level_sums){0};
    HT_TRY(HT_ALLOC(counter.counts, slots->count));
    for (size_t g = 0; g < graph->traffic->run.group_count; g++)
        add_all_pairs(&counter, &graph->traffic->run.groups[g]);
    free(counter.counts);
    return ht_traffic_visit_sparse(graph->traffic, add_pair, &counter);
}
