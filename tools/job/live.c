/* Brings a running job to its rank 0, in the form of a placement. */
#include "base/alloc.h"
#include "base/log.h"
#include "cli/buffer.h"
#include "comm/gather.h"
#include "comm/site.h"
#include "job/machine.h"
#include "machine/devices/device.h"

#include <string.h>

/* What each host's leader sends. The other ranks send their binding alone. */
struct reports {
    struct ht_gathered lines; /* NAME CPUS, with a NUL after each */
    struct ht_gathered nodes, cpus, devices;
};

static int count_of(const struct ht_gathered *all, int rank)
{
    return all->starts[rank + 1] - all->starts[rank];
}

static int gather_lines(const struct ht_site *site, struct ht_gathered *lines)
{
    const struct ht_comm *comm = site->comm;
    struct ht_buffer line;

    int status = ht_buffer_open(&line);
    if (status == HIERTOPO_SUCCESS) {
        fprintf(line.file, "%s%c", site->host_rank == 0 ? site->host_name : "", '\0');
        if (site->me.bound)
            ht_cpuset_print(&site->me.cpus, line.file);
        else
            fputc('-', line.file);
        status = ht_buffer_finish(&line, status);
    }
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS)
        status = ht_gather(comm, comm->mpi, line.text, line.size + 1, 1, lines);
    free(line.text);
    return status;
}

static int gather_reports(const struct ht_site *site, struct reports *all)
{
    const struct ht_comm *comm = site->comm;
    const struct ht_node *node = &site->node;
    bool leads = site->host_rank == 0;

    int status = gather_lines(site, &all->lines);
    if (status == HIERTOPO_SUCCESS)
        status = ht_gather(comm, comm->mpi, node, leads, sizeof *node, &all->nodes);
    if (status == HIERTOPO_SUCCESS)
        status = ht_gather(comm, comm->mpi, node->cpus, leads ? (size_t)node->cpu_count : 0,
                           sizeof *node->cpus, &all->cpus);
    if (status == HIERTOPO_SUCCESS)
        status = ht_gather(comm, comm->mpi, node->devices, leads ? (size_t)node->device_count : 0,
                           sizeof *node->devices, &all->devices);
    return status;
}

static bool same_bytes(const void *a, const void *b, int count, size_t size)
{
    return count == 0 || memcmp(a, b, (size_t)count * size) == 0;
}

static bool same_node(const struct ht_node *a, const struct ht_node *b)
{
    return a->memory == b->memory && a->cpu_count == b->cpu_count &&
           a->device_count == b->device_count &&
           same_bytes(a->cpus, b->cpus, a->cpu_count, sizeof *a->cpus) &&
           same_bytes(a->devices, b->devices, a->device_count, sizeof *a->devices);
}

/* Sets the node of a leader's rank. Hosts that are alike share one. */
static int adopt_node(const struct reports *all, int rank, struct ht_placement *placement)
{
    struct ht_node node = ((struct ht_node *)all->nodes.items)[all->nodes.starts[rank]];
    int *index = &placement->ranks[rank].node;

    node.cpus = (struct ht_cpu *)all->cpus.items + all->cpus.starts[rank];
    node.devices = (struct ht_device *)all->devices.items + all->devices.starts[rank];
    for (*index = 0; *index < placement->node_count; ++*index)
        if (same_node(&node, &placement->nodes[*index].node))
            return HIERTOPO_SUCCESS;

    node.cpus = ht_copy(node.cpus, (size_t)node.cpu_count, sizeof *node.cpus);
    node.devices = ht_copy(node.devices, (size_t)node.device_count, sizeof *node.devices);
    placement->nodes[placement->node_count++].node = node;
    return node.cpus && node.devices ? HIERTOPO_SUCCESS : HIERTOPO_ERR_NOMEM;
}

/* The placement takes over the text of the lines. */
static int assemble(struct reports *all, const struct ht_job *job, struct ht_placement *placement)
{
    int hosts = all->nodes.starts[job->size];

    placement->size = job->size;
    placement->text.data = all->lines.items;
    all->lines.items = NULL;
    if (HT_ALLOC(placement->ranks, job->size) || HT_ALLOC(placement->by_host, job->size) ||
        HT_ALLOC(placement->nodes, hosts) || HT_ALLOC(placement->host_start, hosts + 1))
        return HIERTOPO_ERR_NOMEM;

    for (int rank = 0; rank < job->size; rank++) {
        const char *line = placement->text.data + all->lines.starts[rank];
        struct ht_placed_rank *placed = &placement->ranks[rank];

        if (job->places[rank].host != rank) {
            *placed = placement->ranks[job->places[rank].host];
        } else {
            *placed = (struct ht_placed_rank){.host_name = line, .host = placement->host_count++};
            if (adopt_node(all, rank, placement))
                return HIERTOPO_ERR_NOMEM;
        }
        placed->cpus = line + strlen(line) + 1;
    }
    ht_placement_list_by_host(placement);
    return HIERTOPO_SUCCESS;
}

