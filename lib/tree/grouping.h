/* The groups and virtual ranks of a hierarchy, without MPI.
 *
 * Going inwards, each level shuffles the members of every outer group, so that its own groups
 * become runs; all the shuffles together turn ranks into virtual ranks. Of each outer group only
 * one period of its shuffle is stored, so that blocks and round-robin deals take O(groups).
 *
 * Besides the real levels, the functions here take level -1, whose groups are single processes,
 * and level_count, whose one group is the whole. A group's "parts" are the groups just inside it.
 */
#ifndef HT_TREE_GROUPING_H
#define HT_TREE_GROUPING_H

#include <hiertopo/tree.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HT_MAX_HIER_LEVELS 64
#define HT_LEVEL_NAME_SIZE 40

/* Marks a run of positions that starts `at`. */
struct ht_mark {
    int at;   /* first, for ht_compare_ints() */
    int to;   /* for a run: where its first position goes */
    int step; /* for a run: how much further it goes in each period; for a segment: its period */
};

/* Some of a grouping's marks, by ascending `at`. */
struct ht_marks {
    int first;
    int count;
};

/* A permutation that repeats itself within each segment. The runs cover the first periods. */
struct ht_shuffle {
    struct ht_marks segments;
    struct ht_marks runs; /* none, if nothing moves */
};

struct ht_grouping_level {
    char name[HT_LEVEL_NAME_SIZE];
    struct ht_shuffle inward;  /* its segments are the outer groups */
    struct ht_shuffle outward; /* the inverse; its segments are this level's groups */
    int largest;               /* processes in a group */
    double rate;               /* bytes a second that leave a group of several hosts; or 0 */
    double latency;            /* the longest within a group of several hosts; or 0 */
};

struct ht_grouping_hosts {
    int level; /* the outermost at which no group has two hosts */
    int count;
    int largest;                   /* processes on one */
    double rate;                   /* bytes a second that leave one */
    double latency, inner_latency; /* the longest between hosts, and within one */
    double message_cost;           /* the seconds between a process's messages to other hosts */
};

/* One block of plain data, so that it can be sent and copied. Release with free(). */
struct ht_grouping {
    size_t bytes;
    int size;
    int level_count;
    struct ht_grouping_hosts hosts;
    struct ht_grouping_level levels[HT_MAX_HIER_LEVELS];
    struct ht_mark marks[];
};

/* A run of groups, or of virtual ranks. */
struct ht_range {
    int first;
    int count;
};

/* colors[level * size + rank] is in [0, size), or negative for no group; they are overwritten. */
int ht_grouping_build(int size, int level_count, int colors[], struct ht_grouping **grouping);

/* Fills in `hosts`, but for the rate and the times. hosts[rank] is in [0, size). */
int ht_grouping_find_hosts(struct ht_grouping *grouping, const int hosts[]);

/* The index of the last mark at or before a position. */
int ht_mark_index(const struct ht_mark marks[], int count, int position);

int ht_grouping_vrank(const struct ht_grouping *grouping, int rank);
int ht_grouping_rank(const struct ht_grouping *grouping, int vrank);

int ht_grouping_group_count(const struct ht_grouping *grouping, int level);
int ht_grouping_group(const struct ht_grouping *grouping, int level, int vrank);
struct ht_range ht_grouping_members(const struct ht_grouping *grouping, int level, int group);
struct ht_range ht_grouping_parts(const struct ht_grouping *grouping, int level, int group);

/* Which of its group's parts holds a virtual rank, from 0. */
int ht_grouping_part_index(const struct ht_grouping *grouping, int level, int vrank);

/* The number of processes in the largest group. */
int ht_grouping_largest(const struct ht_grouping *grouping, int level);

bool ht_grouping_is_even(const struct ht_grouping *grouping, int level);
bool ht_grouping_is_flat(const struct ht_grouping *grouping);
bool ht_grouping_is_ordered(const struct ht_grouping *grouping);

/* As hiertopo_hier_tree(). */
int ht_grouping_tree(const struct ht_grouping *grouping, int radix, int root, int rank,
                     hiertopo_tree **tree);

#endif
