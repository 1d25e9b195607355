#include "machine/devices/device.h"

#include "base/status.h"

int ht_devices_read(struct hwloc_topology *topology, struct ht_node *node)
{
    (void)topology, (void)node;
    return HIERTOPO_SUCCESS;
}

int ht_devices_assign(struct ht_host *host)
{
    (void)host;
    return HIERTOPO_SUCCESS;
}
