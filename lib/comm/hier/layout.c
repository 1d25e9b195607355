/* Reading a layout. */
#include "comm/hier/layout.h"

int ht_mark_index(const struct ht_mark marks[], int count, int position)
{
    int low = 0;

    for (int high = count; high - low > 1;) {
        int middle = low + (high - low) / 2;
        if (marks[middle].at <= position)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static struct ht_mark find(const struct ht_layout *layout, struct ht_marks among, int position)
{
    const struct ht_mark *marks = layout->marks + among.first;

    return marks[ht_mark_index(marks, among.count, position)];
}

static int apply(const struct ht_layout *layout, const struct ht_shuffle *shuffle, int position)
{
    if (shuffle->runs.count == 0)
        return position;

    struct ht_mark segment = find(layout, shuffle->segments, position);
    int periods = (position - segment.at) / segment.step;
    int in_first_period = position - periods * segment.step;
    struct ht_mark run = find(layout, shuffle->runs, in_first_period);

    return run.to + (in_first_period - run.at) + periods * run.step;
}

int ht_layout_vrank(const struct ht_layout *layout, int rank)
{
    for (int level = layout->level_count - 1; level >= 0; level--)
        rank = apply(layout, &layout->levels[level].inward, rank);
    return rank;
}

int ht_layout_rank(const struct ht_layout *layout, int vrank)
{
    for (int level = 0; level < layout->level_count; level++)
        vrank = apply(layout, &layout->levels[level].outward, vrank);
    return vrank;
}

/* For any level from 0 to level_count. */
static struct ht_marks groups_of(const struct ht_layout *layout, int level)
{
    return level < layout->level_count ? layout->levels[level].outward.segments
                                       : layout->levels[level - 1].inward.segments;
}

int ht_layout_group_count(const struct ht_layout *layout, int level)
{
    return level < 0 ? layout->size : groups_of(layout, level).count;
}

int ht_layout_group(const struct ht_layout *layout, int level, int vrank)
{
    if (level < 0)
        return vrank;

    struct ht_marks groups = groups_of(layout, level);
    return ht_mark_index(layout->marks + groups.first, groups.count, vrank);
}

struct ht_range ht_layout_members(const struct ht_layout *layout, int level, int group)
{
    if (level < 0)
        return (struct ht_range){group, 1};

    struct ht_marks groups = groups_of(layout, level);
    const struct ht_mark *start = layout->marks + groups.first + group;
    int end = group + 1 < groups.count ? start[1].at : layout->size;

    return (struct ht_range){start->at, end - start->at};
}

struct ht_range ht_layout_parts(const struct ht_layout *layout, int level, int group)
{
    struct ht_range members = ht_layout_members(layout, level, group);
    int first = ht_layout_group(layout, level - 1, members.first);
    int last = ht_layout_group(layout, level - 1, members.first + members.count - 1);

    return (struct ht_range){first, last - first + 1};
}

int ht_layout_part_index(const struct ht_layout *layout, int level, int vrank)
{
    struct ht_range parts = ht_layout_parts(layout, level, ht_layout_group(layout, level, vrank));

    return ht_layout_group(layout, level - 1, vrank) - parts.first;
}

int ht_layout_largest(const struct ht_layout *layout, int level)
{
    if (level < 0)
        return 1;
    return level < layout->level_count ? layout->levels[level].largest : layout->size;
}

bool ht_layout_is_even(const struct ht_layout *layout, int level)
{
    return (int64_t)ht_layout_largest(layout, level) * ht_layout_group_count(layout, level) ==
           layout->size;
}

bool ht_layout_is_flat(const struct ht_layout *layout)
{
    for (int level = 0; level < layout->level_count; level++) {
        int count = ht_layout_group_count(layout, level);
        if (count != 1 && count != layout->size)
            return false;
    }
    return true;
}

bool ht_layout_is_ordered(const struct ht_layout *layout)
{
    for (int level = 0; level < layout->level_count; level++)
        if (layout->levels[level].inward.runs.count > 0)
            return false;
    return true;
}
