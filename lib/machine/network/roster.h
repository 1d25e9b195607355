/* The hosts of a topology, and which of them a job's stations are. */
#ifndef HT_MACHINE_NETWORK_ROSTER_H
#define HT_MACHINE_NETWORK_ROSTER_H

#include "machine/network/topology.h"

/* Gives each station a row, with its leaf and coordinates, in a linked wiring. Leaves that share a
 * host are linked. `file` is for messages. */
int ht_topology_seat(const struct ht_topology *topology, const char *file,
                     const struct ht_fabric_query *query, struct ht_wiring *wiring,
                     struct ht_fabric *fabric);

#endif
