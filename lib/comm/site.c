#include "comm/site.h"

#include "base/alloc.h"
#include "base/log.h"
#include "comm/survey.h"
#include "machine/affinity.h"
#include "machine/pin.h"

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
