/* The groups and virtual ranks of a hierarchy, without MPI.
 *
 * Going inwards, each level shuffles the members of every outer group, so that its own groups
 * become runs; all the shuffles together turn ranks into virtual ranks. Of each outer group only
 * one period of its shuffle is stored, so that blocks and round-robin deals take O(groups).
 *
 * Besides the real levels, the functions here take level -1, whose groups are single processes,
 * and level_count, whose one group is the whole. A group's "parts" are the groups just inside it.
 */
#ifndef HT_COMM_HIER_LAYOUT_H
#define HT_COMM_HIER_LAYOUT_H

#include "map/slots.h"

#include <hiertopo/tree.h>
#include <stdbool.h>
#include <stddef.h>

#define HT_LEVEL_NAME_SIZE 40

/* Marks a run of positions that starts `at`. */
struct ht_mark {
    int at;
    int to;   /* for a run: where its first position goes */
    int step; /* for a run: how much further it goes in each period; for a segment: its period */
};

/* Some of a layout's marks, by ascending `at`. */
struct ht_marks {
    int first;
    int count;
};

/* A permutation that repeats itself within each segment. The runs cover the first periods. */
struct ht_shuffle {
    struct ht_marks segments;
    struct ht_marks runs; /* none, if nothing moves */
};

struct ht_layout_level {
    char name[HT_LEVEL_NAME_SIZE];
    struct ht_shuffle inward;  /* its segments are the outer groups */
    struct ht_shuffle outward; /* the inverse; its segments are this level's groups */
    int largest;               /* processes in a group */
};

/* One block of plain data, so that it can be sent and copied. Release with free(). */
struct ht_layout {
    size_t bytes;
    int size;
    int level_count;
    struct ht_layout_level levels[HT_MAX_LEVELS];
    struct ht_mark marks[];
};

/* A run of groups, or of virtual ranks. */
struct ht_range {
    int first;
    int count;
};

/* colors[level * size + rank] is in [0, size), or negative for no group; they are overwritten. */
int ht_layout_build(int size, int level_count, int colors[], struct ht_layout **layout);

/* The index of the last mark at or before a position. */
int ht_mark_index(const struct ht_mark marks[], int count, int position);

int ht_layout_vrank(const struct ht_layout *layout, int rank);
int ht_layout_rank(const struct ht_layout *layout, int vrank);

int ht_layout_group_count(const struct ht_layout *layout, int level);
int ht_layout_group(const struct ht_layout *layout, int level, int vrank);
struct ht_range ht_layout_members(const struct ht_layout *layout, int level, int group);
struct ht_range ht_layout_parts(const struct ht_layout *layout, int level, int group);

/* Which of its group's parts holds a virtual rank, from 0. */
int ht_layout_part_index(const struct ht_layout *layout, int level, int vrank);

/* The number of processes in the largest group. */
int ht_layout_largest(const struct ht_layout *layout, int level);

bool ht_layout_is_even(const struct ht_layout *layout, int level);
bool ht_layout_is_flat(const struct ht_layout *layout);
bool ht_layout_is_ordered(const struct ht_layout *layout);

/* As hiertopo_hier_tree(). */
int ht_layout_tree(const struct ht_layout *layout, int radix, int root, int rank,
                   hiertopo_tree **tree);

#endif
