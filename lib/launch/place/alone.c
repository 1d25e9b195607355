/* A rank that knows only its own binding takes one of its nearest GPUs. The node falls into
 * neighbourhoods of that many GPUs, over which launchers deal ranks in blocks or in turn. */
#include "launch/place/bound.h"
#include "machine/devices/device.h"

#include <limits.h>

/* Yields the number of neighbourhoods; 0 if the process may use no GPU. */
static int hide_far_gpus(const struct ht_node *node, struct ht_process *process)
{
    struct ht_hidden_gpus *hidden = &process->place.hidden_gpus;
    int distances[HT_MAX_GPUS];
    int least = INT_MAX;
    int count = 0;
    int visible = 0;
    int nearest = 0;

    for (int d = 0; d < node->device_count; d++) {
        const struct ht_device *gpu = &node->devices[d];

        if (gpu->kind != HT_DEVICE_GPU)
            continue;
        distances[count] =
            ht_gpu_is_hidden(hidden, gpu) ? INT_MAX : ht_device_distance(node, process, gpu);
        least = distances[count] < least ? distances[count] : least;
        visible += distances[count++] < INT_MAX;
    }
    for (int number = 0; number < count; number++) {
        if (distances[number] > least)
            ht_gpu_hide(hidden, number);
        else
            nearest++;
    }
    return visible ? visible / nearest : 0;
}

/* Which of `parts` equal parts of the node's cores the process starts in. */
static int part_of(const struct ht_node *node, const struct ht_process *process, int parts)
{
    const struct ht_cpu *first = ht_node_cpu(node, ht_cpuset_next(&process->cpus, -1));
    int before = 0;

    for (const struct ht_cpu *cpu = node->cpus; cpu < node->cpus + node->cpu_count; cpu++)
        before += first->core_index < 0 ? cpu < first : cpu->core_index < first->core_index;
    return before * parts / node->cpu_count;
}

int ht_devices_follow_alone(struct ht_host *host, int index)
{
    struct ht_process own = host->processes[index];
    int parts = hide_far_gpus(host->node, &own);
    struct ht_host near = {host->node, parts ? (host->count + parts - 1) / parts : 1,
                           host->processes};
    int turn = index % near.count;

    if (parts && index / near.count != part_of(host->node, &own, parts))
        turn = index / parts;
    for (int i = 0; i < near.count; i++)
        near.processes[i] = own;

    int status = ht_devices_assign(&near);
    host->processes[index] = near.processes[turn];
    return status;
}
