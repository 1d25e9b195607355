/* Reading a node's devices from hwloc. */
#ifndef HT_MACHINE_DEVICES_READ_H
#define HT_MACHINE_DEVICES_READ_H

#include "machine/devices/device.h"

#include <hwloc.h>

/* Attributes that we add to a PCI device, so that they are saved with the node too. The first
 * stands for an OS device, and may be repeated. */
#define HT_INFO_NAME "HiertopoName"
#define HT_INFO_DOWN "HiertopoLinkDown"
#define HT_INFO_FORBIDDEN "HiertopoForbidden"

/* In a saved node, it stands for an OS device's SysImageGUID. */
#define HT_INFO_CARD "HiertopoCard"

/* Fills node->devices from a topology that was loaded with I/O. The node's cpus are filled. */
int ht_devices_read(hwloc_topology_t topology, struct ht_node *node);

/* Adds to this machine's topology what the kernel's drivers know, and hwloc learns only from the
 * GPUs' runtimes or not at all. */
int ht_devices_annotate(hwloc_topology_t topology);

/* Sets kind, driver, model and bus_id. */
void ht_device_classify(hwloc_obj_t object, struct ht_device *device);

/* What a GPU is made for, from the least to the most fit for computing. */
enum ht_gpu_grade {
    HT_GPU_INTEGRATED, /* a processor's own graphics */
    HT_GPU_DISPLAY,    /* a card that can drive a screen */
    HT_GPU_COMPUTE
};
enum ht_gpu_grade ht_gpu_grade_of(hwloc_obj_t object);

/* NULL for a host bridge or an OS device. */
const struct hwloc_pcidev_attr_s *ht_pci_of(hwloc_obj_t object);

/* The first of that type below an object; NULL if it has none. */
hwloc_obj_t ht_os_device(hwloc_obj_t object, hwloc_obj_osdev_type_t type);

/* How many GPUs the runtime makes of a PCI function; 1 for any other object. */
int ht_partition_count(hwloc_obj_t object);

/* Sets the names of a device that has its kind and partition, and all that the OS devices say. */
void ht_device_read_names(hwloc_obj_t object, struct ht_device *device);

#endif
