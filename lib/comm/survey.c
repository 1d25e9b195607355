#include "comm/survey.h"

#include "base/alloc.h"
#include "comm/gather.h"
#include "machine/affinity.h"
#include "machine/devices/device.h"

#include <string.h>

/* What rank 0 tells a rank of its line in the placement file. */
struct placed_line {
    int host;
    int node;
    char text[]; /* two strings: the processors and the host's name */
};

/* MPI_UNDEFINED in a program that uses MPI sessions alone. */
static int world_rank(void)
{
    int rank = MPI_UNDEFINED;

    if (ht_world_exists())
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* Collective. Rank 0 gives `node`, and the others NULL; the ranks that want it get a copy. */
static int share_node(struct ht_site *site, const struct ht_node *node, bool wanted)
{
    const struct ht_comm *comm = site->comm;
    struct ht_node copy = {0};
    int status = HIERTOPO_SUCCESS;

    if (node) {
        copy = *node;
        copy.cpus = ht_copy(node->cpus, (size_t)node->cpu_count, sizeof *node->cpus);
        copy.devices = ht_copy(node->devices, (size_t)node->device_count, sizeof *node->devices);
        status = copy.cpus && copy.devices ? HIERTOPO_SUCCESS : HIERTOPO_ERR_NOMEM;
    }
    void *cpus = copy.cpus;
    void *devices = copy.devices;

    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS)
        status = ht_mpi_status(MPI_Bcast(&copy, sizeof copy, MPI_BYTE, 0, comm->mpi));
    if (status == HIERTOPO_SUCCESS)
        status = ht_broadcast(comm, comm->mpi, sizeof *copy.cpus, &cpus, &copy.cpu_count);
    if (status == HIERTOPO_SUCCESS)
        status = ht_broadcast(comm, comm->mpi, sizeof *copy.devices, &devices, &copy.device_count);

    copy.cpus = cpus;
    copy.devices = devices;
    if (status == HIERTOPO_SUCCESS && wanted)
        site->node = copy;
    else
        ht_node_free(&copy);
    return status;
}

/* Collective. Takes over the outcome of the split that made host_comm. */
static int enter_host(struct ht_site *site, int split_code)
{
    int status = ht_agree_on_made(site->comm, split_code, &site->host_comm);

    if (status == HIERTOPO_SUCCESS) {
        MPI_Comm_rank(site->host_comm, &site->host_rank);
        MPI_Comm_size(site->host_comm, &site->host_size);
    }
    return status;
}

static int read_placement(struct ht_site *site, bool with_devices)
{
    const struct ht_options *options = &site->comm->options;
    int world_size;

    int status = ht_placement_read(options, with_devices, &site->placement);
    if (status != HIERTOPO_SUCCESS)
        return status;
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if (site->placement.size != world_size)
        return ht_fail(HIERTOPO_ERR_FILE, "%s places %d ranks, but MPI_COMM_WORLD has %d",
                       options->placement, site->placement.size, world_size);
    return HIERTOPO_SUCCESS;
}

/* One placed_line for each rank, back to back. */
static int write_lines(const struct ht_site *site, const int world_ranks[],
                       struct ht_gathered *lines)
{
    size_t capacity = 0;
    size_t size = 0;
    char *text = NULL;

    int status = HT_ALLOC(lines->starts, (size_t)site->comm->size + 1);
    for (int rank = 0; status == HIERTOPO_SUCCESS && rank < site->comm->size; rank++) {
        if (world_ranks[rank] >= site->placement.size) {
            status = ht_fail(HIERTOPO_ERR_FILE, "%s has no line for rank %d of another world",
                             site->comm->options.placement, world_ranks[rank]);
            break;
        }
        const struct ht_placed_rank *placed = &site->placement.ranks[world_ranks[rank]];
        const int numbers[] = {placed->host, placed->node};
        size_t start = size;

        size += sizeof numbers + strlen(placed->cpus) + strlen(placed->host_name) + 2;
        status = size > INT_MAX ? ht_fail(HIERTOPO_ERR_LIMIT, "the placement is too large to send")
                                : HT_RESERVE(text, capacity, size);
        if (status != HIERTOPO_SUCCESS)
            break;
        char *cpus = mempcpy(text + start, numbers, sizeof numbers);
        stpcpy(stpcpy(cpus, placed->cpus) + 1, placed->host_name);
        lines->starts[rank + 1] = (int)size;
    }
    lines->items = text;
    return status;
}

