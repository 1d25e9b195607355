#include "plan/launch_file.h"

#include "base/alloc.h"
#include "launch/layout/cores.h"

#include <string.h>

/* Hydra cuts a longer line short, and binds by what is left. */
#define LONGEST_HYDRA_LINE 16382
#define CRAY_RANKS_A_LINE 16

static const struct ht_place *place_of(const struct ht_launch_plan *plan, int rank)
{
    return &plan->machine->places[plan->mapping[rank]];
}

static const char *host_name_of(const struct ht_launch_plan *plan, int rank)
{
    return ht_host_name(plan->machine, place_of(plan, rank)->host);
}

/* All of its node's, if it is unbound. */
static struct ht_cpuset cpus_of(const struct ht_launch_plan *plan, int rank)
{
    struct ht_process process;

    ht_machine_get(plan->machine, plan->mapping[rank], &process);
    return process.cpus;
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

static int write_mapping(const struct ht_launch_plan *plan, FILE *file)
{
    for (int rank = 0; rank < plan->slots->count; rank++)
        fprintf(file, "%d\n", plan->mapping[rank]);
    return HIERTOPO_SUCCESS;
}

/* The first rank after `rank` that is on another host. */
static int end_of_run(const struct ht_launch_plan *plan, int rank, int limit)
{
    int end = rank;

    while (end < limit && place_of(plan, end)->host == place_of(plan, rank)->host)
        end++;
    return end;
}

/* Open MPI numbers the cores that its daemon may use. Ranks in cgroups of their own each see only
 * some of those. */
static int list_allowed_cores(const hiertopo_machine *machine, int host, struct ht_cores *cores)
{
    struct ht_cpuset allowed = {0};
    int count;
    const int *ranks = ht_host_ranks(machine, host, &count);

    for (int i = 0; i < count; i++)
        for (size_t w = 0; w < HT_COUNT(allowed.words); w++)
            allowed.words[w] |= ht_rank_node(machine, ranks[i])->allowed.words[w];
    return ht_cores_list(ht_host_node(machine, host), &allowed, cores);
}

/* An unbound rank lists every core: Open MPI 4 takes "slot=*" for core 0. */
static int write_rankfile_line(const struct ht_launch_plan *plan, int rank,
                               const struct ht_cores *cores, FILE *file)
{
    const struct ht_cpuset cpus = cpus_of(plan, rank);
    struct ht_cpuset numbers = {0};

    if (cores->count == 0)
        return ht_fail(HIERTOPO_ERR_ARG, "a rankfile needs the hosts' cores: give --node");
    for (int core = 0; core < cores->count; core++)
        for (int i = cores->start[core]; i < cores->start[core + 1]; i++)
            if (ht_cpuset_has(&cpus, cores->cpus[i].number))
                ht_cpuset_add(&numbers, core);

    if (plan->machine->has_made_up_names)
        fprintf(file, "rank %d=+n%d slot=", rank, place_of(plan, rank)->host);
    else
        fprintf(file, "rank %d=%s slot=", rank, host_name_of(plan, rank));
    if (print_ranges(&numbers, ",", file) == 0)
        return ht_fail(HIERTOPO_ERR_ARG,
                       "the place of rank %d on %s has no processor that its node allows",
                       plan->mapping[rank], host_name_of(plan, rank));
    fputc('\n', file);
    return HIERTOPO_SUCCESS;
}

static int write_rankfile(const struct ht_launch_plan *plan, FILE *file)
{
    for (int rank = 0, end; rank < plan->slots->count; rank = end) {
        struct ht_cores cores;

        int status = list_allowed_cores(plan->machine, place_of(plan, rank)->host, &cores);
        for (end = end_of_run(plan, rank, plan->slots->count);
             status == HIERTOPO_SUCCESS && rank < end; rank++)
            status = write_rankfile_line(plan, rank, &cores, file);
        ht_cores_free(&cores);
        HT_TRY(status);
    }
    return HIERTOPO_SUCCESS;
}

/* The ranks of the first run on each host. */
static int first_round(const struct ht_launch_plan *plan)
{
    int end = 0;

    for (int host = 0; host < plan->machine->hosts.count; host++)
        end = end_of_run(plan, end, plan->slots->count);
    return end;
}

bool ht_hydra_can_wrap(const struct ht_launch_plan *plan)
{
    int period = first_round(plan);

    for (int rank = period; rank < plan->slots->count; rank++)
        if (place_of(plan, rank)->host != place_of(plan, rank - period)->host)
            return false;
    return true;
}

/* The line for the ranks [first, end), and those that come to it in later rounds. */
static int write_hydra_line(const struct ht_launch_plan *plan, int first, int end, int period,
                            FILE *file)
{
    int size = plan->slots->count;
    int width = fprintf(file, "%s:%d", host_name_of(plan, first), end - first);
    const char *joint = " binding=user:";
    bool bound = false;

    for (int round = 0; round < size; round += period)
        for (int rank = round + first; rank < round + end && rank < size; rank++)
            bound = bound || ht_rank_is_bound(plan->machine, plan->mapping[rank]);

    for (int round = 0; bound && round < size; round += period) {
        for (int rank = round + first; rank < round + end && rank < size; rank++, joint = ",") {
            const struct ht_cpuset cpus = cpus_of(plan, rank);

            width += fprintf(file, "%s", joint);
            width += print_ranges(&cpus, "+", file);
        }
    }
    fputc('\n', file);
    if (width > LONGEST_HYDRA_LINE)
        return ht_fail(HIERTOPO_ERR_LIMIT, "the line for %s has %d characters; hydra reads only %d",
                       host_name_of(plan, first), width, LONGEST_HYDRA_LINE);
    return HIERTOPO_SUCCESS;
}

static int write_hydra(const struct ht_launch_plan *plan, FILE *file)
{
    int period = ht_hydra_can_wrap(plan) ? first_round(plan) : plan->slots->count;

    for (int first = 0, end; first < period; first = end) {
        end = end_of_run(plan, first, period);
        HT_TRY(write_hydra_line(plan, first, end, period, file));
    }
    return HIERTOPO_SUCCESS;
}

static int write_slurm(const struct ht_launch_plan *plan, FILE *file)
{
    for (int rank = 0; rank < plan->slots->count; rank++)
        fprintf(file, "%s\n", host_name_of(plan, rank));
    return HIERTOPO_SUCCESS;
}

/* The other way round: the rank of each slot, host after host. */
static int write_cray(const struct ht_launch_plan *plan, FILE *file)
{
    const hiertopo_machine *machine = plan->machine;
    int *rank_in;

    HT_TRY(HT_ALLOC(rank_in, machine->size));
    for (int rank = 0; rank < machine->size; rank++)
        rank_in[plan->mapping[rank]] = rank;

    for (int host = 0; host < machine->hosts.count; host++) {
        int count;
        const int *slots = ht_host_ranks(machine, host, &count);

        for (int i = 1; i <= count; i++)
            fprintf(file, "%d%c", rank_in[slots[i - 1]],
                    i == count || i % CRAY_RANKS_A_LINE == 0 ? '\n' : ',');
    }
    free(rank_in);
    return HIERTOPO_SUCCESS;
}

int ht_launch_write(const struct ht_launch_plan *plan, FILE *file)
{
    static int (*const writers[])(const struct ht_launch_plan *plan, FILE *file) = {
        [HT_FORMAT_MAPPING] = write_mapping, [HT_FORMAT_RANKFILE] = write_rankfile,
        [HT_FORMAT_HYDRA] = write_hydra,     [HT_FORMAT_SLURM] = write_slurm,
        [HT_FORMAT_CRAY] = write_cray,
    };

    return writers[plan->format](plan, file);
}
