/* The ranks are placed together, on what other processes have left if that is enough. Then each
 * rank whose cores or GPU are taken after all moves to the least used ones. */
#include "launch/place/choose.h"

#include "base/alloc.h"
#include "base/log.h"
#include "launch/cores.h"
#include "launch/place/bound.h"
#include "machine/devices/visible.h"

#include <limits.h>

/* One binding for all ranks is the job's, and so is a cgroup's. A lone rank's is the job's if the
 * rank asks for a part of it. */
static bool has_own_binding(const struct ht_placing *placing)
{
    const struct ht_process *own = &placing->host.processes[placing->rank];
    const int wanted = ht_cores_wanted(placing->widths[placing->rank]);

    if (placing->host.count > 1 && placing->has_met)
        return !ht_share_one_binding(&placing->host);
    if (placing->host.count == 1 && wanted > 0 &&
        wanted < ht_count_cores(placing->host.node, &own->cpus))
        return false;
    return own->bound && placing->is_narrowed;
}

static int core_usage(const struct ht_usage *usage, const struct ht_core *core)
{
    struct ht_cpuset cpus = {0};

    ht_core_add_to(core, &cpus);
    return ht_usage_of_cpus(usage, &cpus);
}

/* Narrows `cpus` to the least used of its cores, so that `needed` remain, if it has as many. */
static int keep_least_used(const struct ht_placing *placing, int needed, struct ht_cpuset *cpus)
{
    HT_AUTO(ht_cores_free) struct ht_cores cores = {0};

    HT_TRY(ht_cores_list(placing->host.node, cpus, &cores));
    for (int most = 0, kept = 0; kept < needed && kept < cores.count; most++) {
        *cpus = (struct ht_cpuset){0};
        kept = 0;
        for (const struct ht_core *core = cores.items; core < cores.items + cores.count; core++) {
            if (core_usage(&placing->usage, core) <= most) {
                ht_core_add_to(core, cpus);
                kept++;
            }
        }
    }
    return HIERTOPO_SUCCESS;
}

/* Counts the GPUs that a process may get and that have at most so many users. Hides the others in
 * `hidden`, unless that is NULL. */
static int count_gpus(const struct ht_placing *placing, const struct ht_process *process, int most,
                      struct ht_hidden_gpus *hidden)
{
    const struct ht_node *node = placing->host.node;
    int count = 0;

    for (const struct ht_device *gpu = node->devices; gpu < node->devices + node->device_count;
         gpu++) {
        if (gpu->kind != HT_DEVICE_GPU || ht_gpu_is_hidden(&process->place.hidden_gpus, gpu))
            continue;
        if (ht_usage_of_gpu(&placing->usage, ht_key_of_gpu(gpu)) <= most)
            count++;
        else if (hidden)
            ht_gpu_hide(hidden, gpu->number);
    }
    return count;
}

/* Only ranks that have met see the same usage, and come to the same plan with it. */
static int plan(struct ht_placing *placing, const struct ht_cpuset *allowed)
{
    struct ht_host *host = &placing->host;
    const bool avoids = placing->has_met && placing->usage.is_any;
    struct ht_cpuset cpus = *allowed;
    int needed = 0;

    for (int i = 0; avoids && i < host->count; i++) {
        struct ht_process *process = &host->processes[i];

        needed += placing->widths[i].cores ? placing->widths[i].cores : 1;
        if (count_gpus(placing, process, 0, NULL) >= host->count)
            count_gpus(placing, process, 0, &process->place.hidden_gpus);
    }
    if (!placing->knows_others)
        return ht_devices_follow_alone(host, placing->rank);
    if (placing->is_bound_by_us) {
        HT_TRY(keep_least_used(placing, needed, &cpus));
        HT_TRY(ht_place_ranks(host, &cpus, placing->widths));
    }
    return ht_devices_follow(host);
}

/* Round the list from the rank's own turn, the first with the fewest users. */
static int choose_entry(const struct ht_placing *placing, int rank)
{
    const int count = ht_list_entry(placing->opaque_list, 0, NULL);
    int best = HT_ABSENT;
    int fewest = INT_MAX;

    for (int i = 0; i < count; i++) {
        char entry[HT_SELECTOR_SIZE];

        ht_list_entry(placing->opaque_list, (rank + i) % count, entry);

        int users = ht_usage_of_gpu(&placing->usage, ht_key_of_entry(entry));
        if (users < fewest) {
            best = (rank + i) % count;
            fewest = users;
        }
    }
    return best;
}

uint32_t ht_placing_gpu_key(const struct ht_placing *placing, int rank)
{
    const int gpu = placing->host.processes[rank].place.gpu;
    char entry[HT_SELECTOR_SIZE];

    if (placing->shares[rank].entry == HT_ABSENT)
        return gpu == HT_ABSENT ? 0 : ht_key_of_gpu(&placing->host.node->devices[gpu]);
    ht_list_entry(placing->opaque_list, placing->shares[rank].entry, entry);
    return ht_key_of_entry(entry);
}

static void add_cpus(struct ht_usage *usage, const struct ht_cpuset *cpus)
{
    for (int cpu = -1; (cpu = ht_cpuset_next(cpus, cpu)) >= 0;)
        usage->cpus[cpu]++;
}

static int fullest_part(int64_t total, int parts)
{
    return parts > 0 ? (int)((total - 1) / parts) + 1 : 0;
}

