#include "map/divide/cut.h"

#include "base/alloc.h"

#define MAX_PARTS 4

bool ht_is_worth_cutting(const hiertopo_graph *graph, const hiertopo_slots *slots)
{
    return slots->host_levels > 0 && graph->total_weight > 0 && !ht_slots_are_flat(slots);
}

struct ht_leaders ht_task_leaders(const struct ht_task *task)
{
    const hiertopo_slots *slots = task->slots;
    int most = ht_is_worth_cutting(&task->graph, slots) ? HT_MAX_LEADERS : 1;
    int slot_of[HT_MAX_LEADERS];
    struct ht_leaders leaders = {0};

    for (int slot = 0; slot < slots->count && leaders.count < most; slot++) {
        int i = 0;
        while (i < leaders.count && ht_slots_lca(slots, slot_of[i], slot) < slots->host_levels)
            i++;
        if (i == leaders.count) {
            slot_of[leaders.count] = slot;
            leaders.ranks[leaders.count++] = task->ranks[slot];
        }
    }
    return leaders;
}

/* Parts are runs of the outermost groups, so an edge between two parts costs the same wherever its
 * ends go later, and each part can be mapped alone. */
static int part_count_of(const hiertopo_slots *slots)
{
    for (int parts = MAX_PARTS; parts >= 2; parts--)
        if (slots->group_counts[0] % parts == 0)
            return parts;
    return MAX_PARTS;
}

static int part_of(const hiertopo_slots *slots, int part_count, int slot)
{
    return (int)((int64_t)ht_slots_path(slots, slot)[0] * part_count / slots->group_counts[0]);
}

int ht_cut_try(const struct ht_task *task, const hiertopo_map_options *options, int attempt,
               int mapping[], hiertopo_map_report *report)
{
    const int64_t cost = 1;
    const int part_count = part_count_of(task->slots);
    hiertopo_map_options seeded = *options;
    hiertopo_slots *coarse = NULL;
    HT_AUTO_FREE int *parts = NULL;

    HT_TRY(HT_ALLOC(parts, task->slots->count));
    for (int slot = 0; slot < task->slots->count; slot++)
        parts[slot] = part_of(task->slots, part_count, slot);
    seeded.seed = options->seed * HT_MAX_LEADERS + (uint64_t)attempt;

    HT_TRY(hiertopo_slots_create(task->slots->count, 1, &cost, parts, &coarse));
    int status = hiertopo_map(&task->graph, coarse, &seeded, mapping, report);
    hiertopo_slots_free(coarse);
    return status;
}

/* Vertices and slots, part by part. */
struct sorted {
    int starts[MAX_PARTS + 1];
    int *vertices;
    int *slots;
    int *new_vertices;
};

static void sort_by_part(const hiertopo_slots *slots, int part_count, const int mapping[],
                         struct sorted *sorted)
{
    int filled[MAX_PARTS] = {0};

    for (int slot = 0; slot < slots->count; slot++)
        sorted->starts[part_of(slots, part_count, slot) + 1]++;
    for (int part = 0; part < part_count; part++)
        sorted->starts[part + 1] += sorted->starts[part];
    for (int v = 0; v < slots->count; v++) {
        int part = part_of(slots, part_count, mapping[v]);
        sorted->new_vertices[v] = filled[part]++;
        sorted->vertices[sorted->starts[part] + sorted->new_vertices[v]] = v;
    }
    for (int slot = slots->count - 1; slot >= 0; slot--) {
        int part = part_of(slots, part_count, slot);
        sorted->slots[sorted->starts[part] + --filled[part]] = slot;
    }
}

int ht_cut_apply(const struct ht_task *task, const int mapping[],
                 int (*take)(const struct ht_task *part, void *context), void *context)
{
    const size_t count = (size_t)task->slots->count;
    const int part_count = part_count_of(task->slots);
    HT_AUTO_FREE int *lists = NULL;

    HT_TRY(HT_ALLOC(lists, 3 * count));
    struct sorted sorted = {{0}, lists, lists + count, lists + 2 * count};
    sort_by_part(task->slots, part_count, mapping, &sorted);
    for (int p = 0; p < part_count; p++) {
        const int start = sorted.starts[p];
        const struct ht_selection selection = {sorted.starts[p + 1] - start,
                                               sorted.vertices + start, sorted.slots + start,
                                               sorted.new_vertices};
        HT_AUTO(ht_task_free) struct ht_task part = {0};

        HT_TRY(ht_task_select(task, &selection, &part));
        HT_TRY(take(&part, context));
    }
    return HIERTOPO_SUCCESS;
}
