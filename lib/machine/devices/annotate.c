/* GPUs get the names that hwloc's GPU backends would give them, one for each partition. */
#include "base/status.h"
#include "machine/devices/drivers.h"
#include "machine/devices/read.h"

#include <string.h>

/* The GPUs of one driver. */
struct vendor_gpus {
    struct ht_driver_gpus listed;
    int function_count;
    bool are_alike;
    int model;
    bool has_unknown; /* the driver lists some without saying where they are */
};

static int add_info(hwloc_obj_t object, const char *key, const char *value)
{
    if (hwloc_obj_add_info(object, key, value) != 0)
        return ht_fail(HIERTOPO_ERR_NOMEM, "out of memory for an hwloc attribute");
    return HIERTOPO_SUCCESS;
}

static int add_name(hwloc_obj_t object, const char *prefix, int number)
{
    char name[64];

    snprintf(name, sizeof name, "%s%d", prefix, number);
    return add_info(object, HT_INFO_NAME, name);
}

static int name_gpu(hwloc_obj_t object, const struct ht_device *gpu, const struct vendor_gpus *all,
                    int position)
{
    if (gpu->driver != HT_DRIVER_CUDA)
        return add_name(object, gpu->driver == HT_DRIVER_ROCM ? "rsmi" : "ze", position);
    /* CUDA puts the fastest first, which cannot be told from here. */
    if (all->are_alike)
        HT_TRY(add_name(object, "cuda", position));
    return add_name(object, "nvml", position);
}

/* Where the device cgroup hides some, the others' count still tells how each is partitioned. */
static int name_partitions(hwloc_obj_t object, const struct ht_device *gpu,
                           const struct vendor_gpus *all, int before)
{
    bool by_count = all->has_unknown && all->listed.count % all->function_count == 0;
    int share = all->listed.count / all->function_count;

    for (int i = 0; i < all->listed.count; i++)
        if (by_count ? i >= before * share && i < (before + 1) * share
                     : strcmp(all->listed.items[i].bus_id, gpu->bus_id) == 0)
            HT_TRY(name_gpu(object, gpu, all, i));
    return HIERTOPO_SUCCESS;
}

/* Under HWLOC_XMLFILE the topology is a file's, which may have the names. */
static bool is_named(hwloc_obj_t object)
{
    struct ht_device gpu = {.kind = HT_DEVICE_GPU};

    ht_device_read_names(object, &gpu);
    return gpu.runtime_order != HT_ABSENT;
}

/* The next PCI device after `object` that has that driver; any NIC's for HT_DRIVER_NONE. */
static hwloc_obj_t next_device(hwloc_topology_t topology, hwloc_obj_t object, enum ht_driver driver,
                               struct ht_device *device)
{
    while ((object = hwloc_get_next_pcidev(topology, object))) {
        ht_device_classify(object, device);
        if (driver == HT_DRIVER_NONE ? ht_device_is_nic(device) : device->driver == (int)driver)
            break;
    }
    return object;
}

/* How many of its driver's PCI functions come before a GPU. hwloc lists them by locality. */
static int count_before(hwloc_topology_t topology, const struct ht_device *gpu)
{
    struct ht_device other = {0};
    int count = 0;

    for (hwloc_obj_t object = NULL; (object = next_device(topology, object, gpu->driver, &other));)
        count += strcmp(other.bus_id, gpu->bus_id) < 0;
    return count;
}

static int annotate_gpus(hwloc_topology_t topology, enum ht_driver driver)
{
    struct vendor_gpus all = {.are_alike = true};
    struct ht_device gpu = {0};

    for (hwloc_obj_t object = NULL; (object = next_device(topology, object, driver, &gpu));) {
        all.are_alike = all.are_alike && (!all.function_count || gpu.model == all.model);
        all.model = gpu.model;
        all.function_count++;
    }
    if (all.function_count == 0)
        return HIERTOPO_SUCCESS;

    ht_driver_list_gpus(driver, &all.listed);
    for (int i = 0; i < all.listed.count; i++)
        all.has_unknown = all.has_unknown || !*all.listed.items[i].bus_id;
    for (hwloc_obj_t object = NULL; (object = next_device(topology, object, driver, &gpu));)
        if (!is_named(object))
            HT_TRY(name_partitions(object, &gpu, &all, count_before(topology, &gpu)));
    return HIERTOPO_SUCCESS;
}

int ht_devices_annotate(hwloc_topology_t topology)
{
    struct ht_device nic = {0};

    for (enum ht_driver driver = HT_DRIVER_CUDA; driver <= HT_DRIVER_LEVEL_ZERO; driver++)
        HT_TRY(annotate_gpus(topology, driver));
    for (hwloc_obj_t object = NULL;
         (object = next_device(topology, object, HT_DRIVER_NONE, &nic));) {
        hwloc_obj_t verbs = ht_os_device(object, HWLOC_OBJ_OSDEV_OPENFABRICS);
        int cxi = nic.driver == HT_DRIVER_CXI ? ht_cxi_number(nic.bus_id) : HT_ABSENT;

        if (cxi != HT_ABSENT)
            HT_TRY(add_name(object, "cxi", cxi));
        if (ht_nic_is_down(nic.bus_id))
            HT_TRY(add_info(object, HT_INFO_DOWN, "1"));
        if (nic.driver != HT_DRIVER_SOCKETS &&
            ht_nic_is_forbidden(nic.bus_id, verbs ? verbs->name : NULL))
            HT_TRY(add_info(object, HT_INFO_FORBIDDEN, "1"));
    }
    return HIERTOPO_SUCCESS;
}
