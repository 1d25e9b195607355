#include "machine/host.h"

#include "base/alloc.h"
#include "base/status.h"
#include "machine/devices/device.h"

void ht_host_free(struct ht_host *host)
{
    free(host->processes);
}

void ht_process_place(const struct ht_node *node, const struct ht_cpuset *binding,
                      struct ht_process *process)
{
    process->bound =
        ht_cpuset_overlaps(binding, &node->cpuset) && !ht_cpuset_within(&node->cpuset, binding);
    process->cpus = process->bound ? *binding : node->cpuset;
    if (process->bound)
        ht_node_locate(node, &process->cpus, &process->place.objects);
    else
        process->place.objects = node->whole;
}

static int count_gpus_in_use(const struct ht_host *host)
{
    int count = 0;

    for (int device = 0; device < host->node->device_count; device++) {
        bool used = false;
        for (int i = 0; !used && i < host->count; i++)
            used = host->processes[i].place.gpu == device;
        count += used;
    }
    return count;
}

int ht_host_share_out(struct ht_host *host)
{
    for (int i = 0; i < host->count; i++) {
        struct ht_place *place = &host->processes[i].place;

        /* The remainder is dealt out too, so that the shares add up to the whole. */
        place->memory = host->node->memory / (uint64_t)host->count +
                        ((uint64_t)i < host->node->memory % (uint64_t)host->count);
    }

    int status = ht_devices_assign(host);
    int gpus = count_gpus_in_use(host);
    for (int i = 0; i < host->count; i++)
        host->processes[i].place.gpu_width = gpus ? (host->node->cpu_count + gpus - 1) / gpus : 0;
    return status;
}
