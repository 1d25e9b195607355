/* The public questions to a machine. */
#include "base/alloc.h"
#include "base/sized.h"
#include "machine/devices/device.h"
#include "machine/hints/groups.h"

#include <string.h>

_Static_assert(HT_BUS_ID_SIZE == HIERTOPO_MAX_BUS_ID, "bus ids are copied whole");
_Static_assert(HT_DEVICE_NAMES_SIZE == HIERTOPO_MAX_DEVICE_NAMES, "names are copied whole");
_Static_assert(HT_UUID_SIZE == HIERTOPO_MAX_UUID, "UUIDs are copied whole");

static const hiertopo_device no_device = {.size = sizeof no_device,
                                          .number = HIERTOPO_NONE,
                                          .ordinal = HIERTOPO_NONE,
                                          .partition = HIERTOPO_NONE};

int hiertopo_machine_rank_count(const hiertopo_machine *machine)
{
    return machine ? machine->size : 0;
}

static bool has_rank(const hiertopo_machine *machine, int rank)
{
    return machine && rank >= 0 && rank < machine->size;
}

int hiertopo_machine_host(const hiertopo_machine *machine, int rank, const char **name)
{
    int host = has_rank(machine, rank) ? machine->places[rank].host : HIERTOPO_NONE;

    if (name)
        *name = host == HIERTOPO_NONE ? NULL : ht_host_name(machine, host);
    return host;
}

int hiertopo_machine_binding(const hiertopo_machine *machine, int rank, int capacity,
                             int processors[])
{
    struct ht_cpuset binding;
    int count = 0;

    if (!has_rank(machine, rank))
        return HIERTOPO_NONE;
    ht_machine_binding(machine, rank, &binding);
    for (int cpu = -1; (cpu = ht_cpuset_next(&binding, cpu)) >= 0; count++)
        if (processors && count < capacity)
            processors[count] = cpu;
    return count;
}

static int clear_device(hiertopo_device *device, const char *name)
{
    HT_TRY(ht_sized_check(device, name));
    ht_sized_copy(device, &no_device);
    return HIERTOPO_SUCCESS;
}

int ht_devices_clear(hiertopo_device *gpu, hiertopo_device *nic)
{
    int status = clear_device(nic, "nic");

    HT_TRY(clear_device(gpu, "gpu"));
    return status;
}

static void describe_device(const struct ht_node *node, int index, hiertopo_device *theirs)
{
    hiertopo_device device = no_device;

    if (index == HT_ABSENT)
        return;
    device.number = node->devices[index].number;
    memcpy(device.bus_id, node->devices[index].bus_id, sizeof device.bus_id);
    memcpy(device.names, node->devices[index].names, sizeof device.names);
    memcpy(device.uuid, node->devices[index].uuid, sizeof device.uuid);
    if (node->devices[index].partition_count > 1)
        device.partition = node->devices[index].partition;
    ht_sized_copy(theirs, &device);
}

int hiertopo_machine_devices(const hiertopo_machine *machine, int rank, hiertopo_device *gpu,
                             hiertopo_device *nic)
{
    HT_TRY(ht_devices_clear(gpu, nic));
    if (!has_rank(machine, rank))
        return ht_fail(HIERTOPO_ERR_ARG, "rank %d is not in [0, %d)", rank,
                       hiertopo_machine_rank_count(machine));

    const struct ht_place *place = &machine->places[rank];
    describe_device(ht_host_node(machine, place->host), place->gpu, gpu);
    describe_device(ht_host_node(machine, place->host), place->nic, nic);
    return HIERTOPO_SUCCESS;
}

int hiertopo_machine_groups(const hiertopo_machine *machine, const char *hint, int groups[])
{
    HT_AUTO_FREE struct ht_verdict *verdicts = NULL;
    struct ht_hint parsed;

    if (!machine || !hint || !groups)
        return ht_fail(HIERTOPO_ERR_ARG, "the machine, the hint or groups is NULL");
    HT_TRY(ht_hint_parse(hint, &parsed));
    HT_TRY(HT_ALLOC(verdicts, machine->size));

    HT_TRY(ht_group_machine(&parsed, machine, verdicts));
    for (int rank = 0; rank < machine->size; rank++)
        groups[rank] = verdicts[rank].color;
    return HIERTOPO_SUCCESS;
}
