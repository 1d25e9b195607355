#include "comm/split/color.h"

#include "base/alloc.h"
#include "comm/gather.h"
#include "comm/split/filesystem.h"
#include "machine/hints/verdicts.h"

int ht_hint_agree(const struct ht_comm *comm, struct ht_hint *hint)
{
    struct ht_hint first = *hint;
    int mine = hint->rule == HT_RULE_NONE ? comm->size : comm->rank;
    int root;

    int status = ht_mpi_status(MPI_Allreduce(&mine, &root, 1, MPI_INT, MPI_MIN, comm->mpi));
    if (status != HIERTOPO_SUCCESS || root == comm->size)
        return status;
    status = ht_mpi_status(MPI_Bcast(&first, sizeof first, MPI_BYTE, root, comm->mpi));
    if (status != HIERTOPO_SUCCESS)
        return status;

    if (hint->rule != HT_RULE_NONE && !ht_hint_equal(hint, &first)) {
        char name[HT_HINT_NAME_SIZE];
        char other[HT_HINT_NAME_SIZE];

        status = ht_fail(HIERTOPO_ERR_HINT, "hint '%s' differs from rank %d's '%s'",
                         ht_hint_name(hint, name, sizeof name), root,
                         ht_hint_name(&first, other, sizeof other));
    }
    *hint = first;
    return ht_agree(comm, status);
}

/* What rank 0 needs for a hint that no host can decide alone. */
struct facts {
    struct ht_job job;
    struct ht_gathered directories;
};

/* Collective; the status is agreed. */
static int learn(const struct ht_site *site, const struct ht_hint *hint, struct facts *facts,
                 struct ht_verdict *verdict)
{
    const struct ht_comm *comm = site->comm;
    int key;

    if (ht_hint_is_per_host(hint))
        return HIERTOPO_SUCCESS;
    if (hint->rule != HT_RULE_FILESYSTEM)
        return ht_site_job(site, &facts->job);

    int status = ht_filesystem_key(comm, hint->text, &key, verdict);
    if (status == HIERTOPO_SUCCESS)
        status = ht_gather(comm, comm->mpi, &key, 1, sizeof key, &facts->directories);
    return status;
}

static int decide(const struct ht_site *site, const struct ht_hint *hint, const struct facts *facts,
                  struct ht_verdict verdicts[])
{
    if (ht_hint_is_per_host(hint))
        return ht_group_host(hint, &site->host, verdicts);
    if (hint->rule == HT_RULE_FILESYSTEM)
        return ht_color_by_keys(site->comm->size, 1, facts->directories.items, verdicts);
    return ht_group_job(hint, &facts->job, &site->comm->options, verdicts);
}

/* Collective. Each host's leader, or rank 0, collects the verdicts, completes and returns them. */
static int consult_leader(const struct ht_site *site, const struct ht_hint *hint,
                          const struct facts *facts, struct ht_verdict *verdict)
{
    const struct ht_comm *comm = site->comm;
    bool per_host = ht_hint_is_per_host(hint);
    bool leads = (per_host ? site->host_rank : comm->rank) == 0;
    MPI_Comm over = per_host ? site->host_comm : comm->mpi;
    struct ht_verdict *all = NULL;

    int status = leads ? HT_ALLOC(all, per_host ? site->host_size : comm->size) : HIERTOPO_SUCCESS;
    status = ht_agree(comm, status);
    if (status != HIERTOPO_SUCCESS)
        goto out;

    status = ht_mpi_status(
        MPI_Gather(verdict, sizeof *verdict, MPI_BYTE, all, sizeof *all, MPI_BYTE, 0, over));
    if (status != HIERTOPO_SUCCESS)
        goto out;
    if (leads)
        status = decide(site, hint, facts, all);

    /* A leader that failed answers all the same, so that one agreement will do. */
    int sent = MPI_Scatter(all, sizeof *all, MPI_BYTE, verdict, sizeof *verdict, MPI_BYTE, 0, over);
    status = ht_agree(comm, status != HIERTOPO_SUCCESS ? status : ht_mpi_status(sent));
out:
    free(all);
    return status;
}

int ht_hint_color(const struct ht_site *site, const struct ht_hint *hint, bool left_out,
                  struct ht_verdict *verdict)
{
    struct facts facts = {0};

    verdict->color = HIERTOPO_NONE;
    verdict->why = left_out || hint->rule == HT_RULE_NONE ? HT_WHY_LEFT_OUT : HT_WHY_GROUPED;

    int status = learn(site, hint, &facts, verdict);
    if (status == HIERTOPO_SUCCESS)
        status = consult_leader(site, hint, &facts, verdict);
    ht_gathered_free(&facts.directories);
    ht_job_free(&facts.job);
    return status;
}
