#include "machine/devices/read.h"

#include "base/alloc.h"

#include <string.h>

/* A device may hang off memory that has no processors. */
static void find_local_cpus(const struct ht_node *node, hwloc_obj_t object,
                            struct ht_device *device)
{
    for (; object && !device->width; object = object->parent) {
        for (int i = 0; object->cpuset && i < node->cpu_count; i++) {
            if (hwloc_bitmap_isset(object->cpuset, (unsigned)node->cpus[i].number)) {
                ht_cpuset_add(&device->local_cpus, node->cpus[i].number);
                device->width++;
            }
        }
    }
    ht_node_locate(node, &device->local_cpus, &device->objects);
}

static uint64_t pci_address(hwloc_obj_t object)
{
    const struct hwloc_pcidev_attr_s *pci = ht_pci_of(object);

    if (!pci)
        return UINT64_MAX;
    return (uint64_t)pci->domain << 24 | (uint64_t)pci->bus << 16 | (uint64_t)pci->dev << 8 |
           pci->func;
}

static int compare_objects(const void *left, const void *right)
{
    hwloc_obj_t a = *(const hwloc_obj_t *)left;
    hwloc_obj_t b = *(const hwloc_obj_t *)right;

    if (pci_address(a) != pci_address(b))
        return pci_address(a) < pci_address(b) ? -1 : 1;
    if (a->type != b->type)
        return a->type < b->type ? -1 : 1;
    return (a->logical_index > b->logical_index) - (a->logical_index < b->logical_index);
}

/* The bridges, the PCI devices, and the OS devices that belong to neither, in PCI order. A GPU is
 * listed once for each partition. Yields the count, and only counts if `objects` is NULL. */
static int list_objects(hwloc_topology_t topology, hwloc_obj_t objects[])
{
    static const int depths[] = {HWLOC_TYPE_DEPTH_BRIDGE, HWLOC_TYPE_DEPTH_PCI_DEVICE,
                                 HWLOC_TYPE_DEPTH_OS_DEVICE};
    int count = 0;

    for (size_t i = 0; i < HT_COUNT(depths); i++) {
        for (hwloc_obj_t object = hwloc_get_obj_by_depth(topology, depths[i], 0); object;
             object = object->next_cousin) {
            if (object->type == HWLOC_OBJ_OS_DEVICE && hwloc_obj_type_is_io(object->parent->type))
                continue;
            for (int copies = ht_partition_count(object); copies > 0; copies--, count++)
                if (objects)
                    objects[count] = object;
        }
    }
    if (objects)
        qsort(objects, (size_t)count, sizeof *objects, compare_objects);
    return count;
}

/* Ports and virtual functions of one card have this in common. Empty if there is none. */
static const char *system_guid(hwloc_obj_t object)
{
    hwloc_obj_t verbs = ht_os_device(object, HWLOC_OBJ_OSDEV_OPENFABRICS);
    const char *guid = verbs ? hwloc_obj_get_info_by_name(verbs, "SysImageGUID") : NULL;

    if (verbs && !guid)
        guid = hwloc_obj_get_info_by_name(verbs, HT_INFO_CARD);
    return guid && strpbrk(guid, "123456789abcdef") ? guid : "";
}

/* Behind a PCI Express port the whole bus is one card. A card with links to two packages counts
 * once in each. */
static bool share_a_card(hwloc_obj_t a, hwloc_obj_t b)
{
    const struct hwloc_pcidev_attr_s *left = &a->attr->pcidev;
    const struct hwloc_pcidev_attr_s *right = &b->attr->pcidev;

    if (a->parent != b->parent || left->domain != right->domain)
        return false;
    return (left->bus == right->bus && (left->dev == right->dev || ht_pci_of(a->parent))) ||
           (*system_guid(a) && strcmp(system_guid(a), system_guid(b)) == 0);
}

static void describe(struct ht_node *node, const hwloc_obj_t objects[], int index)
{
    struct ht_device *device = &node->devices[index];
    hwloc_obj_t object = objects[index];
    const hwloc_obj_t *parent = bsearch(&object->parent, objects, (size_t)node->device_count,
                                        sizeof *objects, compare_objects);

    ht_device_classify(object, device);
    device->parent = parent ? (int)(parent - objects) : HT_ABSENT;
    device->partition = index > 0 && objects[index - 1] == object ? device[-1].partition + 1 : 0;
    device->partition_count = ht_partition_count(object);
    ht_device_read_names(object, device);
    find_local_cpus(node, object, device);
    while (ht_device_is_nic(device) && (node->devices[device->card].kind != device->kind ||
                                        !share_a_card(objects[device->card], object)))
        device->card++;
}

/* Cards that can drive a screen are there to compute if they outnumber the others. Intel's
 * integrated graphics is no GPU at all beside a card. */
static void grade_gpus(struct ht_node *node, const hwloc_obj_t objects[])
{
    int counts[HT_GPU_COMPUTE + 1] = {0};

    for (int d = 0; d < node->device_count; d++)
        if (node->devices[d].kind == HT_DEVICE_GPU)
            counts[ht_gpu_grade_of(objects[d])]++;
    for (int d = 0; d < node->device_count && counts[HT_GPU_DISPLAY] + counts[HT_GPU_COMPUTE];
         d++) {
        struct ht_device *gpu = &node->devices[d];
        enum ht_gpu_grade grade =
            gpu->kind == HT_DEVICE_GPU ? ht_gpu_grade_of(objects[d]) : HT_GPU_COMPUTE;

        gpu->is_for_display = grade == HT_GPU_INTEGRATED ||
                              (grade == HT_GPU_DISPLAY && counts[grade] <= counts[HT_GPU_COMPUTE]);
        if (grade == HT_GPU_INTEGRATED && gpu->driver == HT_DRIVER_LEVEL_ZERO)
            gpu->kind = HT_DEVICE_OTHER;
    }
}

static int number_devices(struct ht_node *node)
{
    int gpus = 0;
    int nics = 0;

    for (int d = 0; d < node->device_count; d++) {
        struct ht_device *device = &node->devices[d];

        if (device->kind == HT_DEVICE_GPU)
            device->number = gpus++;
        else
            device->number = ht_device_is_nic(device) ? nics++ : HT_ABSENT;
    }
    if (gpus > HT_MAX_GPUS)
        return ht_fail(HIERTOPO_ERR_LIMIT, "a node of %d GPUs is past the limit of %d", gpus,
                       HT_MAX_GPUS);
    return HIERTOPO_SUCCESS;
}

int ht_devices_read(hwloc_topology_t topology, struct ht_node *node)
{
    int count = list_objects(topology, NULL);
    hwloc_obj_t *objects;

    HT_TRY(HT_ALLOC(node->devices, count));
    HT_TRY(HT_ALLOC(objects, count));
    node->device_count = list_objects(topology, objects);
    for (int d = 0; d < node->device_count; d++)
        describe(node, objects, d);
    grade_gpus(node, objects);
    free(objects);
    return number_devices(node);
}
