#include "job/machine.h"

#include "base/alloc.h"
#include "job/layout.h"

#include <string.h>

static const char *const layout_flags[] = {"hosts", "ranks", "ranks_per_host", "cores_per_rank",
                                           "distribution"};

static bool has_layout_flag(const struct ht_arguments *arguments)
{
    for (size_t i = 0; i < HT_COUNT(layout_flags); i++)
        if (ht_flag_text(arguments, layout_flags[i]))
            return true;
    return false;
}

/* What mpiexec or srun told this process; NULL where none started it. */
static const char *launcher_rank(void)
{
    static const char *const variables[] = {"PMI_RANK", "PMIX_RANK", "PALS_RANKID", "SLURM_PROCID"};
    const char *rank = NULL;

    for (size_t i = 0; !rank && i < HT_COUNT(variables); i++)
        rank = getenv(variables[i]);
    return rank;
}

static bool places_ranks(const struct ht_arguments *arguments)
{
    return has_layout_flag(arguments) || *arguments->options.placement;
}

bool ht_machine_is_described(const struct ht_arguments *arguments)
{
    return places_ranks(arguments) || *arguments->options.node;
}

static int place_by_flags(const struct ht_arguments *arguments, int ranks, bool with_devices,
                          struct ht_machine *machine)
{
    struct ht_reader text;

    if (ht_flag_text(arguments, "placement"))
        return ht_usage_error("--placement already says where each rank is: leave out the flags "
                              "that count hosts, ranks and cores");

    int status = ht_layout_write(arguments, ranks, &text, &machine->unnamed);
    if (status != HIERTOPO_SUCCESS)
        return status;
    return ht_placement_parse(&text, arguments->options.node, with_devices, &machine->placement);
}

static int export_nodes(struct ht_machine *machine)
{
    const struct ht_placement *placement = &machine->placement;
    int status = HT_ALLOC(machine->xml, placement->node_count);

    for (int i = 0; status == HIERTOPO_SUCCESS && i < placement->node_count; i++)
        status = ht_node_export(placement->nodes[i].description, &machine->xml[i]);
    return status;
}

int ht_machine_describe(const struct ht_arguments *arguments, int ranks, int wants,
                        struct ht_machine *machine)
{
    const struct ht_options *options = &arguments->options;
    bool with_devices = wants & HT_MACHINE_DEVICES;

    *machine = (struct ht_machine){0};
    int status = *options->placement && !has_layout_flag(arguments)
                     ? ht_placement_read(options, with_devices, &machine->placement)
                     : place_by_flags(arguments, ranks, with_devices, machine);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (ranks && machine->placement.size != ranks)
        return ht_fail(HIERTOPO_ERR_FILE, "%s places %d ranks, but the traffic is of %d",
                       options->placement, machine->placement.size, ranks);

    status = ht_placement_job(&machine->placement, options->network, &machine->job);
    if (status != HIERTOPO_SUCCESS && machine->unnamed && *options->network)
        return ht_fail(status, "%s (counted hosts are host0, host1, ...; --hosts can name them)",
                       hiertopo_last_error());
    if (status == HIERTOPO_SUCCESS && (wants & HT_MACHINE_XML))
        status = export_nodes(machine);
    return status;
}

/* Under the launcher of another MPI, each process is a job of its own. */
static int discover(const struct ht_arguments *arguments, const char *rank, int wants,
                    struct ht_machine *machine)
{
    int status = ht_machine_discover(arguments, wants, machine);

    if (status != HIERTOPO_SUCCESS || !rank || strcmp(rank, "0") == 0 ||
        machine->placement.size != 1)
        return status;
    ht_machine_free(machine);
    machine->silent = true;
    if (strcmp(rank, "1") != 0)
        return HIERTOPO_SUCCESS;
    return ht_fail(HIERTOPO_ERR_MPI, "the launcher started several ranks, but MPI sees each alone: "
                                     "use the launcher of the MPI that hiertopo was built for");
}

int ht_machine_open(const struct ht_arguments *arguments, int wants, struct ht_machine *machine)
{
    const char *rank = launcher_rank();

    /* Under a launcher, a node alone only stands in for the hardware of the running job. */
    if (rank ? !places_ranks(arguments) : !ht_machine_is_described(arguments))
        return discover(arguments, rank, wants, machine);
    if (!rank || strcmp(rank, "0") == 0)
        return ht_machine_describe(arguments, 0, wants, machine);
    *machine = (struct ht_machine){.silent = true};
    return HIERTOPO_SUCCESS;
}

void ht_machine_free(struct ht_machine *machine)
{
    for (int i = 0; machine->xml && i < machine->placement.node_count; i++)
        free(machine->xml[i]);
    free(machine->xml);
    ht_job_free(&machine->job);
    ht_placement_free(&machine->placement);
    *machine = (struct ht_machine){0};
}
