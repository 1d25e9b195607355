/* A job's hosts, their nodes, each rank's binding, and the network. A survey, a placement file and
 * a layout all build it with these calls; groups, slots and the rest are views of it. */
#ifndef HT_MACHINE_MACHINE_H
#define HT_MACHINE_MACHINE_H

#include "base/options.h"
#include "machine/host.h"
#include "network/locate.h"

#include <hiertopo/machine.h>

struct ht_machine_node {
    struct ht_node node;
    char *description; /* as ht_node_read() takes it; NULL for a real machine */
    char *xml;         /* only where it was asked for */
};

/* A binding without its trailing zeros: words[first] and on. None for an unbound rank. */
struct ht_binding_words {
    size_t first;
    int count;
};

/* On a host's leader a machine may hold that host alone. Its "ranks" then count from 0, and
 * places[i].rank is the true one. */
struct hiertopo_machine {
    struct ht_options options; /* those it was made with: the level costs, for one */
    bool is_live;
    bool has_made_up_names; /* the hosts were only counted */

    int size;
    struct ht_place *places;           /* by rank */
    struct ht_binding_words *bindings; /* likewise */
    uint64_t *words;

    struct ht_names hosts; /* host h is name h */
    int *by_host;          /* all ranks, host by host */
    int *host_start;       /* host h has by_host[host_start[h]] up to by_host[host_start[h + 1]] */

    int node_count;
    struct ht_machine_node *nodes; /* alike hosts share one */

    struct ht_network network;

    size_t word_count, word_capacity, place_capacity, binding_capacity, node_capacity;
};

/* Building: create, add nodes and hosts, put each rank, index, share out, and connect. */

int ht_machine_create(const struct ht_options *options, hiertopo_machine **machine);

/* Grows it to `size` ranks, each of which must then be put. */
int ht_machine_resize(hiertopo_machine *machine, int size);

/* Adds a node that is all zero. */
int ht_machine_add_node(hiertopo_machine *machine, struct ht_machine_node **added);

/* Loads each description once. An empty one stands for the machine that we run on. */
int ht_machine_load_node(hiertopo_machine *machine, const char *description, bool with_devices,
                         int *index);

int ht_machine_put(hiertopo_machine *machine, int rank, const struct ht_process *process);

/* Binds a rank that has its node. An empty binding means none. */
int ht_machine_bind(hiertopo_machine *machine, int rank, const struct ht_cpuset *binding);

/* Lists the ranks by host. */
int ht_machine_index(hiertopo_machine *machine);

/* Shares out each host's memory and devices. The machine is indexed, and has its nodes. */
int ht_machine_share_out(hiertopo_machine *machine);

/* What the processes of a live job say of their network. */
struct ht_live_facts {
    struct ht_host_facts *hosts;
    const char **node_names; /* by host */
    const char **paths;      /* by rank */
};

/* Finds the hosts in the file of the option `network`. Without one, goes by `live`; or by the
 * described nodes, if that is NULL. */
int ht_machine_connect(hiertopo_machine *machine, const struct ht_live_facts *live);

/* Likewise in an open file. */
int ht_machine_read_network(hiertopo_machine *machine, struct ht_reader *file);

/* Sets the addresses of a host's Slingshot NICs, unless the network comes from a file. */
int ht_machine_list_nics(const hiertopo_machine *machine, int host, struct ht_host_facts *facts);

/* Gives each node its XML. None is the real node of another host. */
int ht_machine_export_nodes(hiertopo_machine *machine);

/* Yields `status`; if that is a failure, frees *machine and makes it NULL. */
int ht_machine_keep_if(int status, hiertopo_machine **machine);

/* Views. */

/* Empty for an unbound rank. */
void ht_machine_binding(const hiertopo_machine *machine, int rank, struct ht_cpuset *binding);

void ht_machine_get(const hiertopo_machine *machine, int rank, struct ht_process *process);

/* Release with ht_host_free(); the node is borrowed. */
int ht_machine_host(const hiertopo_machine *machine, int index, struct ht_host *host);

/* Sets a caller's structs, which may be NULL, to no device. Fails if a `size` is not set. */
int ht_devices_clear(hiertopo_device *gpu, hiertopo_device *nic);

static inline bool ht_rank_is_bound(const hiertopo_machine *machine, int rank)
{
    return machine->bindings[rank].count > 0;
}

static inline const struct ht_node *ht_rank_node(const hiertopo_machine *machine, int rank)
{
    return &machine->nodes[machine->places[rank].node].node;
}

/* Ascending. */
static inline const int *ht_host_ranks(const hiertopo_machine *machine, int host, int *count)
{
    *count = machine->host_start[host + 1] - machine->host_start[host];
    return machine->by_host + machine->host_start[host];
}

/* Its lowest rank. */
static inline int ht_host_leader(const hiertopo_machine *machine, int host)
{
    return machine->by_host[machine->host_start[host]];
}

/* Each host's leader, in an array that the caller frees. */
int ht_machine_leaders(const hiertopo_machine *machine, int **leaders);

/* Its leader's, whose memory and devices are the host's. */
static inline const struct ht_node *ht_host_node(const hiertopo_machine *machine, int host)
{
    return ht_rank_node(machine, ht_host_leader(machine, host));
}

static inline const char *ht_host_name(const hiertopo_machine *machine, int host)
{
    return ht_names_text(&machine->hosts, host);
}

#endif
