#include "machine/devices/drivers.h"

#include "base/reader.h"
#include "base/status.h"
#include "base/words.h"

#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PCI "/sys/bus/pci/devices/%s"
#define KFD_NODE "/sys/class/kfd/kfd/topology/nodes/%d"
#define TEXT_SIZE 4096

static const char *rooted(char path[PATH_MAX], const char *format, ...) HT_PRINTF(2);

static const char *rooted(char path[PATH_MAX], const char *format, ...)
{
    int used = snprintf(path, PATH_MAX, "%.2000s", ht_getenv_text("HWLOC_FSROOT"));
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(path + used, (size_t)(PATH_MAX - used), format, arguments);
    va_end(arguments);
    return path;
}

static const char *read_text(const char *path, char text[TEXT_SIZE])
{
    ht_read_start(path, text, TEXT_SIZE);
    return text;
}

/* What follows the key that starts a line; empty if none does. */
static const char *value_of(const char *text, const char *key)
{
    for (const char *at = text; (at = strstr(at, key)); at++)
        if (at == text || at[-1] == '\n')
            return at + strlen(key);
    return "";
}

static unsigned long long number_of(const char *text, const char *key)
{
    return strtoull(value_of(text, key), NULL, 10);
}

/* The caller frees them with globfree(). */
static size_t find(const char *pattern, glob_t *found)
{
    *found = (glob_t){0};
    return glob(pattern, GLOB_BRACE, NULL, found) == 0 ? found->gl_pathc : 0;
}

static int count_matches(const char *pattern)
{
    glob_t found;
    size_t count = find(pattern, &found);

    globfree(&found);
    return (int)count;
}

static const char *base_name(const char *path)
{
    return strrchr(path, '/') + 1;
}

/* access() asks the device cgroup too. */
static bool may_open(const char *path)
{
    return access(path, R_OK | W_OK) == 0;
}

static void add(struct ht_driver_gpus *gpus, const struct ht_driver_gpu *gpu)
{
    if (gpus->count < HT_MAX_GPUS)
        gpus->items[gpus->count++] = *gpu;
}

static void add_nvidia(const char *bus_id, struct ht_driver_gpus *gpus)
{
    struct ht_driver_gpu gpu = {0};
    char path[PATH_MAX];
    char text[TEXT_SIZE];

    read_text(rooted(path, "/proc/driver/nvidia/gpus/%s/information", bus_id), text);
    snprintf(gpu.bus_id, sizeof gpu.bus_id, "%s", bus_id);
    /* It is question marks until the GPU has been used. */
    if (sscanf(value_of(text, "GPU UUID:"), "%47s", gpu.uuid) != 1 || strchr(gpu.uuid, '?'))
        *gpu.uuid = '\0';
    gpu.is_allowed = *value_of(text, "Device Minor:") &&
                     may_open(rooted(path, "/dev/nvidia%llu", number_of(text, "Device Minor:")));
    add(gpus, &gpu);
}

static void list_nvidia(struct ht_driver_gpus *gpus)
{
    char path[PATH_MAX];
    glob_t found;

    /* The device files are made when a GPU is first used, and cannot be asked before. */
    bool has_files = access(rooted(path, "/dev/nvidiactl"), F_OK) == 0;
    size_t count = find(rooted(path, "/proc/driver/nvidia/gpus/*"), &found);
    for (size_t i = 0; i < count; i++)
        add_nvidia(base_name(found.gl_pathv[i]), gpus);
    globfree(&found);
    for (int i = 0; !has_files && i < gpus->count; i++)
        gpus->items[i].is_allowed = true;
}

/* The driver refuses to describe a GPU that the device cgroup forbids. */
static void add_amd(const char *properties, struct ht_driver_gpus *gpus)
{
    unsigned location = (unsigned)number_of(properties, "location_id ");
    struct ht_driver_gpu gpu = {0};
    char path[PATH_MAX];

    if (!*properties)
        add(gpus, &gpu);
    if (number_of(properties, "simd_count ") == 0)
        return;
    snprintf(gpu.bus_id, sizeof gpu.bus_id, HT_BUS_ID_FORMAT,
             (unsigned)number_of(properties, "domain "), location >> 8 & 0xff, location >> 3 & 0x1f,
             0);
    /* Kernels give a partition's number in place of the PCI function, above it, or not at all. */
    gpu.partition = (int)((location & 7) | location >> 28);
    for (int i = 0; i < gpus->count; i++)
        if (strcmp(gpus->items[i].bus_id, gpu.bus_id) == 0 &&
            gpus->items[i].partition == gpu.partition)
            gpu.partition++;
    if (number_of(properties, "unique_id "))
        snprintf(gpu.uuid, sizeof gpu.uuid, "GPU-%016llx", number_of(properties, "unique_id "));
    gpu.is_allowed =
        may_open(rooted(path, "/dev/dri/renderD%llu", number_of(properties, "drm_render_minor ")));
    add(gpus, &gpu);
}

