/* Slurm's topology.yaml. */
#ifndef HT_MACHINE_NETWORK_TOPOLOGY_YAML_H
#define HT_MACHINE_NETWORK_TOPOLOGY_YAML_H

#include "machine/network/topology.h"

/* Reads the first topology that is the cluster's default, or else the first. Without libyaml, fails
 * and says so. The topology borrows the reader's name. */
int ht_yaml_read(const struct ht_reader *reader, struct ht_topology *topology);

#endif
