/* Slingshot gives a NIC a MAC address that tells where it is plugged in: a fixed prefix, and then
 * the dragonfly group, the switch and the port. */
#include "base/alloc.h"
#include "base/log.h"
#include "network/sources/sources.h"

#define PREFIX 0x0200000
#define GROUP_BITS 9
#define SWITCH_BITS 5
#define PORT_BITS 6
#define LOCATION_BITS (GROUP_BITS + SWITCH_BITS + PORT_BITS)

/* -1 for an address that says nothing. */
static int location_of(const struct ht_host_facts *host, int nic)
{
    uint64_t address = host->nic_addresses[nic];

    return address >> LOCATION_BITS == PREFIX ? (int)(address % (1 << LOCATION_BITS)) : -1;
}

/* Counts no hosts if two are on one port, as when one node's XML file stands for several. */
static int count_placed(const struct ht_network_query *query, int *placed)
{
    HT_AUTO(ht_names_free) struct ht_names ports = {0};

    for (int host = 0; host < query->host_count; host++) {
        int location = -1;
        int number;

        for (int nic = 0; location < 0 && nic < HT_MAX_HOST_NICS; nic++)
            location = location_of(&query->hosts[host], nic);
        if (location >= 0)
            HT_TRY(ht_names_add(&ports, location, "", &number));
        *placed += location >= 0;
    }
    if (ports.count < *placed) {
        ht_log("network: the Slingshot addresses are not trusted, since two hosts share one");
        *placed = 0;
    }
    return HIERTOPO_SUCCESS;
}

static int attach_host(const struct ht_network_query *query, int host, struct ht_network *network)
{
    int first = -1;

    for (int nic = 0, leaf; nic < HT_MAX_HOST_NICS; nic++) {
        int location = location_of(&query->hosts[host], nic);

        if (location < 0)
            continue;
        HT_TRY(ht_network_add_dragonfly_leaf(network, location >> (SWITCH_BITS + PORT_BITS),
                                             (location >> PORT_BITS) % (1 << SWITCH_BITS), &leaf));
        first = first < 0 ? leaf : first;
        ht_switches_merge(network->switches, first, leaf);
    }
    network->endpoints[host].leaf = first;
    return first < 0 ? ht_network_isolate(network, query, host, host) : HIERTOPO_SUCCESS;
}

int ht_read_slingshot(const struct ht_network_query *query, struct ht_network *network)
{
    int placed = 0;

    HT_TRY(count_placed(query, &placed));
    if (placed == 0)
        return HIERTOPO_SUCCESS;

    ht_log("network: Slingshot addresses place %d of %d hosts", placed, query->host_count);
    HT_TRY(ht_network_add_endpoints(network, query, false));
    for (int host = 0; host < query->host_count; host++)
        HT_TRY(attach_host(query, host, network));
    return HIERTOPO_SUCCESS;
}
