#include "launch/files/files.h"

#include "base/alloc.h"
#include "base/print.h"
#include "launch/place/machine.h"

#include <ctype.h>
#include <string.h>

/* Without the second flag it refuses ranks that share a core, as unbound ones do. */
#define FOR_OPEN_MPI_5                                                                             \
    "Open MPI 5 takes --map-by rankfile:file=FILE --bind-to :overload-allowed for -rf FILE."

#define ONLY_HOSTS "The file chooses hosts, not cores, so no gain inside a host is counted."

#define NODE_RANK                                                                                  \
    "LINE is the host's line in the file, counted from 0. srun does not follow such a list: give " \
    "it --format slurm."

static const struct {
    const char *before_path, *after_path;
} commands[] = {
    [HT_FORMAT_RANKFILE] = {"mpirun -rf ", ""},
    [HT_FORMAT_HYDRA] = {"mpiexec -f ", ""},
    [HT_FORMAT_SLURM] = {"SLURM_HOSTFILE=", " srun --distribution=arbitrary"},
    [HT_FORMAT_CRAY] = {"MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE=", " srun"},
};

/* None of the formats can quote a name. */
static bool is_plain_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == name || !strchr("._-", *at)))
            return false;
    return true;
}

static int check_names(enum ht_format format, const hiertopo_machine *machine)
{
    if (machine->has_made_up_names && format != HT_FORMAT_RANKFILE)
        return ht_fail(HIERTOPO_ERR_OPTION,
                       "this --format needs the hosts' names: list them with --hosts");
    for (int host = 0; host < machine->hosts.count; host++)
        if (!is_plain_name(ht_host_name(machine, host)))
            return ht_fail(HIERTOPO_ERR_ARG,
                           "a launcher cannot read the host name '%s': it must start with a "
                           "letter or digit, and go on with those, '.', '_' or '-'",
                           ht_host_name(machine, host));
    return HIERTOPO_SUCCESS;
}

static bool chooses_only_hosts(enum ht_format format)
{
    return format == HT_FORMAT_SLURM || format == HT_FORMAT_CRAY || format == HT_FORMAT_HOSTS;
}

/* srun deals a host's ranks over its sockets in turn, or as the site has it. Unbound ranks are all
 * equally far from each other, so that the plan neither seeks nor promises a gain inside a host. */
int ht_launch_limit_machine(enum ht_format format, hiertopo_machine *machine)
{
    const struct ht_cpuset none = {0};

    if (format != HT_FORMAT_MAPPING && format != HT_FORMAT_CRAY)
        HT_TRY(check_names(format, machine));
    if (!chooses_only_hosts(format))
        return HIERTOPO_SUCCESS;
    machine->options.gpu_sharing = false;
    for (int rank = 0; rank < machine->size; rank++)
        HT_TRY(ht_machine_bind(machine, rank, &none));
    return ht_machine_share_out(machine);
}

int ht_launch_fit(const struct ht_launch_file *launch)
{
    const hiertopo_machine *machine = launch->machine;
    int *taken;

    if (!chooses_only_hosts(launch->format))
        return HIERTOPO_SUCCESS;
    HT_TRY(HT_ALLOC(taken, machine->hosts.count));
    for (int rank = 0; rank < machine->size; rank++) {
        int host = machine->places[launch->mapping[rank]].host;
        launch->mapping[rank] = machine->by_host[machine->host_start[host] + taken[host]++];
    }
    free(taken);
    return launch->is_placed ? ht_machine_place(launch->machine, launch->cores_per_rank, true)
                             : HIERTOPO_SUCCESS;
}

/* It sets the devices' variables, and binds the ranks where the file cannot. */
static void print_placing(const struct ht_launch_file *launch, FILE *file)
{
    if (chooses_only_hosts(launch->format))
        fputs(launch->format == HT_FORMAT_HOSTS ? "--no-python " : "--cpu-bind=none ", file);
    fputs("hiertopo run --place ", file);
    if (chooses_only_hosts(launch->format) && launch->cores_per_rank)
        fprintf(file, "--cores-per-rank %d ", launch->cores_per_rank);
    if (*launch->machine->options.nics) {
        fputs("--nics ", file);
        ht_print_shell(file, launch->machine->options.nics);
        fputc(' ', file);
    }
    fputs("-- ", file);
}

