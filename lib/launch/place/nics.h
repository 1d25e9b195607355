/* Lists of NICs, as the variables of UCX, libfabric and NCCL take them. */
#ifndef HT_LAUNCH_PLACE_NICS_H
#define HT_LAUNCH_PLACE_NICS_H

#include "launch/place/choose.h"

#define HT_NIC_LIST_SIZE 2048

/* A rank's NIC, and its share of those that are as near and are no rank's. `with_ports`, each is
 * listed as NAME:PORT, for the rank's share of its ports. */
const char *ht_list_rank_nics(const struct ht_placing *placing, int rank, bool with_ports,
                              char list[HT_NIC_LIST_SIZE]);

/* All that have this driver and may be used. */
const char *ht_list_host_nics(const struct ht_node *node, int driver, char list[HT_NIC_LIST_SIZE]);

#endif
