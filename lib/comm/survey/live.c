/* Each rank looks where it is, and tells its host's leader. */
#include "base/alloc.h"
#include "comm/gather.h"
#include "comm/survey/steps.h"
#include "machine/affinity.h"
#include "machine/wire.h"

/* Collective; agreed. Makes those of the context's communicators that are needed and missing. */
static int split_hosts(const struct ht_comm *comm, bool with_devices)
{
    struct ht_context *context = comm->context;
    const bool needs_physical = with_devices && !context->knows_physical_host;
    const bool needs_host = context->host == MPI_COMM_NULL;
    int code = MPI_SUCCESS;

    if (!needs_host && !needs_physical)
        return HIERTOPO_SUCCESS;
    if (needs_host)
        code =
            MPI_Comm_split_type(comm->mpi, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &context->host);
    if (code != MPI_SUCCESS)
        context->host = MPI_COMM_NULL;
    else if (needs_physical)
        code = ht_split_physical_host(comm->mpi, context->host, &context->physical_host);

    int status = ht_agree_on_made(comm, code, &context->physical_host);
    if (status != HIERTOPO_SUCCESS && needs_host)
        ht_comm_release(&context->host);
    context->knows_physical_host = with_devices && status == HIERTOPO_SUCCESS;
    return status;
}

static int pack_described_node(const struct ht_options *options, bool with_devices,
                               struct ht_bytes *bytes)
{
    struct ht_machine_node node = {.description = (char *)options->node};

    int status = ht_node_read(options->node, with_devices, &node.node);
    if (status == HIERTOPO_SUCCESS)
        status = ht_node_pack(&node, bytes);
    ht_node_free(&node.node);
    return status;
}

/* Collective; agreed. The option `node` is rank 0's to read. */
static int share_described_node(const struct ht_comm *comm, bool with_devices, void **packed)
{
    struct ht_bytes bytes = {0};
    int status =
        comm->rank ? HIERTOPO_SUCCESS : pack_described_node(&comm->options, with_devices, &bytes);
    int size = (int)bytes.size;

    *packed = bytes.data;
    HT_TRY(ht_agree_with_root(comm, comm->mpi, status));
    return ht_broadcast(comm, comm->mpi, 1, packed, &size);
}

/* Gives *machine this rank's node, and places the rank on it. */
static int look_around(const struct ht_comm *comm, const char *described_node, bool with_devices,
                       hiertopo_machine **machine, struct ht_process *me)
{
    const int in_world = *comm->options.network ? ht_world_rank() : MPI_UNDEFINED;
    struct ht_cpuset binding;

    me->place.rank = comm->rank;
    me->place.world_rank = in_world == MPI_UNDEFINED ? comm->rank : in_world;
    ht_affinity_get(&binding);
    HT_TRY(ht_machine_create(&comm->options, machine));
    (*machine)->is_live = true;
    if (described_node) {
        HT_TRY(ht_node_unpack(described_node, *machine));
        HT_TRY(ht_node_check_binding(&(*machine)->nodes->node, &binding, comm->rank));
    } else {
        HT_TRY(ht_machine_load_node(*machine, "", with_devices, &me->place.node));
    }
    ht_process_place(&(*machine)->nodes->node, &binding, me);
    return HIERTOPO_SUCCESS;
}

static int fill_host(int count, const struct ht_process processes[], hiertopo_machine *machine)
{
    char name[MPI_MAX_PROCESSOR_NAME + 1] = "";
    int length;
    int host;

    MPI_Get_processor_name(name, &length);
    HT_TRY(ht_names_add(&machine->hosts, 0, name, &host));
    HT_TRY(ht_machine_resize(machine, count));
    for (int rank = 0; rank < count; rank++)
        HT_TRY(ht_machine_put(machine, rank, &processes[rank]));
    return ht_machine_index(machine);
}

/* Collective over the host. A rank that has failed takes part all the same, unless it leads. */
static int gather_host(const struct ht_survey *survey, int status, const struct ht_process *me)
{
    const struct ht_survey_part *host = &survey->host;
    HT_AUTO_FREE struct ht_process *all = NULL;
    int count;

    MPI_Comm_size(host->ranks, &count);
    if (status == HIERTOPO_SUCCESS && host->machine)
        status = HT_ALLOC(all, count);

    HT_TRY(ht_agree_with_root(survey->comm, host->ranks, status));
    HT_TRY_MPI(MPI_Gather(me, sizeof *me, MPI_BYTE, all, sizeof *me, MPI_BYTE, 0, host->ranks));
    return all ? fill_host(count, all, host->machine) : status;
}

int ht_survey_live_hosts(struct ht_survey *survey, bool with_devices, bool with_xml)
{
    const struct ht_comm *comm = survey->comm;
    hiertopo_machine *machine = NULL;
    struct ht_process me = {0};
    void *described_node = NULL;
    int host_rank;

    HT_TRY(split_hosts(comm, with_devices));
    survey->host.ranks = comm->context->host;
    MPI_Comm_rank(survey->host.ranks, &host_rank);

    with_devices |= with_xml;
    if (with_xml && host_rank == 0 && !*comm->options.node)
        ht_node_prepare_export();

    int status = *comm->options.node ? share_described_node(comm, with_devices, &described_node)
                                     : HIERTOPO_SUCCESS;
    if (status == HIERTOPO_SUCCESS)
        status = look_around(comm, described_node, with_devices && host_rank == 0, &machine, &me);
    free(described_node);
    if (host_rank == 0)
        survey->host.machine = machine;
    else
        hiertopo_machine_free(machine);
    return gather_host(survey, status, &me);
}
