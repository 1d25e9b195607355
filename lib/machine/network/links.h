/* The switches of a topology, and the links between them. */
#ifndef HT_MACHINE_NETWORK_LINKS_H
#define HT_MACHINE_NETWORK_LINKS_H

#include "machine/network/topology.h"

/* Adds a switch for each unit, in order, to an empty wiring, and then the larger blocks. Refuses
 * repeated names, undefined switches and cycles. */
int ht_topology_link(const struct ht_topology *topology, struct ht_wiring *wiring);

#endif
