#include "launch/place/choose.h"

#include "base/log.h"
#include "launch/place/bound.h"

/* One binding for all ranks is the job's, and so is a cgroup's. */
static bool has_own_binding(const struct ht_placing *placing)
{
    if (placing->knows_others)
        return !ht_share_one_binding(&placing->host);
    return placing->host.processes[placing->rank].bound && placing->is_narrowed;
}

int ht_placing_choose(struct ht_placing *placing)
{
    struct ht_host *host = &placing->host;
    const struct ht_process own = host->processes[placing->rank];

    if (has_own_binding(placing)) {
        ht_log("the launcher has bound this rank, and that binding stands");
        return placing->knows_others ? ht_devices_follow(host)
                                     : ht_devices_follow_alone(host, placing->rank);
    }
    placing->is_bound_by_us = placing->knows_others = true;
    HT_TRY(ht_place_ranks(host,
                          placing->is_discovered && !own.bound ? &host->node->allowed : &own.cpus,
                          placing->width));
    return ht_devices_follow(host);
}

/* Unknown ranks are taken to have bindings as wide, spread evenly over the node. */
int ht_placing_count_sharers(const struct ht_placing *placing, int rank)
{
    const struct ht_host *host = &placing->host;
    const struct ht_cpuset *cpus = &host->processes[rank].cpus;
    int sharers = 0;

    if (!placing->knows_others)
        return (int)(((int64_t)host->count * ht_cpuset_count(cpus) - 1) / host->node->cpu_count) +
               1;
    for (int i = 0; i < host->count; i++)
        sharers += ht_cpuset_overlaps(cpus, &host->processes[i].cpus);
    return sharers;
}

bool ht_placing_is_far_from_gpus(const struct ht_placing *placing)
{
    for (int i = 0; i < placing->host.count; i++)
        if ((placing->knows_others || i == placing->rank) &&
            ht_is_far_from_gpu(placing->host.node, &placing->host.processes[i]))
            return true;
    return false;
}