static void list_amd(struct ht_driver_gpus *gpus)
{
    char path[PATH_MAX];
    char text[TEXT_SIZE];

    for (int node = 0; access(rooted(path, KFD_NODE, node), F_OK) == 0; node++)
        add_amd(read_text(rooted(path, KFD_NODE "/properties", node), text), gpus);
}

/* The older driver has a GT for each tile, and on the processor's own graphics one for video. */
static int count_tiles(const char *bus_id)
{
    char path[PATH_MAX];
    int tiles = count_matches(rooted(path, PCI "/{tile[0-9],drm/card*/gt/gt[0-9]}", bus_id));

    return tiles > 0 && strcmp(bus_id, "0000:00:02.0") != 0 ? tiles : 1;
}

static int compare_gpus(const void *left, const void *right)
{
    const struct ht_driver_gpu *a = left;
    const struct ht_driver_gpu *b = right;
    int order = strcmp(a->bus_id, b->bus_id);

    return order ? order : a->partition - b->partition;
}

static void list_intel(struct ht_driver_gpus *gpus)
{
    char path[PATH_MAX];
    glob_t found;

    size_t count = find(rooted(path, "/sys/bus/pci/drivers/{i915,xe}/*:*/drm/renderD*"), &found);
    for (size_t i = 0; i < count; i++) {
        char *render = found.gl_pathv[i];
        struct ht_driver_gpu gpu = {.is_allowed =
                                        may_open(rooted(path, "/dev/dri/%s", base_name(render)))};

        render[base_name(render) - render - strlen("/drm/")] = '\0';
        snprintf(gpu.bus_id, sizeof gpu.bus_id, "%s", base_name(render));
        for (int tiles = count_tiles(gpu.bus_id); gpu.partition < tiles; gpu.partition++)
            add(gpus, &gpu);
    }
    globfree(&found);
    qsort(gpus->items, (size_t)gpus->count, sizeof *gpus->items, compare_gpus);
}

void ht_driver_list_gpus(enum ht_driver driver, struct ht_driver_gpus *gpus)
{
    gpus->count = 0;
    if (driver == HT_DRIVER_CUDA)
        list_nvidia(gpus);
    else if (driver == HT_DRIVER_ROCM)
        list_amd(gpus);
    else if (driver == HT_DRIVER_LEVEL_ZERO)
        list_intel(gpus);
}

bool ht_device_is_present(const struct ht_device *device)
{
    char path[PATH_MAX];
    char text[TEXT_SIZE];

    read_text(rooted(path, PCI "/device", device->bus_id), text);
    return *text && strtol(text, NULL, 16) == device->model;
}

bool ht_nic_is_down(const char *bus_id)
{
    char path[PATH_MAX];
    char text[TEXT_SIZE];
    size_t down = 0;
    glob_t found;

    size_t count = find(rooted(path, PCI "/net/*/operstate", bus_id), &found);
    for (size_t i = 0; i < count; i++)
        down += strcmp(read_text(found.gl_pathv[i], text), "down\n") == 0;
    globfree(&found);
    return count > 0 && down == count;
}

/* N in the last "uverbsN" of a path. */
static int uverbs_in(const char *path)
{
    const char *last = path;

    for (const char *at = path; (at = strstr(at, "/uverbs")); at++)
        last = at;
    return (int)strtol(last + strlen("/uverbs"), NULL, 10);
}

/* HT_ABSENT if sysfs does not say, neither below the PCI device nor in the class. */
static int uverbs_number(const char *bus_id, const char *name)
{
    char path[PATH_MAX];
    char text[TEXT_SIZE];
    int number = HT_ABSENT;
    glob_t found;

    if (find(rooted(path, PCI "/infiniband_verbs/uverbs[0-9]*", bus_id), &found) > 0)
        number = uverbs_in(found.gl_pathv[0]);
    globfree(&found);
    if (number != HT_ABSENT || !name)
        return number;

    size_t count = find(rooted(path, "/sys/class/infiniband_verbs/uverbs[0-9]*/ibdev"), &found);
    for (size_t i = 0; i < count; i++) {
        read_text(found.gl_pathv[i], text);
        if (strcmp(ht_trim(text), name) == 0)
            number = uverbs_in(found.gl_pathv[i]);
    }
    globfree(&found);
    return number;
}

bool ht_nic_is_forbidden(const char *bus_id, const char *verbs_name)
{
    char path[PATH_MAX];
    int cxi = ht_cxi_number(bus_id);

    if (cxi != HT_ABSENT)
        return count_matches(rooted(path, "/dev/cxi[0-9]*")) > 0 &&
               !may_open(rooted(path, "/dev/cxi%d", cxi));

    int uverbs = uverbs_number(bus_id, verbs_name);
    return uverbs != HT_ABSENT && !may_open(rooted(path, "/dev/infiniband/uverbs%d", uverbs));
}

int ht_cxi_number(const char *bus_id)
{
    char path[PATH_MAX];
    int number = HT_ABSENT;
    glob_t found;

    if (find(rooted(path, PCI "/cxi/cxi[0-9]*", bus_id), &found) > 0)
        number = (int)strtol(base_name(found.gl_pathv[0]) + strlen("cxi"), NULL, 10);
    globfree(&found);
    return number;
}
