/* A described machine: the host, processors and node of each rank. */
#ifndef HT_MACHINE_PLACEMENT_H
#define HT_MACHINE_PLACEMENT_H

#include "base/reader.h"
#include "machine/job.h"

struct ht_placed_rank {
    const char *host_name;
    const char *cpus; /* as ht_cpuset_parse() takes them */
    int host;         /* hosts are numbered by their lowest rank, from 0 */
    int node;         /* an index of `nodes` */
    long line;
};

struct ht_placed_node {
    char *description; /* as ht_node_read() takes it; NULL for this machine's own node */
    struct ht_node node;
};

struct ht_placement {
    int size;
    int host_count;
    int node_count;
    struct ht_placed_rank *ranks;
    struct ht_placed_node *nodes;
    int *by_host;    /* all ranks, host by host */
    int *host_start; /* host h has by_host[host_start[h]] up to by_host[host_start[h + 1]] */
    struct ht_reader text;
};

/* Reads lines of HOST CPUS [NODE], loads their nodes and checks the bindings. It takes over the
 * reader. Hosts that name no node have `default_node`, or this machine's if that is empty. The
 * placement is safe to free on failure too. */
int ht_placement_parse(struct ht_reader *text, const char *default_node, bool with_devices,
                       struct ht_placement *placement);

/* The same for the options `placement` and `node`. */
int ht_placement_read(const struct ht_options *options, bool with_devices,
                      struct ht_placement *placement);

/* Fills by_host and host_start, which must be zeroed, from each rank's host. */
void ht_placement_list_by_host(struct ht_placement *placement);

void ht_placement_free(struct ht_placement *placement);

/* One host, complete. The caller frees host->processes; the node is borrowed. */
int ht_placement_host(const struct ht_placement *placement, int index, struct ht_host *host);

/* The whole job, on the network of that file; with an empty path, on none. */
int ht_placement_job(const struct ht_placement *placement, const char *network_path,
                     struct ht_job *job);

#endif
