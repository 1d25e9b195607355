#include "launch/pin.h"

#include "base/alloc.h"
#include "launch/cores.h"
#include "launch/place/place.h"

#include <string.h>

/* A process that has its core to itself gets all its threads. */
static void widen_to_lone_core(const struct ht_cores *cores, const struct ht_cpuset *allowed,
                               const int loads[], struct ht_cpuset *pin)
{
    for (const struct ht_core *core = cores->items; core < cores->items + cores->count; core++) {
        struct ht_cpuset threads = {0};

        if (ht_core_load(core, loads) != 1)
            continue;
        ht_core_add_to(core, &threads);
        for (int i = 0; i < core->cpu_count && ht_cpuset_overlaps(pin, &threads); i++)
            if (ht_cpuset_has(allowed, core->cpus[i].number))
                ht_cpuset_add(pin, core->cpus[i].number);
    }
}

int ht_choose_pins(const struct ht_host *host, struct ht_cpuset pins[])
{
    HT_AUTO(ht_cores_free) struct ht_cores cores = {0};
    HT_AUTO_FREE int *loads = NULL;
    const struct ht_process *all = host->processes;
    const bool is_shared = host->count > 1 && ht_share_one_binding(host);

    memset(pins, 0, (size_t)host->count * sizeof *pins);
    HT_TRY(ht_cores_list(host->node, &host->node->cpuset, &cores));
    HT_TRY(HT_ALLOC(loads, HT_MAX_CPUS));
    for (int i = 0; i < host->count && !is_shared; i++)
        if (!ht_cpuset_within(&host->node->allowed, &all[i].cpus))
            for (int cpu = -1; (cpu = ht_cpuset_next(&all[i].cpus, cpu)) >= 0;)
                loads[cpu]++;
    for (int i = 0; i < host->count; i++) {
        const struct ht_cpu *idlest = ht_cores_idlest(&cores, &all[i].cpus, loads);

        if (idlest && (is_shared || ht_cpuset_within(&host->node->allowed, &all[i].cpus))) {
            loads[idlest->number]++;
            ht_cpuset_add(&pins[i], idlest->number);
        }
    }
    for (int i = 0; i < host->count; i++)
        widen_to_lone_core(&cores, &all[i].cpus, loads, &pins[i]);
    return HIERTOPO_SUCCESS;
}
