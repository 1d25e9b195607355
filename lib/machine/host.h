/* The processes of one host: the view of a machine that devices are shared out on. */
#ifndef HT_MACHINE_HOST_H
#define HT_MACHINE_HOST_H

#include "machine/node.h"

/* Where a process stands. Small and plain: a machine holds one for each rank. */
struct ht_place {
    int rank;       /* in the communicator */
    int world_rank; /* only where a placement or network file is given; else the rank */
    int host;       /* hosts are numbered from 0, by their lowest rank */
    int node;       /* an index of machine->nodes, or HT_ABSENT where they were not gathered */
    struct ht_objects objects;
    int gpu; /* indices of node->devices, or HT_ABSENT */
    int nic;
    struct ht_hidden_gpus hidden_gpus;
    int gpu_width;   /* the host's processors for each GPU in use */
    uint64_t memory; /* an equal share of the host's, among the processes of this job */
};

struct ht_process {
    bool bound;            /* to less than the whole node */
    struct ht_cpuset cpus; /* its binding; the whole node if it has none */
    struct ht_place place;
};

struct ht_host {
    const struct ht_node *node;
    int count;
    struct ht_process *processes; /* by ascending rank */
};

void ht_host_free(struct ht_host *host);

/* Places a process on a node. An empty binding means none. */
void ht_process_place(const struct ht_node *node, const struct ht_cpuset *binding,
                      struct ht_process *process);

/* Gives each process its share of the memory, and of the devices if the node has any. */
int ht_host_share_out(struct ht_host *host);

#endif
