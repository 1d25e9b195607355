/* What kind of device an hwloc object is. */
#include "machine/devices/read.h"

#include "base/status.h"

enum {
    CLASS_ETHERNET = 0x0200,
    CLASS_INFINIBAND = 0x0207,
    CLASS_FABRIC = 0x0208,
    CLASS_SERIAL_INFINIBAND = 0x0c06,
    CLASS_VGA = 0x0300,
    BASE_CLASS_NETWORK = 0x02,
    BASE_CLASS_DISPLAY = 0x03,
    BASE_CLASS_ACCELERATOR = 0x12,
    VENDOR_AMD = 0x1002,
    VENDOR_NVIDIA = 0x10de,
    VENDOR_HPE = 0x1590,
    VENDOR_CRAY = 0x17db,
    VENDOR_AMAZON = 0x1d0f,
    VENDOR_INTEL = 0x8086,
    DEVICE_CASSINI_2 = 0x0371,
    DEVICE_AMD_ES1000 = 0x515e,
    DEVICES_AMD_APU = 0x1000, /* up to 0x1fff; cards have higher numbers */
    DEVICES_EFA = 0xefa0      /* the last digit is the generation */
};

const struct hwloc_pcidev_attr_s *ht_pci_of(hwloc_obj_t object)
{
    if (object->type == HWLOC_OBJ_PCI_DEVICE)
        return &object->attr->pcidev;
    if (object->type == HWLOC_OBJ_BRIDGE &&
        object->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_PCI)
        return &object->attr->bridge.upstream.pci;
    return NULL;
}

hwloc_obj_t ht_os_device(hwloc_obj_t object, hwloc_obj_osdev_type_t type)
{
    for (hwloc_obj_t child = object->io_first_child; child; child = child->next_sibling)
        if (child->type == HWLOC_OBJ_OS_DEVICE && child->attr->osdev.type == type)
            return child;
    return NULL;
}

/* The display of a management controller or of a virtual machine. */
static bool is_console(const struct hwloc_pcidev_attr_s *pci)
{
    /* Cirrus, Matrox, QEMU, Microsoft, VMware, XGI, Huawei, ASPEED, virtio, Red Hat, Amazon,
     * VirtualBox. */
    static const unsigned short vendors[] = {0x1013, 0x102b, 0x1234, 0x1414, 0x15ad, 0x18ca,
                                             0x19e5, 0x1a03, 0x1af4, 0x1b36, 0x1d0f, 0x80ee};

    for (size_t i = 0; i < HT_COUNT(vendors); i++)
        if (pci->vendor_id == vendors[i])
            return true;
    return pci->vendor_id == VENDOR_AMD && pci->device_id == DEVICE_AMD_ES1000;
}

enum ht_gpu_grade ht_gpu_grade_of(hwloc_obj_t object)
{
    const struct hwloc_pcidev_attr_s *pci = &object->attr->pcidev;

    if (pci->class_id >> 8 != BASE_CLASS_DISPLAY)
        return HT_GPU_COMPUTE;
    if ((pci->vendor_id == VENDOR_INTEL && pci->domain == 0 && pci->bus == 0 && pci->dev == 2) ||
        (pci->vendor_id == VENDOR_AMD && (pci->device_id & ~0xfff) == DEVICES_AMD_APU))
        return HT_GPU_INTEGRATED;
    return pci->class_id == CLASS_VGA ? HT_GPU_DISPLAY : HT_GPU_COMPUTE;
}

/* OS devices cannot decide: a GPU may have none, and a console may have one. */
static bool is_gpu(hwloc_obj_t object)
{
    const struct hwloc_pcidev_attr_s *pci = &object->attr->pcidev;

    if (pci->class_id >> 8 == BASE_CLASS_DISPLAY)
        return !is_console(pci);
    return pci->class_id >> 8 == BASE_CLASS_ACCELERATOR &&
           (pci->vendor_id == VENDOR_AMD || pci->vendor_id == VENDOR_NVIDIA ||
            ht_os_device(object, HWLOC_OBJ_OSDEV_GPU) ||
            ht_os_device(object, HWLOC_OBJ_OSDEV_COPROC));
}

static bool is_efa(const struct hwloc_pcidev_attr_s *pci)
{
    return pci->vendor_id == VENDOR_AMAZON && (pci->device_id & ~0xf) == DEVICES_EFA;
}

static bool is_slingshot(const struct hwloc_pcidev_attr_s *pci)
{
    return pci->vendor_id == VENDOR_CRAY ||
           (pci->vendor_id == VENDOR_HPE && pci->device_id == DEVICE_CASSINI_2);
}

static enum ht_device_kind kind_of(hwloc_obj_t object)
{
    if (object->type != HWLOC_OBJ_PCI_DEVICE)
        return object->type == HWLOC_OBJ_BRIDGE && !ht_pci_of(object) ? HT_DEVICE_HOST_BRIDGE
                                                                      : HT_DEVICE_OTHER;
    if (is_gpu(object))
        return HT_DEVICE_GPU;

    const struct hwloc_pcidev_attr_s *pci = &object->attr->pcidev;
    bool has_verbs = ht_os_device(object, HWLOC_OBJ_OSDEV_OPENFABRICS);

    if (pci->class_id == CLASS_INFINIBAND || pci->class_id == CLASS_FABRIC ||
        pci->class_id == CLASS_SERIAL_INFINIBAND)
        return HT_DEVICE_FABRIC;
    if (pci->class_id >> 8 != BASE_CLASS_NETWORK)
        return HT_DEVICE_OTHER;
    if (is_slingshot(pci)) /* which calls itself Ethernet */
        return HT_DEVICE_FABRIC;
    if (pci->class_id == CLASS_ETHERNET)
        return has_verbs || is_efa(pci) ? HT_DEVICE_RDMA_ETHERNET : HT_DEVICE_ETHERNET;
    return has_verbs ? HT_DEVICE_FABRIC : HT_DEVICE_OTHER; /* older InfiniBand cards; Wi-Fi */
}

static enum ht_driver driver_of(hwloc_obj_t object, const struct ht_device *device)
{
    const struct hwloc_pcidev_attr_s *pci = &object->attr->pcidev;

    if (device->kind == HT_DEVICE_GPU)
        return pci->vendor_id == VENDOR_NVIDIA  ? HT_DRIVER_CUDA
               : pci->vendor_id == VENDOR_AMD   ? HT_DRIVER_ROCM
               : pci->vendor_id == VENDOR_INTEL ? HT_DRIVER_LEVEL_ZERO
                                                : HT_DRIVER_NONE;
    if (!ht_device_is_nic(device))
        return HT_DRIVER_NONE;
    return is_slingshot(pci)                    ? HT_DRIVER_CXI
           : is_efa(pci)                        ? HT_DRIVER_EFA
           : device->kind == HT_DEVICE_ETHERNET ? HT_DRIVER_SOCKETS
                                                : HT_DRIVER_VERBS;
}

void ht_device_classify(hwloc_obj_t object, struct ht_device *device)
{
    const struct hwloc_pcidev_attr_s *pci = ht_pci_of(object);

    device->kind = kind_of(object);
    if (!pci)
        return;
    device->driver = driver_of(object, device);
    device->model = pci->device_id;
    snprintf(device->bus_id, sizeof device->bus_id, HT_BUS_ID_FORMAT, (unsigned)pci->domain,
             pci->bus, pci->dev, pci->func);
}
