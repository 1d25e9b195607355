/* The allocator of a node's cores: for `--place`, for described jobs, and for the option `bind`. */
#ifndef HT_LAUNCH_CORES_H
#define HT_LAUNCH_CORES_H

#include "machine/node.h"

/* Where the node has no cores, each processor counts as one. */
struct ht_core {
    const struct ht_cpu *cpus;
    int cpu_count;
    int owner; /* a rank, or HT_ABSENT */
};

/* In the order of the hardware, which is not that of the processors' numbers. */
struct ht_cores {
    int count, cpu_count;
    struct ht_core *items;
    struct ht_cpu *cpus;
    struct ht_core **free; /* room to list them all */
};

/* Lists the allowed processors by core. Safe to free on failure too. */
int ht_cores_list(const struct ht_node *node, const struct ht_cpuset *allowed,
                  struct ht_cores *cores);
void ht_cores_free(struct ht_cores *cores);

/* If the ranks outnumber the cores, lists instead a hardware thread, or a turn on one, for each. */
int ht_cores_divide(struct ht_cores *cores, int rank_count);

/* The cores of a region that nobody has. */
int ht_cores_count_free(struct ht_cores *cores, const struct ht_cpuset *region);

/* Gives `width` of those to each of the ranks, which all fit; NULL stands for 0, 1, 2 and so on.
 * Ranks are spread evenly, in order, and each stays within the smallest object that can hold it. */
void ht_cores_deal(struct ht_cores *cores, const struct ht_cpuset *region, const int ranks[],
                   int rank_count, int width);

void ht_core_add_to(const struct ht_core *core, struct ht_cpuset *set);

/* `loads` counts the processes on each processor, by its number. */
int ht_core_load(const struct ht_core *core, const int loads[]);

/* The allowed processor with the least load, on the core with the least; NULL if there is none. */
const struct ht_cpu *ht_cores_idlest(const struct ht_cores *cores, const struct ht_cpuset *allowed,
                                     const int loads[]);

#endif
