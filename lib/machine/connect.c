/* Finding a machine's hosts in its network. */
#include "base/alloc.h"
#include "machine/devices/device.h"
#include "machine/machine.h"

#include <sys/stat.h>

/* A site may set the variable for everyone, also on login nodes. One host needs no network, and
 * hosts that were only counted cannot be in its file. */
static bool may_be_unlisted(const hiertopo_machine *machine)
{
    const char *variable = getenv("HIERTOPO_NETWORK");

    return variable && strcmp(variable, machine->options.network) == 0 &&
           (machine->hosts.count == 1 || machine->has_made_up_names);
}

static int locate(hiertopo_machine *machine, const struct ht_live_facts *facts,
                  struct ht_reader *file)
{
    HT_AUTO_FREE int *host_of = NULL;

    HT_TRY(HT_ALLOC(host_of, 2 * (size_t)machine->size));

    int *world_ranks = host_of + machine->size;
    const struct ht_network_query query = {.host_count = machine->hosts.count,
                                           .hosts = facts->hosts,
                                           .node_names = facts->node_names,
                                           .paths = facts->paths,
                                           .size = machine->size,
                                           .host_of = host_of,
                                           .world_ranks = world_ranks,
                                           .may_be_unlisted = may_be_unlisted(machine),
                                           .leaves_are_domains = machine->options.nvlink};
    for (int rank = 0; rank < machine->size; rank++) {
        host_of[rank] = machine->places[rank].host;
        world_ranks[rank] = machine->places[rank].world_rank;
    }

    return file ? ht_network_read(file, &query, &machine->network)
                : ht_network_locate(machine->options.network, &query, &machine->network);
}

static void list_nics(const struct ht_node *node, struct ht_host_facts *facts)
{
    for (int i = 0, count = 0; i < node->device_count && count < HT_MAX_HOST_NICS; i++)
        if (node->devices[i].slingshot_address)
            facts->nic_addresses[count++] = node->devices[i].slingshot_address;
}

/* A pipe can be read only once, and a live job's XML only by rank 0. */
static bool can_load_again(const hiertopo_machine *machine, const char *description)
{
    struct stat file;

    return !description || (!machine->is_live && !ht_node_is_synthetic(description) &&
                            stat(description, &file) == 0 && S_ISREG(file.st_mode));
}

int ht_machine_list_nics(const hiertopo_machine *machine, int host, struct ht_host_facts *facts)
{
    const struct ht_machine_node *own =
        &machine->nodes[machine->places[ht_host_leader(machine, host)].node];
    HT_AUTO(ht_node_free) struct ht_node with_devices = {0};

    if (*machine->options.network)
        return HIERTOPO_SUCCESS;
    if (own->node.device_count > 0 || !can_load_again(machine, own->description)) {
        list_nics(&own->node, facts);
        return HIERTOPO_SUCCESS;
    }

    HT_TRY(own->description ? ht_node_read(own->description, true, &with_devices)
                            : ht_node_discover(true, &with_devices));
    list_nics(&with_devices, facts);
    return HIERTOPO_SUCCESS;
}

int ht_machine_read_network(hiertopo_machine *machine, struct ht_reader *file)
{
    HT_AUTO_FREE struct ht_host_facts *hosts = NULL;

    HT_TRY(HT_ALLOC(hosts, machine->hosts.count));
    for (int host = 0; host < machine->hosts.count; host++) {
        hosts[host] = (struct ht_host_facts){ht_host_name(machine, host), "", "", {0}};
        /* A description that stands for several hosts has the addresses of one at most. */
        if (!file && machine->node_count >= machine->hosts.count)
            HT_TRY(ht_machine_list_nics(machine, host, &hosts[host]));
    }
    return locate(machine, &(struct ht_live_facts){.hosts = hosts}, file);
}

int ht_machine_connect(hiertopo_machine *machine, const struct ht_live_facts *live)
{
    return live ? locate(machine, live, NULL) : ht_machine_read_network(machine, NULL);
}
