#include "launch.h"

#include "base/alloc.h"
#include "text.h"

#include <ctype.h>
#include <string.h>

/* Hydra cuts a longer line short, and binds by what is left. */
#define LONGEST_HYDRA_LINE 16382
#define CRAY_RANKS_A_LINE 16

/* Without the second flag it refuses ranks that share a core, as unbound ones do. */
#define FOR_OPEN_MPI_5                                                                             \
    "Open MPI 5 takes --map-by rankfile:file=FILE --bind-to :overload-allowed for -rf FILE."

static const struct ht_placed_rank *place_of(const struct ht_plan *plan, int rank)
{
    return &plan->machine.placement.ranks[plan->mapping[rank]];
}

static bool is_unbound(const struct ht_placed_rank *place)
{
    return strcmp(place->cpus, "-") == 0;
}

static int cpus_of(const struct ht_plan *plan, int rank, struct ht_cpuset *cpus)
{
    if (!is_unbound(place_of(plan, rank)))
        return ht_cpuset_parse(place_of(plan, rank)->cpus, cpus);
    *cpus = ht_rank_node(&plan->machine.placement, plan->mapping[rank])->cpuset;
    return HIERTOPO_SUCCESS;
}

/* Such as 0-3,8. Returns the number of characters. */
static int print_ranges(const struct ht_cpuset *set, const char *joint, FILE *file)
{
    int width = 0;

    for (int first = ht_cpuset_next(set, -1), last; first >= 0; first = ht_cpuset_next(set, last)) {
        for (last = first; ht_cpuset_next(set, last) == last + 1;)
            last++;
        width += fprintf(file, "%s%d", width ? joint : "", first);
        if (last > first)
            width += fprintf(file, "-%d", last);
    }
    return width;
}

static int write_mapping(const struct ht_plan *plan, FILE *file)
{
    for (int rank = 0; rank < plan->slots->count; rank++)
        fprintf(file, "%d\n", plan->mapping[rank]);
    return HIERTOPO_SUCCESS;
}

/* Open MPI counts cores as hwloc does, and hardware threads where there are none. */
static int logical_cores_of(const struct ht_plan *plan, int rank, struct ht_cpuset *cores)
{
    const struct ht_node *node = ht_rank_node(&plan->machine.placement, plan->mapping[rank]);
    struct ht_cpuset cpus;

    *cores = (struct ht_cpuset){0};
    int status = cpus_of(plan, rank, &cpus);
    if (status != HIERTOPO_SUCCESS)
        return status;
    for (int number = -1; (number = ht_cpuset_next(&cpus, number)) >= 0;) {
        const struct ht_cpu *cpu = ht_node_cpu(node, number);
        ht_cpuset_add(cores, cpu->core_index >= 0 ? cpu->core_index : (int)(cpu - node->cpus));
    }
    return HIERTOPO_SUCCESS;
}

/* An unbound rank lists every core: Open MPI 4 takes "slot=*" for core 0. */
static int write_rankfile(const struct ht_plan *plan, FILE *file)
{
    for (int rank = 0; rank < plan->slots->count; rank++) {
        struct ht_cpuset cores;

        int status = logical_cores_of(plan, rank, &cores);
        if (status != HIERTOPO_SUCCESS)
            return status;
        if (plan->machine.unnamed)
            fprintf(file, "rank %d=+n%d slot=", rank, place_of(plan, rank)->host);
        else
            fprintf(file, "rank %d=%s slot=", rank, place_of(plan, rank)->host_name);
        if (print_ranges(&cores, ",", file) == 0)
            return ht_fail(HIERTOPO_ERR_ARG, "a rankfile needs the hosts' cores: give --node");
        fputc('\n', file);
    }
    return HIERTOPO_SUCCESS;
}

/* The first rank after `rank` that is on another host. */
static int end_of_run(const struct ht_plan *plan, int rank, int limit)
{
    int end = rank;

    while (end < limit && place_of(plan, end)->host == place_of(plan, rank)->host)
        end++;
    return end;
}

/* Hydra takes a host that is listed again for another node, but not one that it returns to by
 * wrapping round. So this is the number of ranks after which the file may end: those of the first
 * run on each host if the rest repeat them, else all. */
