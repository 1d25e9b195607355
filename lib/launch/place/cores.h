/* The cores that a job may use on one node, and which rank has taken each. */
#ifndef HT_LAUNCH_PLACE_CORES_H
#define HT_LAUNCH_PLACE_CORES_H

#include "machine/node.h"

/* What a rank takes: a core, or where ranks outnumber the cores, a hardware thread or a turn on
 * one. */
struct ht_core_share {
    const struct ht_cpu *cpus;
    int cpu_count;
    int owner; /* a rank, or HT_ABSENT */
};

struct ht_core_pool {
    struct ht_cpu *cpus; /* the allowed ones, in the order of the hardware */
    int count;           /* at least one for each rank */
    struct ht_core_share *cores;
    struct ht_core_share **free; /* room to list them all */
};

/* The node has some of the allowed processors. Safe to free on failure too. */
int ht_core_pool_create(const struct ht_node *node, const struct ht_cpuset *allowed, int rank_count,
                        struct ht_core_pool *pool);
void ht_core_pool_free(struct ht_core_pool *pool);

/* Lists in pool->free the cores of a region that nobody has, and counts them. */
int ht_core_pool_list(struct ht_core_pool *pool, const struct ht_cpuset *region);

/* Gives `width` of the cores to each of the ranks, which all fit. Ranks are spread evenly, in
 * order, and each stays within the smallest object that can hold it. */
void ht_cores_deal(struct ht_core_share *const cores[], int core_count, const int ranks[],
                   int rank_count, int width);

#endif
