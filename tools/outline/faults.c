#include "outline/faults.h"

#include "base/alloc.h"
#include "launch/place/bound.h"

const struct ht_fault_text ht_fault_texts[HT_FAULT_COUNT] = {
    [HT_UNBOUND] = {"unbound", "free to run anywhere on the host"},
    [HT_OVERLAPPING] = {"overlapping", "bound to a processor that another rank has too"},
    [HT_STRADDLING] = {"straddling", "bound across packages, or parts of NUMA nodes or L3 caches"},
    [HT_FAR] = {"far", "far from its GPU: on none of the processors that are local to it"},
};

/* Whether the binding has some, but not all, of an object's processors. */
static bool cuts_an_object(const struct ht_node *node, const struct ht_cpuset *cpus,
                           enum ht_kind kind)
{
    struct ht_cpuset inside = {0};
    struct ht_cpuset outside = {0};

    for (int i = 0; i < node->cpu_count; i++) {
        const struct ht_cpu *cpu = &node->cpus[i];

        if (cpu->objects.ids[kind] >= 0)
            ht_cpuset_add(ht_cpuset_has(cpus, cpu->number) ? &inside : &outside,
                          cpu->objects.ids[kind]);
    }
    return ht_cpuset_overlaps(&inside, &outside);
}

/* Several whole caches or NUMA nodes of one package are an ordinary binding. */
static bool straddles(const struct ht_node *node, const struct ht_process *process)
{
    const int16_t *ids = process->place.objects.ids;

    return ids[HT_PACKAGE] == HT_STRADDLES ||
           (ids[HT_NUMA] == HT_STRADDLES && cuts_an_object(node, &process->cpus, HT_NUMA)) ||
           (ids[HT_L3] == HT_STRADDLES && cuts_an_object(node, &process->cpus, HT_L3));
}

static void examine_host(const struct ht_host *host, struct ht_binding bindings[])
{
    struct ht_cpuset taken = {0};
    struct ht_cpuset shared = {0};

    for (int i = 0; i < host->count; i++) {
        const struct ht_process *process = &host->processes[i];

        for (int cpu = -1; process->bound && (cpu = ht_cpuset_next(&process->cpus, cpu)) >= 0;)
            ht_cpuset_add(ht_cpuset_has(&taken, cpu) ? &shared : &taken, cpu);
    }
    for (int i = 0; i < host->count; i++) {
        const struct ht_process *process = &host->processes[i];

        bindings[process->place.rank] = (struct ht_binding){
            .first_cpu = ht_cpuset_next(&process->cpus, -1),
            .cpu_count = ht_cpuset_count(&process->cpus),
            .has[HT_UNBOUND] = !process->bound,
            .has[HT_OVERLAPPING] = process->bound && ht_cpuset_overlaps(&process->cpus, &shared),
            .has[HT_STRADDLING] = process->bound && straddles(host->node, process),
            .has[HT_FAR] = ht_is_far_from_gpu(host->node, process),
        };
    }
}

int ht_bindings_examine(const hiertopo_machine *machine, struct ht_binding **bindings)
{
    HT_TRY(HT_ALLOC(*bindings, machine->size));
    for (int index = 0; index < machine->hosts.count; index++) {
        HT_AUTO(ht_host_free) struct ht_host host = {0};

        HT_TRY(ht_machine_host(machine, index, &host));
        examine_host(&host, *bindings);
    }
    return HIERTOPO_SUCCESS;
}
