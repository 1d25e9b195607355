#include "launch/place/bound.h"

#include "base/alloc.h"
#include "machine/devices/device.h"

struct turn {
    int position; /* of the process's first core */
    int index;
};

static int compare_turns(const void *left, const void *right)
{
    const struct turn *a = left;
    const struct turn *b = right;

    return a->position != b->position ? a->position - b->position : a->index - b->index;
}

int ht_devices_follow(struct ht_host *host)
{
    HT_AUTO_FREE struct ht_process *sorted = NULL;
    HT_AUTO_FREE struct turn *turns = NULL;

    HT_TRY(HT_ALLOC(turns, host->count));
    HT_TRY(HT_ALLOC(sorted, host->count));
    for (int i = 0; i < host->count; i++)
        turns[i] = (struct turn){ht_first_core(host->node, &host->processes[i].cpus), i};
    qsort(turns, (size_t)host->count, sizeof *turns, compare_turns);
    for (int i = 0; i < host->count; i++)
        sorted[i] = host->processes[turns[i].index];
    HT_TRY(ht_devices_assign(&(struct ht_host){host->node, host->count, sorted}));
    for (int i = 0; i < host->count; i++)
        host->processes[turns[i].index] = sorted[i];
    return HIERTOPO_SUCCESS;
}

bool ht_is_far_from_gpu(const struct ht_node *node, const struct ht_process *process)
{
    return process->place.gpu != HT_ABSENT &&
           !ht_cpuset_overlaps(&process->cpus, &node->devices[process->place.gpu].local_cpus);
}

int ht_first_core(const struct ht_node *node, const struct ht_cpuset *cpus)
{
    const struct ht_cpu *cpu = ht_node_cpu(node, ht_cpuset_next(cpus, -1));

    return !cpu ? 0 : cpu->core_index >= 0 ? cpu->core_index : cpu->number;
}

int ht_count_cores(const struct ht_node *node, const struct ht_cpuset *cpus)
{
    struct ht_cpuset cores = {0};

    for (const struct ht_cpu *cpu = node->cpus; cpu < node->cpus + node->cpu_count; cpu++)
        if (ht_cpuset_has(cpus, cpu->number))
            ht_cpuset_add(&cores, cpu->objects.ids[cpu->core_index < 0 ? HT_PU : HT_CORE]);
    return ht_cpuset_count(&cores);
}

void ht_numa_nodes_of(const struct ht_node *node, const struct ht_cpuset *cpus,
                      struct ht_cpuset *numa_nodes)
{
    *numa_nodes = (struct ht_cpuset){0};
    for (const struct ht_cpu *cpu = node->cpus; cpu < node->cpus + node->cpu_count; cpu++)
        if (ht_cpuset_has(cpus, cpu->number) && cpu->numa_number >= 0 &&
            cpu->numa_number < HT_MAX_CPUS)
            ht_cpuset_add(numa_nodes, cpu->numa_number);
}