/* Unknown ranks are taken to have bindings as wide, and to be spread evenly. */
static int count_sharers(struct ht_placing *placing)
{
    const struct ht_host *host = &placing->host;
    const int entries = placing->opaque_list ? ht_list_entry(placing->opaque_list, 0, NULL) : 0;
    struct ht_usage *planned;
    int on_gpu[HT_MAX_GPUS] = {0};

    HT_TRY(HT_ALLOC(planned, 1));
    for (int i = 0; placing->knows_others && i < host->count; i++) {
        add_cpus(planned, &host->processes[i].cpus);
        if (host->processes[i].place.gpu != HT_ABSENT)
            on_gpu[host->node->devices[host->processes[i].place.gpu].number]++;
    }
    for (int i = 0; i < host->count; i++) {
        const struct ht_process *process = &host->processes[i];
        struct ht_rank_share *share = &placing->shares[i];

        share->entry = entries ? i % entries : HT_ABSENT;
        share->core_sharers =
            placing->knows_others
                ? ht_usage_of_cpus(planned, &process->cpus)
                : fullest_part((int64_t)host->count * ht_cpuset_count(&process->cpus),
                               host->node->cpu_count);
        if (entries || !placing->knows_others)
            share->gpu_sharers = fullest_part(
                host->count, entries ? entries : count_gpus(placing, process, INT_MAX, NULL));
        else if (process->place.gpu != HT_ABSENT)
            share->gpu_sharers = on_gpu[host->node->devices[process->place.gpu].number];
    }
    free(planned);
    return HIERTOPO_SUCCESS;
}

/* Whether as many have it already as the plan puts there. */
static bool is_gpu_taken(const struct ht_placing *placing, int rank)
{
    const uint32_t key = ht_placing_gpu_key(placing, rank);

    return key && ht_usage_of_gpu(&placing->usage, key) >= placing->shares[rank].gpu_sharers;
}

static bool are_cores_taken(const struct ht_placing *placing, int rank)
{
    return ht_usage_of_cpus(&placing->usage, &placing->host.processes[rank].cpus) >=
           placing->shares[rank].core_sharers;
}

/* Leaves a process in sight only its own GPU, or those with fewer users if it must move. False if
 * it stays. */
static bool aim_at_gpu(const struct ht_placing *placing, int rank, struct ht_process *process)
{
    const struct ht_node *node = placing->host.node;
    const int users = !placing->opaque_list && is_gpu_taken(placing, rank)
                          ? ht_usage_of_gpu(&placing->usage, ht_placing_gpu_key(placing, rank))
                          : 0;

    for (int most = 0; most < users; most++)
        if (count_gpus(placing, process, most, NULL) > 0)
            return count_gpus(placing, process, most, &process->place.hidden_gpus);
    for (int d = 0; d < node->device_count; d++)
        if (node->devices[d].kind == HT_DEVICE_GPU && d != process->place.gpu)
            ht_gpu_hide(&process->place.hidden_gpus, node->devices[d].number);
    return false;
}

static int move_if_taken(struct ht_placing *placing, int rank, const struct ht_cpuset *allowed)
{
    struct ht_process *process = &placing->host.processes[rank];
    struct ht_process moved = *process;
    struct ht_host alone = {placing->host.node, 1, &moved};
    const struct ht_rank_width width = {placing->widths[rank].cores,
                                        ht_count_cores(alone.node, &process->cpus)};
    struct ht_cpuset cpus = *allowed;

    const bool changes_gpu = aim_at_gpu(placing, rank, &moved);
    if (placing->is_bound_by_us && (changes_gpu || are_cores_taken(placing, rank))) {
        HT_TRY(keep_least_used(placing, width.cores ? width.cores : 1, &cpus));
        if (changes_gpu || !ht_cpuset_within(&process->cpus, &cpus))
            HT_TRY(ht_place_ranks(&alone, &cpus, &width));
    }
    if (changes_gpu)
        HT_TRY(ht_devices_assign(&alone));
    moved.place.hidden_gpus = process->place.hidden_gpus;
    *process = moved;
    return HIERTOPO_SUCCESS;
}

static int settle(struct ht_placing *placing, int rank, const struct ht_cpuset *allowed)
{
    if (placing->usage.is_any)
        HT_TRY(move_if_taken(placing, rank, allowed));
    if (placing->opaque_list)
        placing->shares[rank].entry = choose_entry(placing, rank);
    if (rank == placing->rank && placing->usage.is_any) {
        placing->shares_cores = are_cores_taken(placing, rank);
        placing->shares_gpu = is_gpu_taken(placing, rank);
    }
    ht_usage_add_gpu(&placing->usage, ht_placing_gpu_key(placing, rank));
    add_cpus(&placing->usage, &placing->host.processes[rank].cpus);
    return HIERTOPO_SUCCESS;
}

int ht_placing_choose(struct ht_placing *placing)
{
    const struct ht_process *own = &placing->host.processes[placing->rank];
    const struct ht_cpuset allowed =
        placing->is_discovered && !own->bound ? placing->host.node->allowed : own->cpus;

    placing->is_bound_by_us = !has_own_binding(placing);
    placing->knows_others = placing->is_bound_by_us || placing->has_met;
    if (!placing->is_bound_by_us)
        ht_log("the launcher has bound this rank, and that binding stands");
    HT_TRY(plan(placing, &allowed));
    HT_TRY(count_sharers(placing));
    for (int rank = 0; rank < placing->host.count; rank++)
        if (placing->has_met || rank == placing->rank)
            HT_TRY(settle(placing, rank, &allowed));
    return HIERTOPO_SUCCESS;
}
