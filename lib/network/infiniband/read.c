/* From cables, which have no up or down, to levels of switches. */
#include "base/alloc.h"
#include "network/infiniband/subnet.h"

/* A switch's level is its distance from the nearest leaf. */
static void set_levels(struct ht_network *network)
{
    struct ht_switch *switches = network->switches;

    for (int level = 0; level + 1 < HT_UNREACHED; level++) {
        for (size_t i = 0; i < network->link_count; i++) {
            struct ht_link *link = &network->links[i];

            if (switches[link->upper].level < switches[link->lower].level)
                *link = (struct ht_link){link->lower, link->upper, link->rate};
            if (switches[link->lower].level == level && switches[link->upper].level == HT_UNREACHED)
                switches[link->upper].level = level + 1;
        }
    }
    for (int i = 0; i < network->names.count; i++)
        if (switches[i].level == HT_UNREACHED)
            switches[i].level = 0;
}

/* What the ports of a host come to. */
struct attachment {
    bool is_in_job;
    int port_count;
    int leaf;
    double rate;
};

/* Leaves that share a host count as one, but only for the job's hosts: adapters that keep their
 * maker's description look like one host all over the subnet. */
static void add_port(struct ht_network *network, const struct ht_host_port *port,
                     struct attachment *host)
{
    int level = network->switches[port->leaf].level;

    if (host->port_count++ == 0 || level < network->switches[host->leaf].level)
        host->leaf = port->leaf;
    else if (host->is_in_job && level == network->switches[host->leaf].level)
        ht_switches_merge(network->switches, host->leaf, port->leaf);
    host->rate += port->rate;
}

static int attach_hosts(struct ht_subnet *subnet, const char *file,
                        const struct ht_network_query *query)
{
    struct ht_network *network = subnet->network;
    HT_AUTO_FREE struct attachment *hosts = NULL;

    HT_TRY(HT_ALLOC(hosts, subnet->hosts.names.count));
    /* Until the ports are summed up, an endpoint's `leaf` is its host in the table. */
    HT_TRY(ht_network_add_endpoints(network, query, false));
    for (int i = 0; i < query->host_count; i++) {
        int status =
            ht_host_table_find(&subnet->hosts, query, i, false, &network->endpoints[i].leaf);

        if (status != HIERTOPO_SUCCESS)
            return ht_fail(status, "%s: %s%s", file, hiertopo_last_error(),
                           status == HT_HOST_UNLISTED
                               ? ": no adapter's description starts with its name"
                               : "");
        hosts[network->endpoints[i].leaf].is_in_job = true;
    }
    for (size_t i = 0; i < subnet->port_count; i++)
        add_port(network, &subnet->ports[i], &hosts[subnet->ports[i].host]);
    for (int i = 0; i < query->host_count; i++) {
        const struct attachment *host = &hosts[network->endpoints[i].leaf];

        network->endpoints[i] = (struct ht_endpoint){.leaf = host->leaf, .rate = host->rate};
    }
    return HIERTOPO_SUCCESS;
}

static void free_subnet(struct ht_subnet *subnet)
{
    ht_host_table_free(&subnet->hosts);
    free(subnet->ports);
}

int ht_read_ibnetdiscover(struct ht_reader *reader, const struct ht_network_query *query,
                          struct ht_network *network)
{
    HT_AUTO(free_subnet) struct ht_subnet subnet = {.network = network};

    HT_TRY(ht_subnet_read(reader, &subnet));
    HT_TRY(ht_subnet_find_leaves(&subnet));
    set_levels(network);
    return attach_hosts(&subnet, reader->name, query);
}
