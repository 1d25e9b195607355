/* The hints that each host decides alone. */
#include "base/alloc.h"
#include "machine/devices/device.h"
#include "machine/hints/verdicts.h"

#include <string.h>

static bool is_meant(const struct ht_device *device, const struct ht_hint *hint)
{
    if (hint->rule == HT_RULE_GPU_NUMBER)
        return device->kind == HT_DEVICE_GPU && device->number == hint->number;
    if (hint->rule == HT_RULE_BUS_ID)
        return strcmp(device->bus_id, hint->text) == 0;
    return ht_device_has_name(device, hint->text, strlen(hint->text));
}

/* Of the devices that are meant and that a process is local to, its key is the first nearest. */
static void local_device_keys(const struct ht_hint *hint, const struct ht_host *host, int keys[],
                              struct ht_verdict verdicts[])
{
    const struct ht_node *node = host->node;
    enum ht_why why = HT_WHY_NO_DEVICE;

    for (int i = 0; i < host->count; i++)
        keys[i] = HT_ABSENT;
    for (int d = 0; d < node->device_count; d++) {
        const struct ht_device *device = &node->devices[d];
        if (!is_meant(device, hint))
            continue;
        why = HT_WHY_NOT_LOCAL;
        for (int i = 0; i < host->count; i++)
            if (ht_cpuset_within(&host->processes[i].cpus, &device->local_cpus) &&
                (keys[i] == HT_ABSENT || device->width < node->devices[keys[i]].width))
                keys[i] = d;
    }
    for (int i = 0; i < host->count; i++)
        if (keys[i] == HT_ABSENT)
            ht_deny(&verdicts[i], why);
}

static enum ht_why why_none(const struct ht_node *node, const struct ht_hint *hint)
{
    for (int d = 0; d < node->device_count; d++) {
        if (hint->rule == HT_RULE_GPU && node->devices[d].kind == HT_DEVICE_GPU)
            return HT_WHY_GPUS_HIDDEN;
        if (hint->rule == HT_RULE_NIC && ht_device_is_nic(&node->devices[d]))
            return HT_WHY_NICS_OUT;
    }
    return HT_WHY_NO_DEVICE;
}

/* The host's own assignment stands, unless some processes must not count towards the loads. */
static int assigned_device_keys(const struct ht_hint *hint, const struct ht_host *host, int keys[],
                                struct ht_verdict verdicts[])
{
    HT_AUTO(ht_host_free) struct ht_host users = {.node = host->node};

    HT_TRY(HT_ALLOC(users.processes, host->count));
    for (int i = 0; i < host->count; i++)
        if (!verdicts[i].why)
            users.processes[users.count++] = host->processes[i];
    if (users.count < host->count)
        HT_TRY(ht_devices_assign(&users));

    const struct ht_process *user = users.processes;
    for (int i = 0; i < host->count; i++) {
        if (verdicts[i].why)
            continue;
        keys[i] = hint->rule == HT_RULE_GPU ? user->place.gpu : user->place.nic;
        if (keys[i] == HT_ABSENT)
            verdicts[i].why = why_none(host->node, hint);
        user++;
    }
    return HIERTOPO_SUCCESS;
}

static int count_host_bridges(const struct ht_node *node)
{
    int count = 0;

    for (int d = 0; d < node->device_count; d++)
        count += node->devices[d].kind == HT_DEVICE_HOST_BRIDGE;
    return count;
}

/* One key for each host bridge: whether it is among the nearest. */
static void mark_nearest_bridges(const struct ht_node *node, const struct ht_process *process,
                                 int keys[])
{
    int least = INT_MAX;
    int count = 0;

    for (int d = 0; d < node->device_count; d++) {
        if (node->devices[d].kind != HT_DEVICE_HOST_BRIDGE)
            continue;
        keys[count] = ht_device_distance(node, process, &node->devices[d]);
        least = keys[count] < least ? keys[count] : least;
        count++;
    }
    for (int bridge = 0; bridge < count; bridge++)
        keys[bridge] = keys[bridge] == least;
}

static int fill_keys(const struct ht_hint *hint, const struct ht_host *host, int width, int keys[],
                     struct ht_verdict verdicts[])
{
    switch (hint->rule) {
    case HT_RULE_SELF:
        for (int i = 0; i < host->count; i++)
            keys[i] = i;
        break;
    case HT_RULE_OBJECT:
        for (int i = 0; i < host->count; i++)
            keys[i] = ht_object_key(&host->processes[i].place, hint->number, &verdicts[i]);
        break;
    case HT_RULE_GPU:
    case HT_RULE_NIC:
        return assigned_device_keys(hint, host, keys, verdicts);
    case HT_RULE_GPU_NUMBER:
    case HT_RULE_BUS_ID:
    case HT_RULE_DEVICE_NAME:
        local_device_keys(hint, host, keys, verdicts);
        break;
    case HT_RULE_HOST_BRIDGES:
        if (width == 0)
            ht_deny_all(host->count, verdicts, HT_WHY_NO_DEVICE);
        for (int i = 0; i < host->count; i++)
            mark_nearest_bridges(host->node, &host->processes[i], keys + (size_t)i * (size_t)width);
        break;
    default: /* the whole host: all keys stay 0 */
        break;
    }
    return HIERTOPO_SUCCESS;
}

int ht_group_host(const struct ht_hint *hint, const struct ht_host *host,
                  struct ht_verdict verdicts[])
{
    int width = hint->rule == HT_RULE_HOST_BRIDGES ? count_host_bridges(host->node) : 1;
    HT_AUTO_FREE int *keys = NULL;

    HT_TRY(HT_ALLOC(keys, (size_t)host->count * (size_t)width));
    HT_TRY(fill_keys(hint, host, width, keys, verdicts));
    HT_TRY(ht_color_by_keys(host->count, width, keys, verdicts));
    for (int i = 0; i < host->count; i++)
        if (!verdicts[i].why)
            verdicts[i].color = host->processes[verdicts[i].color].place.rank;
    return HIERTOPO_SUCCESS;
}
