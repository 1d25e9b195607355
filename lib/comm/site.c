#include "comm/site.h"

#include "base/alloc.h"
#include "base/log.h"
#include "comm/gather.h"
#include "comm/survey.h"
#include "machine/affinity.h"
#include "machine/pin.h"
#include "map/slots.h"

#include <inttypes.h>
#include <string.h>

static int gather_host(struct ht_site *site)
{
    struct ht_host *host = &site->host;

    return ht_mpi_status(MPI_Gather(&site->me, sizeof site->me, MPI_BYTE, host->processes,
                                    sizeof site->me, MPI_BYTE, 0, site->host_comm));
}

static int receive_pin(struct ht_site *site, struct ht_cpuset *pin)
{
    struct ht_cpuset *pins = NULL;

    int status = gather_host(site);
    if (status == HIERTOPO_SUCCESS && site->host_rank == 0) {
        status = HT_ALLOC(pins, site->host_size);
        if (status == HIERTOPO_SUCCESS)
            status = ht_choose_pins(&site->host, pins);
    }
    status = ht_agree(site->comm, status);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(site->comm,
                          ht_mpi_status(MPI_Scatter(pins, sizeof *pin, MPI_BYTE, pin, sizeof *pin,
                                                    MPI_BYTE, 0, site->host_comm)));
    free(pins);
    return status;
}

static int pin_unbound(struct ht_site *site)
{
    struct ht_cpuset pin;
    int totals[2];

    int status = receive_pin(site, &pin);
    if (status != HIERTOPO_SUCCESS)
        return status;

    bool wanted = !ht_cpuset_within(&site->me.cpus, &pin) && ht_cpuset_count(&pin) > 0;
    bool pinned = wanted && ht_affinity_narrow(&pin);
    if (pinned)
        ht_process_place(&site->node, &pin, &site->me);

    const int mine[2] = {pinned, wanted && !pinned};
    status = ht_mpi_status(MPI_Allreduce(mine, totals, 2, MPI_INT, MPI_SUM, site->comm->mpi));
    if (status != HIERTOPO_SUCCESS)
        return status;
    site->pinned = totals[0];
    site->pins_refused = totals[1];
    ht_log("pinned %d ranks; the OS refused %d", site->pinned, site->pins_refused);
    return HIERTOPO_SUCCESS;
}

static int complete_host(struct ht_site *site)
{
    int status = gather_host(site);
    if (status == HIERTOPO_SUCCESS && site->host_rank == 0)
        status = ht_host_complete(&site->host);
    status = ht_agree(site->comm, status);
    if (status != HIERTOPO_SUCCESS)
        return status;
    return ht_agree(site->comm, ht_mpi_status(MPI_Scatter(site->host.processes, sizeof site->me,
                                                          MPI_BYTE, &site->me, sizeof site->me,
                                                          MPI_BYTE, 0, site->host_comm)));
}

int ht_site_open(const struct ht_comm *comm, int flags, struct ht_site *site)
{
    bool mapping = flags & HT_SITE_MAPPING;

    memset(site, 0, sizeof *site);
    site->comm = comm;
    site->host_comm = MPI_COMM_NULL;

    int status =
        ht_survey(site, (flags & HT_SITE_DEVICES) || (mapping && comm->options.gpu_sharing));
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (site->host_rank == 0) {
        site->host = (struct ht_host){.node = &site->node, .count = site->host_size};
        status = HT_ALLOC(site->host.processes, site->host_size);
    }
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS && mapping && comm->options.bind)
        status = pin_unbound(site);
    return status == HIERTOPO_SUCCESS ? complete_host(site) : status;
}

void ht_site_close(struct ht_site *site)
{
    if (!site->comm)
        return;
    ht_comm_release(&site->host_comm);
    free(site->host_name);
    free(site->host.processes);
    ht_node_free(&site->node);
    ht_placement_free(&site->placement);
    memset(site, 0, sizeof *site);
}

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
