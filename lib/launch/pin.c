#include "launch/pin.h"

#include "base/alloc.h"
#include "launch/place/place.h"

#include <string.h>

/* How many processes may run on each processor, and on each core, by id. */
struct loads {
    int cpu[HT_MAX_CPUS];
    int core[HT_MAX_CPUS];
};

static int core_of(const struct ht_cpu *cpu)
{
    return cpu->objects.ids[HT_CORE] >= 0 ? cpu->objects.ids[HT_CORE] : cpu->number;
}

static void occupy(struct loads *loads, const struct ht_cpu *cpu)
{
    loads->cpu[cpu->number]++;
    loads->core[core_of(cpu)]++;
}

static bool is_free(const struct ht_host *host, int index, bool shared)
{
    return shared || ht_cpuset_within(&host->node->allowed, &host->processes[index].cpus);
}

/* Idle cores come first, then idle threads; ties go by the order of the cores in the machine. */
static bool is_better(const struct loads *loads, const struct ht_cpu *a, const struct ht_cpu *b)
{
    if (loads->cpu[a->number] != loads->cpu[b->number])
        return loads->cpu[a->number] < loads->cpu[b->number];
    if (loads->core[core_of(a)] != loads->core[core_of(b)])
        return loads->core[core_of(a)] < loads->core[core_of(b)];
    return a->core_index < b->core_index;
}

static void take_best_cpu(const struct ht_node *node, const struct ht_cpuset *allowed,
                          struct loads *loads, struct ht_cpuset *pin)
{
    const struct ht_cpu *best = NULL;

    for (int i = 0; i < node->cpu_count; i++)
        if (ht_cpuset_has(allowed, node->cpus[i].number) &&
            (!best || is_better(loads, &node->cpus[i], best)))
            best = &node->cpus[i];
    if (!best)
        return;
    occupy(loads, best);
    ht_cpuset_add(pin, best->number);
}

static void widen_to_lone_core(const struct ht_node *node, const struct ht_cpuset *allowed,
                               const struct loads *loads, struct ht_cpuset *pin)
{
    const struct ht_cpu *pinned = ht_node_cpu(node, ht_cpuset_next(pin, -1));

    if (!pinned || loads->core[core_of(pinned)] > 1)
        return;
    for (int i = 0; i < node->cpu_count; i++)
        if (core_of(&node->cpus[i]) == core_of(pinned) &&
            ht_cpuset_has(allowed, node->cpus[i].number))
            ht_cpuset_add(pin, node->cpus[i].number);
}

int ht_choose_pins(const struct ht_host *host, struct ht_cpuset pins[])
{
    const struct ht_node *node = host->node;
    bool shared = host->count > 1 && ht_share_one_binding(host);
    struct loads *loads;

    HT_TRY(HT_ALLOC(loads, 1));
    memset(pins, 0, (size_t)host->count * sizeof *pins);

    for (int i = 0; i < host->count; i++) {
        if (is_free(host, i, shared))
            continue;
        for (int cpu = 0; cpu < node->cpu_count; cpu++)
            if (ht_cpuset_has(&host->processes[i].cpus, node->cpus[cpu].number))
                occupy(loads, &node->cpus[cpu]);
    }
    for (int i = 0; i < host->count; i++)
        if (is_free(host, i, shared))
            take_best_cpu(node, &host->processes[i].cpus, loads, &pins[i]);
    for (int i = 0; i < host->count; i++)
        widen_to_lone_core(node, &host->processes[i].cpus, loads, &pins[i]);
    free(loads);
    return HIERTOPO_SUCCESS;
}
