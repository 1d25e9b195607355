#include "map/slots.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <string.h>

static int compare_slots(const void *left, const void *right, void *context)
{
    const hiertopo_slots *slots = context;
    int a = *(const int *)left;
    int b = *(const int *)right;
    int level = ht_slots_lca(slots, a, b);

    if (level < slots->level_count) {
        a = ht_slots_path(slots, a)[level];
        b = ht_slots_path(slots, b)[level];
    }
    return (a > b) - (a < b);
}

/* Replaces the caller's ids, which `groups` holds on entry, by the numbers of the groups. */
static void number_groups(hiertopo_slots *slots)
{
    int previous[HT_MAX_LEVELS] = {0};

    for (int i = 0; i < slots->count; i++) {
        int *path = slots->groups + (size_t)slots->order[i] * (size_t)slots->level_count;
        bool differs = i == 0;

        for (int level = 0; level < slots->level_count; level++) {
            differs = differs || path[level] != previous[level];
            previous[level] = path[level];
            slots->group_counts[level] += differs;
            path[level] = slots->group_counts[level] - 1;
        }
    }
}

static int check_shape(int slot_count, int level_count, const int64_t costs[], const int ids[])
{
    if (slot_count < 1)
        return ht_fail(HIERTOPO_ERR_ARG, "there must be a slot, not %d", slot_count);
    if (level_count < 0 || level_count > HT_MAX_LEVELS)
        return ht_fail(HIERTOPO_ERR_ARG, "slots have 0 to %d levels, not %d", HT_MAX_LEVELS,
                       level_count);
    if (level_count > 0 && (!costs || !ids))
        return ht_fail(HIERTOPO_ERR_ARG, "costs or ids is NULL");
    for (int level = 0; level < level_count; level++)
        if (costs[level] < 0)
            return ht_fail(HIERTOPO_ERR_ARG, "level %d has the negative cost %" PRId64, level,
                           costs[level]);
    return HIERTOPO_SUCCESS;
}

int hiertopo_slots_create(int slot_count, int level_count, const int64_t costs[], const int ids[],
                          hiertopo_slots **slots)
{
    hiertopo_slots *made;

    if (!slots)
        return ht_fail(HIERTOPO_ERR_ARG, "slots is NULL");
    *slots = NULL;
    HT_TRY(check_shape(slot_count, level_count, costs, ids));
    HT_TRY(HT_ALLOC(made, 1));

    made->count = slot_count;
    made->level_count = level_count;
    made->groups = ht_copy(ids, (size_t)slot_count * (size_t)level_count, sizeof *ids);
    if (!made->groups || HT_ALLOC(made->order, slot_count)) {
        hiertopo_slots_free(made);
        return HIERTOPO_ERR_NOMEM;
    }
    for (int level = 0; level < level_count; level++)
        made->costs[level] = costs[level];
    for (int slot = 0; slot < slot_count; slot++)
        made->order[slot] = slot;
    qsort_r(made->order, (size_t)slot_count, sizeof *made->order, compare_slots, made);
    number_groups(made);
    HT_ASSERT(ht_slots_are_valid(made));
    *slots = made;
    return HIERTOPO_SUCCESS;
}

void hiertopo_slots_free(hiertopo_slots *slots)
{
    if (!slots)
        return;
    ht_links_free(slots->links);
    free(slots->order);
    free(slots->groups);
    free(slots);
}

int hiertopo_slots_count(const hiertopo_slots *slots)
{
    return slots ? slots->count : 0;
}

int hiertopo_slots_level_count(const hiertopo_slots *slots)
{
    return slots ? slots->level_count : 0;
}

static bool has_level(const hiertopo_slots *slots, int level)
{
    return slots && level >= 0 && level < slots->level_count;
}

int64_t hiertopo_slots_cost(const hiertopo_slots *slots, int level)
{
    return has_level(slots, level) ? slots->costs[level] : HIERTOPO_NONE;
}

int hiertopo_slots_group(const hiertopo_slots *slots, int level, int slot)
{
    if (!has_level(slots, level) || slot < 0 || slot >= slots->count)
        return HIERTOPO_NONE;
    return ht_slots_path(slots, slot)[level];
}

bool ht_slots_are_valid(const hiertopo_slots *slots)
{
    int groups[HT_MAX_LEVELS] = {0};

    for (int i = 0; i < slots->count; i++) {
        const int lca = i ? ht_slots_lca(slots, slots->order[i - 1], slots->order[i]) : 0;

        for (int level = 0; level < slots->level_count; level++) {
            groups[level] += level >= lca;
            if (ht_slots_path(slots, slots->order[i])[level] != groups[level] - 1)
                return false;
        }
    }
    return slots->host_levels <= slots->level_count &&
           memcmp(groups, slots->group_counts, (size_t)slots->level_count * sizeof *groups) == 0;
}

int ht_vertices_in_order(const hiertopo_slots *slots, const int mapping[], int **vertices)
{
    HT_AUTO_FREE int *occupants = NULL;

    HT_TRY(HT_ALLOC(occupants, slots->count));
    for (int v = 0; v < slots->count; v++)
        occupants[mapping[v]] = v;

    HT_TRY(HT_ALLOC(*vertices, slots->count));
    for (int i = 0; i < slots->count; i++)
        (*vertices)[i] = occupants[slots->order[i]];
    return HIERTOPO_SUCCESS;
}

bool ht_slots_are_flat_between(const hiertopo_slots *slots, int first, int end)
{
    /* Any distance that occurs at all occurs between two neighbours in the order. */
    for (int i = first + 2; i < end; i++)
        if (ht_slots_distance(slots, slots->order[i - 1], slots->order[i]) !=
            ht_slots_distance(slots, slots->order[first], slots->order[first + 1]))
            return false;
    return true;
}

int ht_slots_group_end(const hiertopo_slots *slots, int level, int position)
{
    int end = position + 1;

    while (end < slots->count &&
           ht_slots_lca(slots, slots->order[position], slots->order[end]) > level)
        end++;
    return end;
}

int ht_slots_select(const hiertopo_slots *slots, int count, const int list[], int level_count,
                    hiertopo_slots **part)
{
    const size_t width = (size_t)level_count;
    HT_AUTO_FREE int *ids = NULL;

    HT_TRY(HT_ALLOC(ids, (size_t)count * width));
    for (int i = 0; i < count; i++)
        memcpy(ids + (size_t)i * width, ht_slots_path(slots, list[i]), width * sizeof *ids);

    return hiertopo_slots_create(count, level_count, slots->costs, ids, part);
}

void ht_slots_collapse(hiertopo_slots *slots)
{
    const hiertopo_slots old = *slots;
    int kept[HT_MAX_LEVELS];
    int count = 0;

    slots->host_levels = 0;
    for (int level = 0; level < old.level_count; level++) {
        if (old.group_counts[level] == (level ? old.group_counts[level - 1] : 1))
            continue;
        slots->costs[count] = old.costs[level];
        slots->names[count] = old.names[level];
        slots->group_counts[count] = old.group_counts[level];
        slots->host_levels += level < old.host_levels;
        kept[count++] = level;
    }
    slots->level_count = count;

    int *next = slots->groups;
    for (int slot = 0; slot < old.count; slot++)
        for (int level = 0; level < count; level++)
            *next++ = ht_slots_path(&old, slot)[kept[level]];
    HT_ASSERT(ht_slots_are_valid(slots));
}
