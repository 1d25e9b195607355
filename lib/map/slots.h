#ifndef HT_MAP_SLOTS_H
#define HT_MAP_SLOTS_H

#include "model/links/links.h"

#define HT_MAX_LEVELS 64

/* Level 0 is the outermost. The slots of any group form one run of `order`, and groups are
 * numbered along it. Several slots may share their innermost group: their distance is 0. */
struct hiertopo_slots {
    int count;
    int level_count;
    int64_t costs[HT_MAX_LEVELS];
    int group_counts[HT_MAX_LEVELS];
    int *order;  /* all slots: by ids, outermost first, and then by number */
    int *groups; /* [slot * level_count + level] */

    /* Set where the slots come from a machine; else NULL and 0. */
    const char *names[HT_MAX_LEVELS]; /* static strings */
    int host_levels;                  /* so many outermost levels separate hosts */
    struct ht_links *links;
};

static inline const int *ht_slots_path(const hiertopo_slots *slots, int slot)
{
    return slots->groups + (size_t)slot * (size_t)slots->level_count;
}

/* The depth of two slots' lowest common ancestor: the first level at which they differ, if any. */
static inline int ht_slots_lca(const hiertopo_slots *slots, int a, int b)
{
    const int *path_a = ht_slots_path(slots, a);
    const int *path_b = ht_slots_path(slots, b);
    int level = 0;

    while (level < slots->level_count && path_a[level] == path_b[level])
        level++;
    return level;
}

static inline int64_t ht_slots_distance(const hiertopo_slots *slots, int a, int b)
{
    int level = ht_slots_lca(slots, a, b);

    return level < slots->level_count ? slots->costs[level] : 0;
}

/* Makes a list of the vertex at each position of slots->order. */
int ht_vertices_in_order(const hiertopo_slots *slots, const int mapping[], int **vertices);

/* Whether groups are nested and numbered as described above; for HT_ASSERT(). */
bool ht_slots_are_valid(const hiertopo_slots *slots);

/* Whether the slots at these positions of `order` are all equally far from each other, so that no
 * order beats another. */
bool ht_slots_are_flat_between(const hiertopo_slots *slots, int first, int end);

static inline bool ht_slots_are_flat(const hiertopo_slots *slots)
{
    return ht_slots_are_flat_between(slots, 0, slots->count);
}

/* The position of `order` after the group that holds this one; at level_count, the next. */
int ht_slots_group_end(const hiertopo_slots *slots, int level, int position);

/* Slot i of the part is list[i] of these, with only their first `level_count` levels. */
int ht_slots_select(const hiertopo_slots *slots, int count, const int list[], int level_count,
                    hiertopo_slots **part);

/* Drops the levels that split no group. Distances stay as they are. */
void ht_slots_collapse(hiertopo_slots *slots);

#endif
