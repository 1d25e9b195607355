/* What the kernel's drivers tell this process, through /proc and /sys. No device is opened, so
 * no GPU is woken. As in hwloc, HWLOC_FSROOT names another root for those folders. */
#ifndef HT_MACHINE_DEVICES_DRIVERS_H
#define HT_MACHINE_DEVICES_DRIVERS_H

#include "machine/devices/device.h"

struct ht_driver_gpu {
    char bus_id[HT_BUS_ID_SIZE]; /* empty where the driver keeps it from this process */
    int partition;
    bool is_allowed; /* by the device cgroup and the device file's permissions */
    char uuid[HT_UUID_SIZE];
};

/* AMD's come in their runtime's order, the others in PCI order. */
struct ht_driver_gpus {
    int count;
    struct ht_driver_gpu items[HT_MAX_GPUS];
};

/* None if the driver is not loaded. */
void ht_driver_list_gpus(enum ht_driver driver, struct ht_driver_gpus *gpus);

/* Whether this machine has a device of that model at that bus id. */
bool ht_device_is_present(const struct ht_device *device);

/* Whether it has network interfaces, and all are down. */
bool ht_nic_is_down(const char *bus_id);

/* Whether the NIC has a device file that this process lacks or may not open. `verbs_name`, such as
 * mlx5_0, may be NULL. */
bool ht_nic_is_forbidden(const char *bus_id, const char *verbs_name);

/* N of a Slingshot NIC's cxiN; HT_ABSENT if it has none. */
int ht_cxi_number(const char *bus_id);

#endif
