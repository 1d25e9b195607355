/* From the colors of all ranks to a grouping. */
#include "base/alloc.h"
#include "base/integers.h"
#include "tree/grouping.h"

#include <string.h>

struct builder {
    int size;
    int *order;    /* the ranks, listed by the levels done so far */
    int *group_at; /* for each position of `order`, its group at the level in hand */
    int *work;     /* 2 * size */
    struct ht_mark *marks;
    size_t capacity;
    int mark_count;
};

/* Adds zeroed marks to `list`, which must be the last one. Earlier marks may move. */
static int extend(struct builder *b, struct ht_marks *list, int count)
{
    if (count > INT_MAX - b->mark_count)
        return ht_fail(HIERTOPO_ERR_LIMIT, "a hierarchy of %d ranks is too irregular", b->size);

    HT_TRY(HT_RESERVE(b->marks, b->capacity, b->mark_count + count));
    memset(b->marks + b->mark_count, 0, (size_t)count * sizeof *b->marks);
    if (list->count == 0)
        list->first = b->mark_count;
    list->count += count;
    b->mark_count += count;
    return HIERTOPO_SUCCESS;
}

static int end_of(const struct builder *b, struct ht_marks segments, int index)
{
    return index + 1 < segments.count ? b->marks[segments.first + index + 1].at : b->size;
}

/* Gives a rank without a color one that it shares with those of its inner group that have none. */
static void fill_in_colors(const struct builder *b, const int inner[], int colors[])
{
    size_t size = (size_t)b->size;
    int *lowest = b->work;

    memset(lowest, -1, 2 * size * sizeof *lowest);
    for (int rank = 0; rank < b->size; rank++) {
        size_t kept = size + (size_t)(inner ? inner[rank] : rank);
        size_t key = colors[rank] >= 0 ? (size_t)colors[rank] : kept;

        if (lowest[key] < 0)
            lowest[key] = rank;
        colors[rank] = lowest[key];
    }
}

/* Fills in group_at, and yields the number of groups. Each outer group starts afresh, which cuts
 * what straddles. */
static int number_groups(const struct builder *b, struct ht_marks outer, const int colors[])
{
    int *group_of_color = b->work;
    int count = 0;

    memset(group_of_color, -1, (size_t)b->size * sizeof *group_of_color);
    for (int index = 0, position = 0; index < outer.count; index++)
        for (int first = count; position < end_of(b, outer, index); position++) {
            int *group = &group_of_color[colors[b->order[position]]];
            if (*group < first)
                *group = count++;
            b->group_at[position] = *group;
        }
    return count;
}

/* The least p for which values[i] equals values[i + p] throughout, by way of the longest prefix
 * that is also a suffix. */
static int shortest_period(const int values[], int count, int borders[])
{
    borders[0] = 0;
    for (int i = 1; i < count; i++) {
        int length = borders[i - 1];
        while (length > 0 && values[i] != values[length])
            length = borders[length - 1];
        borders[i] = length + (values[i] == values[length]);
    }
    return count - borders[count - 1];
}

/* A group's own period is its share of the period of its outer group. */
static void measure_segments(const struct builder *b, struct ht_grouping_level *level)
{
    struct ht_mark *outer = b->marks + level->inward.segments.first;
    struct ht_mark *groups = b->marks + level->outward.segments.first;

    for (int position = 0; position < b->size; position++)
        groups[b->group_at[position]].at++;
    for (int group = 0, start = 0; group < level->outward.segments.count; group++) {
        int size = groups[group].at;
        groups[group].at = start;
        start += size;
        level->largest = size > level->largest ? size : level->largest;
    }
    for (int index = 0; index < level->inward.segments.count; index++) {
        const int *pattern = b->group_at + outer[index].at;
        int size = end_of(b, level->inward.segments, index) - outer[index].at;

        outer[index].step = shortest_period(pattern, size, b->work);
        for (int i = 0; i < outer[index].step; i++)
            groups[pattern[i]].step++;
    }
}

/* Lists `order` by this level's groups. Yields where each position went; NULL if none moved. */
static const int *shuffle(const struct builder *b, struct ht_marks groups)
{
    int *next_free = b->work;
    int *went = b->work + b->size;
    bool moved = false;

    for (int group = 0; group < groups.count; group++)
        next_free[group] = b->marks[groups.first + group].at;
    for (int position = 0; position < b->size; position++) {
        went[position] = next_free[b->group_at[position]]++;
        moved = moved || went[position] != position;
    }
    memcpy(b->work, b->order, (size_t)b->size * sizeof *b->order);
    for (int position = 0; position < b->size; position++)
        b->order[went[position]] = b->work[position];
    return moved ? went : NULL;
}

