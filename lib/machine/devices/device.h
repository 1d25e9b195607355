/* A node's physical devices, and which process uses which. */
#ifndef HT_MACHINE_DEVICES_DEVICE_H
#define HT_MACHINE_DEVICES_DEVICE_H

#include "machine/host.h"

/* Plain data of a fixed size, so that it can be cached and sent. */
struct ht_device {
    struct ht_cpuset local_cpus;
};

struct hwloc_topology;

/* Fills node->devices from a topology that was loaded with I/O. The node's cpus are filled. */
int ht_devices_read(struct hwloc_topology *topology, struct ht_node *node);

/* Sets place.gpu and place.nic of each process. */
int ht_devices_assign(struct ht_host *host);

#endif