static int hydra_period(const struct ht_plan *plan, bool *lists_hosts_again)
{
    int size = plan->slots->count;
    int period = 0;

    for (int host = 0; host < plan->machine.placement.host_count; host++)
        period = end_of_run(plan, period, size);

    *lists_hosts_again = false;
    for (int rank = period; rank < size; rank++)
        *lists_hosts_again |= place_of(plan, rank)->host != place_of(plan, rank - period)->host;
    return *lists_hosts_again ? size : period;
}

/* The line for the ranks [first, end), and those that come to it in later rounds. */
static int write_hydra_line(const struct ht_plan *plan, int first, int end, int period, FILE *file)
{
    int size = plan->slots->count;
    int width = fprintf(file, "%s:%d", place_of(plan, first)->host_name, end - first);
    const char *joint = " binding=user:";
    bool bound = false;

    for (int round = 0; round < size; round += period)
        for (int rank = round + first; rank < round + end && rank < size; rank++)
            bound = bound || !is_unbound(place_of(plan, rank));

    for (int round = 0; bound && round < size; round += period) {
        for (int rank = round + first; rank < round + end && rank < size; rank++, joint = ",") {
            struct ht_cpuset cpus;

            int status = cpus_of(plan, rank, &cpus);
            if (status != HIERTOPO_SUCCESS)
                return status;
            width += fprintf(file, "%s", joint);
            width += print_ranges(&cpus, "+", file);
        }
    }
    fputc('\n', file);
    if (width > LONGEST_HYDRA_LINE)
        return ht_fail(HIERTOPO_ERR_LIMIT, "the line for %s has %d characters; hydra reads only %d",
                       place_of(plan, first)->host_name, width, LONGEST_HYDRA_LINE);
    return HIERTOPO_SUCCESS;
}

static int write_hydra(const struct ht_plan *plan, FILE *file)
{
    bool lists_hosts_again;
    int period = hydra_period(plan, &lists_hosts_again);
    int status = HIERTOPO_SUCCESS;

    for (int first = 0, end; status == HIERTOPO_SUCCESS && first < period; first = end) {
        end = end_of_run(plan, first, period);
        status = write_hydra_line(plan, first, end, period, file);
    }
    return status;
}

static int write_slurm(const struct ht_plan *plan, FILE *file)
{
    for (int rank = 0; rank < plan->slots->count; rank++)
        fprintf(file, "%s\n", place_of(plan, rank)->host_name);
    return HIERTOPO_SUCCESS;
}

/* The other way round: the rank of each slot, host after host. */
static int write_cray(const struct ht_plan *plan, FILE *file)
{
    const struct ht_placement *placement = &plan->machine.placement;
    int *rank_in;

    if (HT_ALLOC(rank_in, placement->size))
        return HIERTOPO_ERR_NOMEM;
    for (int rank = 0; rank < placement->size; rank++)
        rank_in[plan->mapping[rank]] = rank;

    for (int host = 0; host < placement->host_count; host++) {
        int count;
        const int *slots = ht_host_ranks(placement, host, &count);

        for (int i = 1; i <= count; i++)
            fprintf(file, "%d%c", rank_in[slots[i - 1]],
                    i == count || i % CRAY_RANKS_A_LINE == 0 ? '\n' : ',');
    }
    free(rank_in);
    return HIERTOPO_SUCCESS;
}

static const struct {
    int (*write)(const struct ht_plan *plan, FILE *file);
    const char *before_path, *after_path;
} formats[] = {
    [HT_FORMAT_MAPPING] = {write_mapping, NULL, NULL},
    [HT_FORMAT_RANKFILE] = {write_rankfile, "mpirun -rf ", ""},
    [HT_FORMAT_HYDRA] = {write_hydra, "mpiexec -f ", ""},
    [HT_FORMAT_SLURM] = {write_slurm, "SLURM_HOSTFILE=", " srun --distribution=arbitrary"},
    [HT_FORMAT_CRAY] = {write_cray,
                        "MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE=", " srun"},
};

/* None of the formats can quote a name. */
static bool is_plain_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == name || !strchr("._-", *at)))
            return false;
    return true;
}

