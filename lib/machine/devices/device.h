/* A node's devices, and which process uses which. */
#ifndef HT_MACHINE_DEVICES_DEVICE_H
#define HT_MACHINE_DEVICES_DEVICE_H

#include "machine/host.h"

#define HT_BUS_ID_SIZE 32
#define HT_BUS_ID_FORMAT "%04x:%02x:%02x.%x"
#define HT_DEVICE_NAMES_SIZE 256
#define HT_UUID_SIZE 48

enum ht_device_kind {
    HT_DEVICE_GPU,
    /* NICs, best first. */
    HT_DEVICE_FABRIC, /* InfiniBand, Omni-Path, Slingshot */
    HT_DEVICE_RDMA_ETHERNET,
    HT_DEVICE_ETHERNET,

    HT_DEVICE_HOST_BRIDGE,
    HT_DEVICE_OTHER /* PCI bridges, disks, a BMC's VGA, OS devices outside the PCI tree */
};

/* What programs reach a device through. */
enum ht_driver {
    HT_DRIVER_NONE,
    HT_DRIVER_CUDA,
    HT_DRIVER_ROCM,
    HT_DRIVER_LEVEL_ZERO,
    HT_DRIVER_VERBS,
    HT_DRIVER_EFA,
    HT_DRIVER_CXI,
    HT_DRIVER_SOCKETS
};

/* A PCI function or bridge with the OS devices below it, or one partition of a GPU. Plain data of a
 * fixed size, so that it can be cached and sent. A node lists them in PCI order. */
struct ht_device {
    int kind;   /* enum ht_device_kind */
    int driver; /* enum ht_driver */
    int model;  /* the PCI device id */
    int number; /* among the node's GPUs, or among all its NICs; else HT_ABSENT */
    int parent; /* the bridge above it, as an index of node->devices; or HT_ABSENT */
    char bus_id[HT_BUS_ID_SIZE];      /* such as 0000:3b:00.0; empty if it has none */
    char names[HT_DEVICE_NAMES_SIZE]; /* such as "ib0,mlx5_0"; may be empty */
    struct ht_cpuset local_cpus;
    int width;                 /* how many they are */
    struct ht_objects objects; /* those that hold all of local_cpus */

    /* A GPU's. */
    int partition, partition_count; /* of its PCI function */
    int runtime_order;              /* sorts as names such as cuda1 do; HT_ABSENT without one */
    char uuid[HT_UUID_SIZE];        /* may be empty */
    bool is_for_display;            /* beside GPUs that are there to compute */

    /* A NIC's. */
    int card;                    /* the first NIC of its card and kind, as an index */
    char handle[HT_BUS_ID_SIZE]; /* the driver's name for it: mlx5_0, cxi1, eth0; may be empty */
    unsigned ports;              /* bit 1 for port 1, and so on: the active ones of one network */
    bool is_down;                /* known to have no active port */
    bool is_forbidden;           /* its device file cannot be opened, as in a container */
    bool is_skipped;             /* by the option `nics` */
    uint64_t slingshot_address;  /* the MAC of its hsnN or hsiN; else 0 */
};

static inline bool ht_device_is_nic(const struct ht_device *device)
{
    return device->kind >= HT_DEVICE_FABRIC && device->kind <= HT_DEVICE_ETHERNET;
}

static inline bool ht_nic_is_usable(const struct ht_device *device)
{
    return ht_device_is_nic(device) && !device->is_down && !device->is_forbidden &&
           !device->is_skipped;
}

/* "GPU", "fabric NIC" and so on. */
const char *ht_device_kind_name(enum ht_device_kind kind);

/* Whether one of its names starts with these `length` characters. A number is taken whole: eth1 is
 * no prefix of eth10, while mlx5 is one of mlx5_0. */
bool ht_device_has_name(const struct ht_device *device, const char *prefix, size_t length);

/* Follows the option `nics`: the names or bus ids of the NICs to use, or after ^, to skip. */
void ht_nics_select(struct ht_node *node, const char *list);

void ht_gpu_hide(struct ht_hidden_gpus *hidden, int number);
bool ht_hides_any_gpu(const struct ht_hidden_gpus *hidden);
bool ht_gpu_is_hidden(const struct ht_hidden_gpus *hidden, const struct ht_device *gpu);

/* How far a process is from a device. Only the order of such numbers has a meaning. */
int ht_device_distance(const struct ht_node *node, const struct ht_process *process,
                       const struct ht_device *device);

/* How many bridges lie between `from` and the lowest one above both; HT_ABSENT if none is. */
int ht_bridges_between(const struct ht_node *node, const struct ht_device *from,
                       const struct ht_device *to);

/* How far two devices are apart: within the PCI tree if they share a host bridge. */
int ht_devices_apart(const struct ht_node *node, const struct ht_device *from,
                     const struct ht_device *to);

/* Sets place.gpu and place.nic of each process. */
int ht_devices_assign(struct ht_host *host);

static inline bool ht_has_gpu_driver(const struct ht_device *device)
{
    return device->kind == HT_DEVICE_GPU || device->driver == HT_DRIVER_LEVEL_ZERO;
}

#endif
