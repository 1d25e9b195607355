/* The Slurm allocation that we run in: its hosts, how srun deals ranks to them, and its switches.
 */
#ifndef HT_LAUNCH_LAYOUT_ALLOCATION_H
#define HT_LAUNCH_LAYOUT_ALLOCATION_H

#include "base/file_set.h"
#include "launch/layout/hosts.h"
#include "machine/machine.h"

/* As a layout's `hosts`. */
#define HT_ALLOCATION "@slurm"

/* Slurm's limit for a heterogeneous job. */
#define HT_MAX_COMPONENTS 128

/* Ranks fill one component after another, and go round its hosts. */
struct ht_components {
    int count;
    struct ht_component {
        int end_host; /* it starts where the one before ends */
        int turn;     /* how many ranks a host takes in each round */
    } items[HT_MAX_COMPONENTS];
};

/* NULL outside an allocation. */
const char *ht_allocated_nodes(void);

/* The number of the job's GPUs on each node, as text. NULL if it has none, or has asked for several
 * tasks on a node. */
const char *ht_gpus_of_lone_task(void);

/* `ranks` is 0 if not known. The hosts have counts if those are wanted and add up to `ranks`. The
 * caller frees `hosts`, which starts as all zero, also on failure. */
int ht_allocation_read(int ranks, bool wants_counts, struct ht_hosts *hosts,
                       struct ht_components *components);

/* Unless the option `network` names one, these two give the machine a network that has all of its
 * hosts, if there is one: Slurm's own, or that of a saved machine. */
void ht_allocation_find_network(hiertopo_machine *machine);
void ht_allocation_adopt_network(hiertopo_machine *machine, const struct ht_file_set *saved);

#endif
