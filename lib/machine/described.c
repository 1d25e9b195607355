/* The hosts and the job of a placement, with no MPI job at all. */
#include "base/alloc.h"
#include "machine/placement.h"

static const struct ht_placed_rank *leader_of(const struct ht_placement *placement, int host)
{
    return &placement->ranks[placement->by_host[placement->host_start[host]]];
}

int ht_placement_host(const struct ht_placement *placement, int index, struct ht_host *host)
{
    const int *ranks = placement->by_host + placement->host_start[index];

    host->node = &placement->nodes[leader_of(placement, index)->node].node;
    host->count = placement->host_start[index + 1] - placement->host_start[index];
    if (HT_ALLOC(host->processes, host->count))
        return HIERTOPO_ERR_NOMEM;

    for (int i = 0; i < host->count; i++) {
        const struct ht_placed_rank *placed = &placement->ranks[ranks[i]];
        struct ht_process *process = &host->processes[i];
        struct ht_cpuset binding;

        ht_cpuset_parse(placed->cpus, &binding);
        process->rank = process->place.world_rank = ranks[i];
        ht_process_place(&placement->nodes[placed->node].node, &binding, process);
    }
    return ht_host_complete(host);
}

static int place_host(const struct ht_placement *placement, int index, struct ht_job *job)
{
    struct ht_host host;
    int status = ht_placement_host(placement, index, &host);

    for (int i = 0; status == HIERTOPO_SUCCESS && i < host.count; i++)
        job->places[host.processes[i].rank] = host.processes[i].place;
    free(host.processes);
    return status;
}

int ht_placement_job(const struct ht_placement *placement, const char *network_path,
                     struct ht_job *job)
{
    struct ht_station *stations = NULL;

    *job = (struct ht_job){.size = placement->size};
    int status = HT_ALLOC(job->places, job->size);
    if (status == HIERTOPO_SUCCESS)
        status = HT_ALLOC(stations, placement->host_count);
    for (int host = 0; status == HIERTOPO_SUCCESS && host < placement->host_count; host++) {
        stations[host] = (struct ht_station){leader_of(placement, host)->host_name, "", ""};
        status = place_host(placement, host, job);
    }
    if (status == HIERTOPO_SUCCESS)
        status = ht_job_locate(job, stations, network_path);
    free(stations);
    return status;
}
