/* The cables of an InfiniBand subnet, as ibnetdiscover lists them. */
#ifndef HT_NETWORK_INFINIBAND_SUBNET_H
#define HT_NETWORK_INFINIBAND_SUBNET_H

#include "network/sources/host_table.h"

/* A port of a switch that leads to a host's adapter. */
struct ht_host_port {
    int host; /* in the table */
    int leaf;
    double rate;
};

struct ht_subnet {
    struct ht_network *network; /* has the switches, all at level 0, and the links between them */
    struct ht_host_table hosts;
    struct ht_host_port *ports; /* those of one switch are together */
    size_t port_count, port_capacity;
};

int ht_subnet_read(struct ht_reader *reader, struct ht_subnet *subnet);

/* Leaves stay at level 0, and all other switches get HT_UNREACHED. */
#define HT_UNREACHED HT_MAX_SWITCH_LEVELS
int ht_subnet_find_leaves(const struct ht_subnet *subnet);

#endif
