/* What follows from the bindings of a host's processes, whoever has made them. */
#ifndef HT_LAUNCH_PLACE_BOUND_H
#define HT_LAUNCH_PLACE_BOUND_H

#include "machine/host.h"

/* As ht_devices_assign(), but ties go by the order of the cores. So a launch file that exchanges
 * two ranks' cores exchanges their devices too. */
int ht_devices_follow(struct ht_host *host);

/* In its place, where only the binding of process `index` is known. The entries of the others are
 * overwritten. */
int ht_devices_follow_alone(struct ht_host *host, int index);

/* Whether it has a GPU, and no processor that is local to it. */
bool ht_is_far_from_gpu(const struct ht_node *node, const struct ht_process *process);

/* Where a set's first processor comes in the order of the hardware. */
int ht_first_core(const struct ht_node *node, const struct ht_cpuset *cpus);

/* The cores that a binding has processors of. */
int ht_count_cores(const struct ht_node *node, const struct ht_cpuset *cpus);

/* By the OS's numbers. */
void ht_numa_nodes_of(const struct ht_node *node, const struct ht_cpuset *cpus,
                      struct ht_cpuset *numa_nodes);

#endif