int ht_launch_check(const struct ht_plan *plan)
{
    const struct ht_placement *placement = &plan->machine.placement;

    if (plan->format == HT_FORMAT_MAPPING || plan->format == HT_FORMAT_CRAY)
        return HIERTOPO_SUCCESS;
    if (plan->machine.unnamed && plan->format != HT_FORMAT_RANKFILE)
        return ht_usage_error("this --format needs the hosts' names: list them with --hosts");

    for (int host = 0; host < placement->host_count; host++)
        if (!is_plain_name(ht_host_name(placement, host)))
            return ht_fail(HIERTOPO_ERR_ARG,
                           "a launcher cannot read the host name '%s': it must start with a "
                           "letter or digit, and go on with those, '.', '_' or '-'",
                           ht_host_name(placement, host));
    return HIERTOPO_SUCCESS;
}

/* Slurm's file chooses only hosts, where the ranks take the places in ascending order. */
int ht_launch_fit(struct ht_plan *plan)
{
    const struct ht_placement *placement = &plan->machine.placement;
    hiertopo_map_report *report = &plan->report;
    int *taken;

    if (plan->format != HT_FORMAT_SLURM || report->kept != HIERTOPO_KEPT_NOT)
        return HIERTOPO_SUCCESS;
    if (HT_ALLOC(taken, placement->host_count))
        return HIERTOPO_ERR_NOMEM;
    for (int rank = 0; rank < placement->size; rank++) {
        int host = place_of(plan, rank)->host;
        plan->mapping[rank] = placement->by_host[placement->host_start[host] + taken[host]++];
    }
    free(taken);

    int status =
        hiertopo_map_cost(plan->recording.graph, plan->slots, plan->mapping, &report->cost_after);
    if (status == HIERTOPO_SUCCESS && report->cost_after >= report->cost_before) {
        report->cost_after = report->cost_before;
        report->kept = HIERTOPO_KEPT_NO_GAIN;
        for (int rank = 0; rank < placement->size; rank++)
            plan->mapping[rank] = rank;
    }
    return status;
}

int ht_launch_write(const struct ht_plan *plan, FILE *file)
{
    return formats[plan->format].write(plan, file);
}

void ht_launch_print_command(const struct ht_plan *plan, FILE *file)
{
    const struct ht_placement *placement = &plan->machine.placement;

    if (plan->format == HT_FORMAT_MAPPING)
        return;
    fputs(formats[plan->format].before_path, file);
    ht_print_shell(file, plan->path ? plan->path : "FILE");
    fputs(formats[plan->format].after_path, file);
    if (plan->format == HT_FORMAT_CRAY)
        fprintf(file, " -N %d --ntasks-per-node=%d", placement->host_count,
                placement->host_start[1]);
    fprintf(file, " -n %d PROGRAM", placement->size);
}

/* Whether all hosts but the last are as full as the first, as --ntasks-per-node makes them. */
static bool fills_evenly(const struct ht_placement *placement)
{
    int each = placement->host_start[1];

    for (int host = 0; host < placement->host_count; host++)
        if (placement->host_start[host] != (int64_t)host * each)
            return false;
    return placement->size <= (int64_t)placement->host_count * each;
}

const char *ht_launch_caveat(const struct ht_plan *plan)
{
    bool lists_hosts_again;

    switch (plan->format) {
    case HT_FORMAT_RANKFILE:
        return plan->machine.unnamed ? FOR_OPEN_MPI_5
                   "\n+nX is host X of a scheduler's allocation; outside one, name the hosts."
                                     : FOR_OPEN_MPI_5;
    case HT_FORMAT_HYDRA:
        hydra_period(plan, &lists_hosts_again);
        return lists_hosts_again ? "Hydra takes each line for a node of its own, so ranks on one "
                                   "host but on different lines will not use shared memory."
                                 : NULL;
    case HT_FORMAT_SLURM:
        return "The file chooses hosts, not cores; 'after' has each host's ranks in ascending "
               "order.";
    case HT_FORMAT_CRAY:
        return fills_evenly(&plan->machine.placement)
                   ? NULL
                   : "The hosts are filled unevenly: see that each gets as many ranks as planned.";
    default:
        return NULL;
    }
}