/* Whether all hosts but the last are as full as the first, as --ntasks-per-node makes them. */
static bool fills_evenly(const hiertopo_machine *machine)
{
    int each = machine->host_start[1];

    for (int host = 0; host < machine->hosts.count; host++)
        if (machine->host_start[host] != (int64_t)host * each)
            return false;
    return machine->size <= (int64_t)machine->hosts.count * each;
}

static bool has_equal_hosts(const hiertopo_machine *machine)
{
    return fills_evenly(machine) && machine->size % machine->host_start[1] == 0;
}

static bool has_ranks_in_blocks(const hiertopo_machine *machine)
{
    for (int rank = 0; rank < machine->size; rank++)
        if (machine->by_host[rank] != rank)
            return false;
    return true;
}

static void print_torchrun(const struct ht_launch_file *launch, FILE *file)
{
    const hiertopo_machine *machine = launch->machine;

    fprintf(file, "torchrun --nnodes %d --nproc-per-node ", machine->hosts.count);
    if (has_equal_hosts(machine))
        fprintf(file, "%d", machine->host_start[1]);
    else
        fputs("RANKS", file);
    fprintf(file, " --node-rank LINE --master-addr %s ",
            ht_host_name(machine, machine->places[launch->mapping[0]].host));
}

static void print_launcher(const struct ht_launch_file *launch, FILE *file)
{
    const hiertopo_machine *machine = launch->machine;

    fputs(commands[launch->format].before_path, file);
    ht_print_shell(file, launch->path ? launch->path : "FILE");
    fputs(commands[launch->format].after_path, file);
    if (launch->format == HT_FORMAT_CRAY)
        fprintf(file, " -N %d --ntasks-per-node=%d", machine->hosts.count, machine->host_start[1]);
    fprintf(file, " -n %d ", machine->size);
}

void ht_launch_print_command(const struct ht_launch_file *launch, FILE *file)
{
    if (launch->format == HT_FORMAT_MAPPING)
        return;
    (launch->format == HT_FORMAT_HOSTS ? print_torchrun : print_launcher)(launch, file);
    if (launch->is_placed)
        print_placing(launch, file);
    fputs("PROGRAM", file);
}

const char *ht_launch_caveat(const struct ht_launch_file *launch)
{
    switch (launch->format) {
    case HT_FORMAT_RANKFILE:
        return launch->machine->has_made_up_names ? FOR_OPEN_MPI_5
                   "\n+nX is host X of a scheduler's allocation; outside one, name the hosts."
                                                  : FOR_OPEN_MPI_5;
    case HT_FORMAT_HYDRA:
        return ht_hydra_can_wrap(launch)
                   ? NULL
                   : "Hydra takes each line for a node of its own, so ranks on one host but on "
                     "different lines will not use shared memory.\nUnder Slurm it cannot start "
                     "from this file at all, as it asks for one node for each line; use 'hiertopo "
                     "run' or --format slurm.";
    case HT_FORMAT_SLURM:
        return ONLY_HOSTS "\nThe names must be Slurm's own, as in sinfo -N and $SLURMD_NODENAME.";
    case HT_FORMAT_CRAY:
        return fills_evenly(launch->machine) ? ONLY_HOSTS
                                             : ONLY_HOSTS
                   "\nThe hosts are filled unevenly: see that each gets as many ranks as planned.";
    case HT_FORMAT_HOSTS:
        if (!has_ranks_in_blocks(launch->machine))
            return "torchrun gives each host one block of ranks, but this plan does not: use a "
                   "launcher that deals them as planned, or plan with --distribution block.";
        return has_equal_hosts(launch->machine) ? NODE_RANK
                                                : NODE_RANK
                   "\nRANKS is the host's own number of ranks; only hosts with equal numbers "
                   "have changed places.";
    default:
        return NULL;
    }
}