static int record_runs(struct builder *b, const int went[], struct ht_grouping_level *level)
{
    for (int index = 0; index < level->inward.segments.count; index++) {
        struct ht_mark outer = b->marks[level->inward.segments.first + index];

        for (int at = outer.at; at < outer.at + outer.step; at++) {
            if (at > 0 && b->group_at[at] == b->group_at[at - 1])
                continue;

            int share = b->marks[level->outward.segments.first + b->group_at[at]].step;
            HT_TRY(extend(b, &level->inward.runs, 1));
            b->marks[b->mark_count - 1] = (struct ht_mark){at, went[at], share};
        }
    }
    return HIERTOPO_SUCCESS;
}

static int invert_runs(struct builder *b, struct ht_grouping_level *level)
{
    int count = level->inward.runs.count;

    HT_TRY(extend(b, &level->outward.runs, count));

    const struct ht_mark *outer = b->marks + level->inward.segments.first;
    const struct ht_mark *runs = b->marks + level->inward.runs.first;
    struct ht_mark *inverse = b->marks + level->outward.runs.first;
    for (int i = 0; i < count; i++) {
        int period = outer[ht_mark_index(outer, level->inward.segments.count, runs[i].at)].step;
        inverse[i] = (struct ht_mark){runs[i].to, runs[i].at, period};
    }
    qsort(inverse, (size_t)count, sizeof *inverse, ht_compare_ints);
    return HIERTOPO_SUCCESS;
}

/* `outer` is NULL for the outermost level. */
static int add_level(struct builder *b, const struct ht_marks *outer, const int colors[],
                     struct ht_grouping_level *level)
{
    struct ht_marks *segments = &level->inward.segments;

    HT_TRY(extend(b, segments, outer ? outer->count : 1));
    for (int index = 0; outer && index < outer->count; index++)
        b->marks[segments->first + index].at = b->marks[outer->first + index].at;

    HT_TRY(extend(b, &level->outward.segments, number_groups(b, *segments, colors)));
    measure_segments(b, level);

    const int *went = shuffle(b, level->outward.segments);
    if (!went)
        return HIERTOPO_SUCCESS;
    HT_TRY(record_runs(b, went, level));
    return invert_runs(b, level);
}

static int add_levels(struct builder *b, int colors[], struct ht_grouping *head)
{
    size_t size = (size_t)b->size;
    const struct ht_marks *outer = NULL;

    HT_TRY(HT_ALLOC(b->order, size));
    HT_TRY(HT_ALLOC(b->group_at, size));
    HT_TRY(HT_ALLOC(b->work, 2 * size));
    for (int level = 0; level < head->level_count; level++)
        fill_in_colors(b, level ? colors + (level - 1) * size : NULL, colors + level * size);
    for (int rank = 0; rank < b->size; rank++)
        b->order[rank] = rank;
    for (int level = head->level_count - 1; level >= 0; level--) {
        HT_TRY(add_level(b, outer, colors + level * size, &head->levels[level]));
        outer = &head->levels[level].outward.segments;
    }
    return HIERTOPO_SUCCESS;
}

static void free_builder(struct builder *b)
{
    free(b->order);
    free(b->group_at);
    free(b->work);
    free(b->marks);
}

int ht_grouping_build(int size, int level_count, int colors[], struct ht_grouping **grouping)
{
    struct ht_grouping head = {.size = size, .level_count = level_count};
    HT_AUTO(free_builder) struct builder b = {.size = size};

    *grouping = NULL;
    HT_TRY(add_levels(&b, colors, &head));
    head.bytes = sizeof head + (size_t)b.mark_count * sizeof *b.marks;
    *grouping = ht_alloc(1, head.bytes);
    if (!*grouping)
        return HIERTOPO_ERR_NOMEM;
    **grouping = head;
    if (b.marks)
        memcpy((*grouping)->marks, b.marks, head.bytes - sizeof head);
    return HIERTOPO_SUCCESS;
}

int ht_grouping_find_hosts(struct ht_grouping *grouping, const int hosts[])
{
    struct ht_grouping_hosts *found = &grouping->hosts;
    int *sizes;

    HT_TRY(HT_ALLOC(sizes, grouping->size));
    found->level = grouping->level_count;
    for (int vrank = 0, previous = hosts[0]; vrank < grouping->size; vrank++) {
        int host = hosts[ht_grouping_rank(grouping, vrank)];

        found->count += sizes[host]++ == 0;
        found->largest = sizes[host] > found->largest ? sizes[host] : found->largest;
        while (host != previous && ht_grouping_group(grouping, found->level, vrank) ==
                                       ht_grouping_group(grouping, found->level, vrank - 1))
            found->level--;
        previous = host;
    }
    free(sizes);
    return HIERTOPO_SUCCESS;
}
