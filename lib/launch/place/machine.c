#include "launch/place/machine.h"

#include "base/alloc.h"
#include "base/log.h"
#include "launch/place/bound.h"
#include "launch/place/place.h"
#include "machine/devices/visible.h"

#include <stdlib.h>
#include <string.h>

void ht_machine_hide_devices(hiertopo_machine *machine)
{
    for (int index = 0; index < machine->node_count; index++) {
        struct ht_node *node = &machine->nodes[index].node;
        struct ht_visible visible;

        if (node->device_count == 0)
            continue;
        ht_nics_select(node, machine->options.nics);
        ht_visible_read(node, false, &visible);
        if (*visible.doubt)
            ht_log("ranks get no GPU: %s", visible.doubt);
        for (int rank = 0; rank < machine->size; rank++)
            if (machine->places[rank].node == index)
                machine->places[rank].hidden_gpus = visible.hidden;
    }
}

static bool is_alike(const struct ht_host *a, const struct ht_host *b)
{
    if (a->node != b->node || a->count != b->count)
        return false;
    for (int i = 0; i < a->count; i++)
        if (memcmp(&a->processes[i].place.hidden_gpus, &b->processes[i].place.hidden_gpus,
                   sizeof(struct ht_hidden_gpus)) != 0)
            return false;
    return true;
}

static int copy_places(const struct ht_host *from, int index, hiertopo_machine *machine)
{
    int count;
    const int *ranks = ht_host_ranks(machine, index, &count);

    for (int i = 0; i < count; i++) {
        HT_TRY(ht_machine_bind(machine, ranks[i], &from->processes[i].cpus));
        machine->places[ranks[i]].gpu = from->processes[i].place.gpu;
        machine->places[ranks[i]].nic = from->processes[i].place.nic;
    }
    return HIERTOPO_SUCCESS;
}

static int place_alike(struct ht_host *host, const struct ht_cpuset *allowed,
                       struct ht_rank_width width)
{
    HT_AUTO_FREE struct ht_rank_width *widths = NULL;

    HT_TRY(HT_ALLOC(widths, host->count));
    for (int i = 0; i < host->count; i++)
        widths[i] = width;

    return ht_place_ranks(host, allowed, widths);
}

/* `last` is the host that was last placed on a whole node: most hosts of a job are alike. */
static int place_host(hiertopo_machine *machine, int index, struct ht_rank_width width, bool unbind,
                      struct ht_host *last)
{
    HT_AUTO(ht_host_free) struct ht_host host = {0};

    HT_TRY(ht_machine_host(machine, index, &host));
    if (host.node->cpu_count == 0)
        return HIERTOPO_SUCCESS;

    const bool is_shared = ht_share_one_binding(&host);
    const bool has_node = unbind || (is_shared && !host.processes[0].bound);
    const struct ht_cpuset allowed = has_node ? host.node->allowed : host.processes[0].cpus;
    if (has_node && is_alike(&host, last))
        return copy_places(last, index, machine);
    if (has_node || (is_shared && host.count > 1))
        HT_TRY(place_alike(&host, &allowed, width));
    HT_TRY(ht_devices_follow(&host));
    HT_TRY(copy_places(&host, index, machine));
    if (has_node) {
        ht_host_free(last);
        *last = host;
        host.processes = NULL;
    }
    return HIERTOPO_SUCCESS;
}

int ht_machine_place(hiertopo_machine *machine, int cores, bool unbind)
{
    const struct ht_rank_width width = {cores, ht_threads_wanted()};
    HT_AUTO(ht_host_free) struct ht_host last = {0};

    for (int index = 0; index < machine->hosts.count; index++)
        HT_TRY(place_host(machine, index, width, unbind, &last));
    return HIERTOPO_SUCCESS;
}