/* Collective. On success the caller frees *line. */
static int receive_line(struct ht_site *site, bool with_devices, struct placed_line **line)
{
    const struct ht_comm *comm = site->comm;
    struct ht_gathered world_ranks = {0};
    struct ht_gathered lines = {0};
    int mine = world_rank();
    int status = HIERTOPO_SUCCESS;
    void *received = NULL;
    int size;

    if (mine == MPI_UNDEFINED)
        status = ht_fail(HIERTOPO_ERR_OPTION, "a placement file needs MPI_COMM_WORLD");
    else if (comm->rank == 0)
        status = read_placement(site, with_devices);
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS)
        status = ht_gather(comm, comm->mpi, &mine, 1, sizeof mine, &world_ranks);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(comm, comm->rank == 0 ? write_lines(site, world_ranks.items, &lines)
                                                : HIERTOPO_SUCCESS);
    if (status == HIERTOPO_SUCCESS)
        status = ht_scatter(comm, comm->mpi, &lines, 1, &received, &size);
    ht_gathered_free(&world_ranks);
    ht_gathered_free(&lines);
    *line = received;
    return status;
}

static int follow_line(struct ht_site *site, const struct placed_line *line)
{
    const struct ht_comm *comm = site->comm;
    int node_count = site->placement.node_count;
    struct ht_cpuset binding;

    int status = enter_host(site, MPI_Comm_split(comm->mpi, line->host, 0, &site->host_comm));
    if (status == HIERTOPO_SUCCESS)
        status = ht_mpi_status(MPI_Bcast(&node_count, 1, MPI_INT, 0, comm->mpi));
    for (int node = 0; status == HIERTOPO_SUCCESS && node < node_count; node++)
        status = share_node(site, comm->rank == 0 ? &site->placement.nodes[node].node : NULL,
                            node == line->node);
    if (status != HIERTOPO_SUCCESS)
        return status;

    ht_cpuset_parse(line->text, &binding);
    ht_process_place(&site->node, &binding, &site->me);
    return ht_agree(comm, ht_format(&site->host_name, "%s", strchr(line->text, '\0') + 1));
}

static int survey_described(struct ht_site *site, bool with_devices)
{
    struct placed_line *line;

    int status = receive_line(site, with_devices, &line);
    if (status == HIERTOPO_SUCCESS)
        status = follow_line(site, line);
    free(line);
    return status;
}

static int receive_described_node(struct ht_site *site, bool with_devices)
{
    const struct ht_comm *comm = site->comm;
    struct ht_node node = {0};
    int status = HIERTOPO_SUCCESS;

    if (comm->rank == 0)
        status = ht_node_read(comm->options.node, with_devices, &node);
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS)
        status = share_node(site, comm->rank == 0 ? &node : NULL, true);
    ht_node_free(&node);
    return status;
}

/* Local. */
static int look_around(struct ht_site *site, bool with_devices)
{
    char name[MPI_MAX_PROCESSOR_NAME + 1] = "";
    struct ht_cpuset binding;
    int length;

    ht_affinity_get(&binding);
    int status = *site->comm->options.node
                     ? ht_node_check_binding(&site->node, &binding, site->me.rank)
                     : ht_node_discover(with_devices && site->host_rank == 0, &site->node);
    if (status != HIERTOPO_SUCCESS)
        return status;
    ht_process_place(&site->node, &binding, &site->me);
    MPI_Get_processor_name(name, &length);
    return ht_format(&site->host_name, "%s", name);
}

static int survey_live(struct ht_site *site, bool with_devices)
{
    const struct ht_comm *comm = site->comm;

    int status = enter_host(site, MPI_Comm_split_type(comm->mpi, MPI_COMM_TYPE_SHARED, comm->rank,
                                                      MPI_INFO_NULL, &site->host_comm));
    if (status == HIERTOPO_SUCCESS && *comm->options.node)
        status = receive_described_node(site, with_devices);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(comm, look_around(site, with_devices));
    return status;
}

int ht_survey(struct ht_site *site, bool with_devices)
{
    const struct ht_comm *comm = site->comm;
    int in_world =
        *comm->options.placement || *comm->options.network ? world_rank() : MPI_UNDEFINED;

    site->me.rank = comm->rank;
    site->me.place.world_rank = in_world == MPI_UNDEFINED ? comm->rank : in_world;
    return *comm->options.placement ? survey_described(site, with_devices)
                                    : survey_live(site, with_devices);
}
