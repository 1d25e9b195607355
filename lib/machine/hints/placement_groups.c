/* Groups on a described machine, with no MPI job. */
#include "base/alloc.h"
#include "machine/hints/groups.h"

static int group_one_host(const struct ht_hint *hint, const struct ht_placement *placement,
                          const struct ht_job *job, int index, struct ht_verdict by_rank[])
{
    struct ht_host host = {0};
    struct ht_verdict *verdicts = NULL;

    int status = ht_placement_host(placement, index, &host);
    if (status == HIERTOPO_SUCCESS)
        status = HT_ALLOC(verdicts, host.count);
    for (int i = 0; status == HIERTOPO_SUCCESS && i < host.count; i++) {
        int rank = host.processes[i].rank;

        /* A live job's placement has one node a host, but each rank may have seen its own. */
        host.processes[i].place = job->places[rank];
        verdicts[i] = by_rank[rank];
    }
    if (status == HIERTOPO_SUCCESS)
        status = ht_group_host(hint, &host, verdicts);
    for (int i = 0; status == HIERTOPO_SUCCESS && i < host.count; i++)
        by_rank[host.processes[i].rank] = verdicts[i];
    free(verdicts);
    free(host.processes);
    return status;
}

int ht_group_placement(const struct ht_hint *hint, const struct ht_placement *placement,
                       const struct ht_job *job, const struct ht_options *options,
                       struct ht_verdict verdicts[])
{
    int status = HIERTOPO_SUCCESS;

    if (hint->rule == HT_RULE_FILESYSTEM)
        return ht_fail(HIERTOPO_ERR_HINT, "hint 'filesystem' needs running processes, and a "
                                          "described machine has none");
    if (!ht_hint_is_per_host(hint))
        return ht_group_job(hint, job, options, verdicts);
    for (int index = 0; status == HIERTOPO_SUCCESS && index < placement->host_count; index++)
        status = group_one_host(hint, placement, job, index, verdicts);
    return status;
}
