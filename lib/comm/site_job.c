/* Brings the places of all ranks, and their network, to rank 0. */
#include "base/alloc.h"
#include "base/log.h"
#include "comm/gather.h"
#include "comm/site.h"
#include "map/slots.h"

#include <inttypes.h>
#include <string.h>

static const char *variable_or_empty(const char *name)
{
    const char *value = getenv(name);

    return value ? value : "";
}

/* Each leader gives the three strings of its station, back to back. */
static int gather_stations(const struct ht_site *site, struct ht_gathered *texts)
{
    const char *address = variable_or_empty("SLURM_TOPOLOGY_ADDR");
    const char *pattern = variable_or_empty("SLURM_TOPOLOGY_ADDR_PATTERN");
    size_t size = strlen(site->host_name) + strlen(address) + strlen(pattern) + 3;
    char *text;

    int status = ht_agree(site->comm, HT_ALLOC(text, size));
    if (status == HIERTOPO_SUCCESS) {
        stpcpy(stpcpy(stpcpy(text, site->host_name) + 1, address) + 1, pattern);
        status =
            ht_gather(site->comm, site->comm->mpi, text, site->host_rank == 0 ? size : 0, 1, texts);
    }
    free(text);
    return status;
}

static int locate(const struct ht_gathered *texts, const char *network_path, struct ht_job *job)
{
    struct ht_station *stations = NULL;
    size_t capacity = 0;
    size_t count = 0;
    int status = HIERTOPO_SUCCESS;

    for (int rank = 0; status == HIERTOPO_SUCCESS && rank < job->size; rank++) {
        if (job->places[rank].host != rank)
            continue;
        const char *name = (const char *)texts->items + texts->starts[rank];
        const char *address = strchr(name, '\0') + 1;

        status = HT_RESERVE(stations, capacity, count + 1);
        if (status == HIERTOPO_SUCCESS)
            stations[count++] = (struct ht_station){name, address, strchr(address, '\0') + 1};
    }
    if (status == HIERTOPO_SUCCESS)
        status = ht_job_locate(job, stations, network_path);
    free(stations);
    return status;
}

int ht_site_job(const struct ht_site *site, struct ht_job *job)
{
    const struct ht_comm *comm = site->comm;
    struct ht_gathered texts = {0};
    int status = HIERTOPO_SUCCESS;

    memset(job, 0, sizeof *job);
    if (comm->rank == 0) {
        job->size = comm->size;
        status = HT_ALLOC(job->places, job->size);
    }
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS)
        status =
            ht_mpi_status(MPI_Gather(&site->me.place, sizeof *job->places, MPI_BYTE, job->places,
                                     sizeof *job->places, MPI_BYTE, 0, comm->mpi));
    if (status == HIERTOPO_SUCCESS)
        status = gather_stations(site, &texts);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(comm, comm->rank == 0 ? locate(&texts, comm->options.network, job)
                                                : HIERTOPO_SUCCESS);
    ht_gathered_free(&texts);
    return status;
}

static void log_levels(const hiertopo_slots *slots)
{
    for (int level = 0; level < slots->level_count; level++)
        ht_log("level %s: %d groups, cost %" PRId64, slots->names[level],
               slots->group_counts[level], slots->costs[level]);
}

int ht_site_slots(const struct ht_site *site, hiertopo_slots **slots)
{
    const struct ht_comm *comm = site->comm;
    struct ht_job job;

    *slots = NULL;
    int status = ht_site_job(site, &job);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(comm, comm->rank == 0 ? ht_job_slots(&job, &comm->options, slots)
                                                : HIERTOPO_SUCCESS);
    ht_job_free(&job);
    if (*slots)
        log_levels(*slots);
    return status;
}
