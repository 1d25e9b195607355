#include "machine/anonymize.h"

#include "base/alloc.h"
#include "base/words.h"
#include "machine/devices/read.h"

#include <fnmatch.h>

#define CARD_GUID "SysImageGUID"
#define PORT_LID "Port*LID"

/* hwloc adds attributes with each release, so all others are dropped. */
static bool is_kept(const char *key)
{
    static const char *const patterns[] = {"Hiertopo*", "Port*State", PORT_LID,
                                           "CPUVendor", "CPUModel",   "GPUVendor",
                                           "GPUModel",  "PCIVendor",  "PCIDevice"};

    for (size_t i = 0; i < HT_COUNT(patterns); i++)
        if (fnmatch(patterns[i], key, 0) == 0)
            return true;
    return false;
}

static bool has_guid(hwloc_obj_t device, const char *guid)
{
    const char *own = hwloc_obj_get_info_by_name(device, CARD_GUID);

    return own && strcmp(own, guid) == 0;
}

/* Devices with one GUID get one number. */
static int number_cards(hwloc_topology_t topology)
{
    for (hwloc_obj_t device = NULL; (device = hwloc_get_next_osdev(topology, device));) {
        const char *guid = hwloc_obj_get_info_by_name(device, CARD_GUID);
        hwloc_obj_t first = hwloc_get_next_osdev(topology, NULL);
        char number[16];

        if (!guid || !strpbrk(guid, "123456789abcdef"))
            continue;
        while (!has_guid(first, guid))
            first = first->next_cousin;
        snprintf(number, sizeof number, "%u", first->logical_index + 1);
        if (hwloc_obj_add_info(device, HT_INFO_CARD, number) != 0)
            return ht_fail(HIERTOPO_ERR_NOMEM, "out of memory for an hwloc attribute");
    }
    return HIERTOPO_SUCCESS;
}

/* hwloc 2 has no call that removes an attribute. Of a LID, only whether there is one counts. */
static void filter_attributes(hwloc_obj_t object)
{
    unsigned kept = 0;

    for (unsigned i = 0; i < object->infos_count; i++) {
        const struct hwloc_info_s info = object->infos[i];

        if (fnmatch(PORT_LID, info.name, 0) == 0 && *info.value)
            snprintf(info.value, sizeof "1", "%d", strtol(info.value, NULL, 0) != 0);
        if (is_kept(info.name)) {
            object->infos[kept++] = info;
        } else {
            free(info.name);
            free(info.value);
        }
    }
    object->infos_count = kept;
}

/* Linux may name an interface after its MAC address, as in enx001122334455. */
static void anonymize(hwloc_topology_t topology, hwloc_obj_t object)
{
    filter_attributes(object);
    if (object->type != HWLOC_OBJ_OS_DEVICE) {
        free(object->name);
        object->name = NULL;
    } else if (object->name && ht_holds_address(object->name)) {
        char *tail = object->name + strlen("enx");

        snprintf(tail, strlen(tail), "%u", object->logical_index);
    }
    for (hwloc_obj_t child = NULL; (child = hwloc_get_next_child(topology, object, child));)
        anonymize(topology, child);
}

int ht_anonymize(hwloc_topology_t topology)
{
    HT_TRY(number_cards(topology));
    anonymize(topology, hwloc_get_root_obj(topology));
    return HIERTOPO_SUCCESS;
}
