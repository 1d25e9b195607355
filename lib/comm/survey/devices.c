/* What the ranks must say for themselves about devices: which GPUs each may use, and whether MPI
 * has cut their physical host into several. */
#include "base/alloc.h"
#include "base/integers.h"
#include "base/log.h"
#include "base/reader.h"
#include "comm/survey/steps.h"
#include "machine/affinity.h"

#include <string.h>

/* Collective over the part, whose root has the places. */
static int receive_place(const struct ht_survey_part *part, struct ht_place *mine)
{
    return ht_mpi_status(MPI_Scatter(part->machine ? part->machine->places : NULL, sizeof *mine,
                                     MPI_BYTE, mine, sizeof *mine, MPI_BYTE, 0, part->ranks));
}

static int return_place(const struct ht_survey_part *part, const struct ht_place *mine)
{
    return ht_mpi_status(MPI_Gather(mine, sizeof *mine, MPI_BYTE,
                                    part->machine ? part->machine->places : NULL, sizeof *mine,
                                    MPI_BYTE, 0, part->ranks));
}

/* Collective over the part. Sends a node's GPUs one by one, so that a rank needs no memory to take
 * part. They are added to `copy` unless that is NULL or has no room. */
static int share_gpus(const struct ht_survey_part *part, int index, struct ht_node *copy)
{
    const struct ht_node *node = part->machine ? &part->machine->nodes[index].node : NULL;
    int count = 0;

    for (int d = 0; node && d < node->device_count; d++)
        count += ht_has_gpu_driver(&node->devices[d]);
    HT_TRY_MPI(MPI_Bcast(&count, 1, MPI_INT, 0, part->ranks));
    if (copy)
        copy->devices = ht_alloc((size_t)count, sizeof *copy->devices);
    for (int d = 0; count-- > 0; d++) {
        struct ht_device gpu;

        while (node && !ht_has_gpu_driver(&node->devices[d]))
            d++;
        if (node)
            gpu = node->devices[d];
        HT_TRY_MPI(MPI_Bcast(&gpu, sizeof gpu, MPI_BYTE, 0, part->ranks));
        if (copy && copy->devices)
            copy->devices[copy->device_count++] = gpu;
    }
    return HIERTOPO_SUCCESS;
}

static int look_at_gpus(struct ht_survey *survey, struct ht_place *mine)
{
    HT_TRY(HT_ALLOC(survey->visible, 1));
    ht_visible_read_any_vendor(&survey->gpus, !*survey->comm->options.placement, survey->visible);
    mine->hidden_gpus = survey->visible->hidden;
    if (*survey->visible->doubt)
        ht_log("this rank gets no GPU: %s", survey->visible->doubt);
    return HIERTOPO_SUCCESS;
}

int ht_survey_hide_devices(struct ht_survey *survey)
{
    const struct ht_survey_part *part = ht_survey_source(survey);
    int node_count = part->machine ? part->machine->node_count : 0;
    struct ht_place mine;

    HT_TRY(receive_place(part, &mine));
    HT_TRY_MPI(MPI_Bcast(&node_count, 1, MPI_INT, 0, part->ranks));
    for (int node = 0; node < node_count; node++) {
        if (part->machine)
            ht_nics_select(&part->machine->nodes[node].node, survey->comm->options.nics);
        HT_TRY(share_gpus(part, node, node == mine.node ? &survey->gpus : NULL));
    }

    int status = survey->gpus.devices ? look_at_gpus(survey, &mine) : HIERTOPO_ERR_NOMEM;
    if (status != HIERTOPO_SUCCESS)
        mine.node = HT_ABSENT; /* tells the root, which saves an agreement */
    HT_TRY(return_place(part, &mine));
    for (int rank = 0; part->machine && rank < part->machine->size; rank++)
        if (part->machine->places[rank].node == HT_ABSENT)
            return ht_fail(HIERTOPO_ERR_NOMEM, "rank %d is out of memory for its GPUs",
                           part->machine->places[rank].rank);
    return status;
}

/* Names alone will not do, since machines that nobody has named are all "localhost". Containers
 * that have names of their own count as hosts of their own. */
static uint64_t identify_host(void)
{
    char text[MPI_MAX_PROCESSOR_NAME + 64] = "";
    int length = 0;

    MPI_Get_processor_name(text, &length);
    ht_read_start("/proc/sys/kernel/random/boot_id", text + length, sizeof text - (size_t)length);
    return ht_hash_bytes(0, text, strlen(text));
}

/* A color has 31 bits, in which two of ten thousand hosts may well agree. So it takes two. */
int ht_split_physical_host(MPI_Comm all, MPI_Comm host, MPI_Comm *physical)
{
    uint64_t id = identify_host();
    MPI_Comm alike;
    int sizes[2];

    int code = MPI_Bcast(&id, 1, MPI_UINT64_T, 0, host);
    if (code == MPI_SUCCESS)
        code = MPI_Comm_split(all, (int)(id >> 33), 0, &alike);
    if (code != MPI_SUCCESS)
        return code;
    code = MPI_Comm_split(alike, (int)(id & INT_MAX), 0, physical);
    ht_comm_release(&alike);
    if (code != MPI_SUCCESS)
        return code;
    MPI_Comm_size(*physical, &sizes[0]);
    MPI_Comm_size(host, &sizes[1]);
    if (sizes[0] == sizes[1])
        ht_comm_release(physical);
    return MPI_SUCCESS;
}

/* Collective over the physical host, whose lowest rank leads one of MPI's hosts and has `host`. */
static int assign_together(MPI_Comm physical, struct ht_host *host, struct ht_process *me)
{
    int status = HIERTOPO_SUCCESS;

    HT_TRY_MPI(
        MPI_Gather(me, sizeof *me, MPI_BYTE, host->processes, sizeof *me, MPI_BYTE, 0, physical));
    for (int i = 0; host->processes && i < host->count; i++) {
        const struct ht_cpuset binding = host->processes[i].cpus;

        ht_process_place(host->node, &binding, &host->processes[i]);
    }
    if (host->processes)
        status = ht_devices_assign(host);
    HT_TRY_MPI(
        MPI_Scatter(host->processes, sizeof *me, MPI_BYTE, me, sizeof *me, MPI_BYTE, 0, physical));
    return status;
}

int ht_survey_share_physical_host(const struct ht_survey *survey, bool has_places, int status)
{
    const struct ht_context *context = survey->comm->context;
    struct ht_host host = {0};
    struct ht_process me = {0};
    int rank;

    if (context->physical_host == MPI_COMM_NULL)
        return status;
    MPI_Comm_rank(context->physical_host, &rank);
    MPI_Comm_size(context->physical_host, &host.count);
    ht_affinity_get(&me.cpus);
    if (has_places)
        HT_TRY(receive_place(&survey->host, &me.place));
    if (rank == 0 && status == HIERTOPO_SUCCESS) {
        host.node = &survey->host.machine->nodes->node;
        status = HT_ALLOC(host.processes, host.count);
    }

    int shared = ht_agree_with_root(survey->comm, context->physical_host, status);
    if (shared == HIERTOPO_SUCCESS)
        shared = assign_together(context->physical_host, &host, &me);
    free(host.processes);
    if (has_places)
        HT_TRY(return_place(&survey->host, &me.place));
    return status != HIERTOPO_SUCCESS ? status : shared;
}
