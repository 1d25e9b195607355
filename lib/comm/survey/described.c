/* Rank 0 finds the ranks in the placement file. */
#include "base/alloc.h"
#include "comm/gather.h"
#include "comm/survey/steps.h"
#include "machine/placement.h"
#include "machine/wire.h"

#include <string.h>

static int read_job(const struct ht_comm *comm, const int world_ranks[], bool with_devices,
                    hiertopo_machine **world, hiertopo_machine **job)
{
    int world_size = comm->size;

    HT_TRY(ht_machine_create(&comm->options, world));
    HT_TRY(ht_placement_read(with_devices, *world));
    if (ht_world_exists())
        MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if ((*world)->size != world_size)
        return ht_fail(HIERTOPO_ERR_FILE, "%s places %d ranks, but %s has %d",
                       comm->options.placement, (*world)->size,
                       ht_world_exists() ? "MPI_COMM_WORLD"
                                         : "there is no MPI_COMM_WORLD, and the communicator",
                       world_size);
    HT_TRY(ht_machine_create(&comm->options, job));
    return ht_placement_select(*world, comm->size, world_ranks, *job);
}

int ht_survey_read_placement(struct ht_survey *survey, bool with_devices)
{
    const struct ht_comm *comm = survey->comm;
    const int mine = ht_world_exists() ? ht_world_rank() : comm->rank;
    hiertopo_machine *world = NULL;
    struct ht_gathered all;

    int status = ht_gather(comm, comm->mpi, &mine, 1, sizeof mine, &all);
    if (status == HIERTOPO_SUCCESS && comm->rank == 0)
        status = read_job(comm, all.items, with_devices, &world, &survey->job.machine);
    hiertopo_machine_free(world);
    ht_gathered_free(&all);
    return ht_agree_with_root(comm, comm->mpi, status);
}

/* For each rank the number of its host; for a leader, then the host itself. */
static int pack_hosts(const hiertopo_machine *job, struct ht_bytes *bytes, int **starts)
{
    HT_TRY(HT_ALLOC(*starts, (size_t)job->size + 1));
    for (int rank = 0; rank < job->size; rank++) {
        const int host = job->places[rank].host;
        const struct ht_host_facts facts = {ht_host_name(job, host), "", "", {0}};

        HT_TRY(ht_bytes_add(bytes, &host, sizeof host));
        if (rank == ht_host_leader(job, host))
            HT_TRY(ht_host_pack(job, host, &facts, bytes));
        if (bytes->size > INT_MAX)
            return ht_fail(HIERTOPO_ERR_LIMIT, "the placement is too large to send");
        (*starts)[rank + 1] = (int)bytes->size;
    }
    return HIERTOPO_SUCCESS;
}

static int unpack_host(const struct ht_comm *comm, const char *data, hiertopo_machine **host)
{
    struct ht_host_facts facts;

    HT_TRY(ht_machine_create(&comm->options, host));
    HT_TRY(ht_host_unpack(data, *host, &facts));
    return ht_machine_index(*host);
}

/* Collective; agreed. */
static int enter_host(struct ht_survey *survey, const char *data, int size)
{
    const struct ht_comm *comm = survey->comm;
    struct ht_survey_part *part = &survey->host;
    int host;

    memcpy(&host, data, sizeof host);
    HT_TRY(ht_agree_on_made(comm, MPI_Comm_split(comm->mpi, host, 0, &part->ranks), &part->ranks));
    return ht_agree(comm, size > (int)sizeof host
                              ? unpack_host(comm, data + sizeof host, &part->machine)
                              : HIERTOPO_SUCCESS);
}

int ht_survey_deal_hosts(struct ht_survey *survey)
{
    const struct ht_comm *comm = survey->comm;
    HT_AUTO(ht_gathered_free) struct ht_gathered all = {0};
    struct ht_bytes bytes = {0};
    HT_AUTO_FREE void *mine = NULL;
    int size;

    int status =
        comm->rank ? HIERTOPO_SUCCESS : pack_hosts(survey->job.machine, &bytes, &all.starts);
    all.items = bytes.data;
    HT_TRY(ht_agree_with_root(comm, comm->mpi, status));
    HT_TRY(ht_scatter(comm, comm->mpi, &all, 1, &mine, &size));
    return enter_host(survey, mine, size);
}