/* Nodes are numbered by their lowest rank, which is the one to export each. */
static int choose_exporters(const struct ht_placement *placement, int **ranks)
{
    int status = HT_ALLOC(*ranks, placement->node_count);

    for (int rank = placement->size - 1; status == HIERTOPO_SUCCESS && rank >= 0; rank--)
        (*ranks)[placement->ranks[rank].node] = rank;
    return status;
}

static int keep_xml(const struct ht_gathered *all, const int exporters[],
                    struct ht_machine *machine)
{
    int status = HT_ALLOC(machine->xml, machine->placement.node_count);

    for (int i = 0; status == HIERTOPO_SUCCESS && i < machine->placement.node_count; i++)
        status = ht_format(&machine->xml[i], "%.*s", count_of(all, exporters[i]),
                           (const char *)all->items + all->starts[exporters[i]]);
    return status;
}

static int gather_xml(const struct ht_comm *comm, struct ht_machine *machine)
{
    struct ht_gathered all = {0};
    int count = machine->placement.node_count;
    int *exporters = NULL;
    char *xml = NULL;

    int status = ht_agree(comm, comm->rank ? HIERTOPO_SUCCESS
                                           : choose_exporters(&machine->placement, &exporters));
    if (status == HIERTOPO_SUCCESS)
        status = ht_broadcast(comm, comm->mpi, sizeof *exporters, (void **)&exporters, &count);
    if (status != HIERTOPO_SUCCESS)
        goto out;

    /* A described node is rank 0's to read. */
    for (int i = 0; i < count; i++)
        if (exporters[i] == comm->rank)
            status = ht_node_export(*comm->options.node ? comm->options.node : NULL, &xml);
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS)
        status = ht_gather(comm, comm->mpi, xml, xml ? strlen(xml) : 0, 1, &all);
    if (status == HIERTOPO_SUCCESS && comm->rank == 0)
        status = keep_xml(&all, exporters, machine);
out:
    ht_gathered_free(&all);
    free(exporters);
    free(xml);
    return status;
}

static int discover(const struct ht_comm *comm, int wants, struct ht_machine *machine)
{
    struct reports all = {0};
    struct ht_site site;

    int status = ht_site_open(comm, wants & HT_MACHINE_DEVICES ? HT_SITE_DEVICES : 0, &site);
    if (status == HIERTOPO_SUCCESS)
        status = ht_site_job(&site, &machine->job);
    if (status == HIERTOPO_SUCCESS)
        status = gather_reports(&site, &all);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(comm, comm->rank ? HIERTOPO_SUCCESS
                                           : assemble(&all, &machine->job, &machine->placement));
    if (status == HIERTOPO_SUCCESS && (wants & HT_MACHINE_XML))
        status = gather_xml(comm, machine);

    ht_gathered_free(&all.lines);
    ht_gathered_free(&all.nodes);
    ht_gathered_free(&all.cpus);
    ht_gathered_free(&all.devices);
    ht_site_close(&site);
    return status;
}

int ht_machine_discover(const struct ht_arguments *arguments, int wants, struct ht_machine *machine)
{
    struct ht_comm comm;
    int rank;

    /* MPI's default error handler ends the job, so these calls need no checks. */
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    *machine = (struct ht_machine){.live = true, .silent = rank != 0};

    int status = ht_comm_open(MPI_COMM_WORLD, MPI_INFO_NULL, &comm);
    if (status == HIERTOPO_SUCCESS) {
        /* Every rank has the same flags, and they go before the variables. */
        if (ht_flag_text(arguments, "node"))
            memcpy(comm.options.node, arguments->options.node, sizeof comm.options.node);
        if (ht_flag_text(arguments, "network"))
            memcpy(comm.options.network, arguments->options.network, sizeof comm.options.network);
        if (arguments->options.verbose && rank == 0)
            ht_log_set_mode(HT_LOG_ON);
        status = discover(&comm, wants, machine);
    }
    ht_comm_close(&comm);
    MPI_Finalize();

    /* Rank 0 fails for the job. Were the others to, a launcher could end it before it has said
     * why. */
    return machine->silent ? HIERTOPO_SUCCESS : status;
}
