/* A node's allowed processors in the order of its hardware, which is not that of their numbers. */
#ifndef HT_LAUNCH_LAYOUT_CORES_H
#define HT_LAUNCH_LAYOUT_CORES_H

#include "machine/node.h"

/* Where the node has no cores, each processor counts as one. */
struct ht_cores {
    int count;
    int cpu_count;
    struct ht_cpu *cpus; /* core by core */
    int *start;          /* core c has cpus[start[c]] up to cpus[start[c + 1]] */
};

/* The cores that have a processor in `allowed`. Safe to free on failure too. */
int ht_cores_list(const struct ht_node *node, const struct ht_cpuset *allowed,
                  struct ht_cores *cores);
void ht_cores_free(struct ht_cores *cores);

/* A rank's processors: cpus[first] up to cpus[end]. */
struct ht_share {
    int first, end;
};

/* Spreads `count` ranks of `width` cores evenly, each within the smallest cache, NUMA node or
 * package that can hold it, as far as they all fit so. Ranks of one core may outnumber the cores:
 * they then get a hardware thread each, or if those are too few as well, they share cores. */
int ht_cores_spread(const struct ht_cores *cores, int width, int count, struct ht_share shares[]);

#endif
