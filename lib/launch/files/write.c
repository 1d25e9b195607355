#include "launch/files/files.h"

#include "base/alloc.h"
#include "launch/cores.h"

/* Hydra cuts a longer line short, and binds by what is left. */
#define LONGEST_HYDRA_LINE 16382
#define CRAY_RANKS_A_LINE 16

static const struct ht_place *place_of(const struct ht_launch_file *launch, int rank)
{
    return &launch->machine->places[launch->mapping[rank]];
}

static const char *host_name_of(const struct ht_launch_file *launch, int rank)
{
    return ht_host_name(launch->machine, place_of(launch, rank)->host);
}

/* All of its node's, if it is unbound. */
static struct ht_cpuset cpus_of(const struct ht_launch_file *launch, int rank)
{
    struct ht_process process;

    ht_machine_get(launch->machine, launch->mapping[rank], &process);
    return process.cpus;
}

/* The first rank after `rank` that is on another host. */
static int end_of_run(const struct ht_launch_file *launch, int rank, int limit)
{
    int end = rank;

    while (end < limit && place_of(launch, end)->host == place_of(launch, rank)->host)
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
static int write_rankfile_line(const struct ht_launch_file *launch, int rank,
                               const struct ht_cores *cores, FILE *file)
{
    const struct ht_cpuset cpus = cpus_of(launch, rank);
    struct ht_cpuset numbers = {0};

    if (cores->count == 0)
        return ht_fail(HIERTOPO_ERR_ARG, "a rankfile needs the hosts' cores: give --node");
    for (int core = 0; core < cores->count; core++)
        for (int i = 0; i < cores->items[core].cpu_count; i++)
            if (ht_cpuset_has(&cpus, cores->items[core].cpus[i].number))
                ht_cpuset_add(&numbers, core);

    if (launch->machine->has_made_up_names)
        fprintf(file, "rank %d=+n%d slot=", rank, place_of(launch, rank)->host);
    else
        fprintf(file, "rank %d=%s slot=", rank, host_name_of(launch, rank));
    if (ht_cpuset_print_ranges(&numbers, ",", file) == 0)
        return ht_fail(HIERTOPO_ERR_ARG,
                       "the place of rank %d on %s has no processor that its node allows",
                       launch->mapping[rank], host_name_of(launch, rank));
    fputc('\n', file);
    return HIERTOPO_SUCCESS;
}

static int write_rankfile(const struct ht_launch_file *launch, FILE *file)
{
    for (int rank = 0, end; rank < launch->size; rank = end) {
        HT_AUTO(ht_cores_free) struct ht_cores cores = {0};

        HT_TRY(list_allowed_cores(launch->machine, place_of(launch, rank)->host, &cores));
        for (end = end_of_run(launch, rank, launch->size); rank < end; rank++)
            HT_TRY(write_rankfile_line(launch, rank, &cores, file));
    }
    return HIERTOPO_SUCCESS;
}

/* The ranks of the first run on each host. */
static int first_round(const struct ht_launch_file *launch)
{
    int end = 0;

    for (int host = 0; host < launch->machine->hosts.count; host++)
        end = end_of_run(launch, end, launch->size);
    return end;
}

bool ht_hydra_can_wrap(const struct ht_launch_file *launch)
{
    int period = first_round(launch);

    for (int rank = period; rank < launch->size; rank++)
        if (place_of(launch, rank)->host != place_of(launch, rank - period)->host)
            return false;
    return true;
}

/* The line for the ranks [first, end), and those that come to it in later rounds. */
static int write_hydra_line(const struct ht_launch_file *launch, int first, int end, int period,
                            FILE *file)
{
    int size = launch->size;
    int width = fprintf(file, "%s:%d", host_name_of(launch, first), end - first);
    const char *joint = " binding=user:";
    bool bound = false;

    for (int round = 0; round < size; round += period)
        for (int rank = round + first; rank < round + end && rank < size; rank++)
            bound = bound || ht_rank_is_bound(launch->machine, launch->mapping[rank]);

    for (int round = 0; bound && round < size; round += period) {
        for (int rank = round + first; rank < round + end && rank < size; rank++, joint = ",") {
            const struct ht_cpuset cpus = cpus_of(launch, rank);

            width += fprintf(file, "%s", joint);
            width += ht_cpuset_print_ranges(&cpus, "+", file);
        }
    }
    fputc('\n', file);
    if (width > LONGEST_HYDRA_LINE)
        return ht_fail(HIERTOPO_ERR_LIMIT, "the line for %s has %d characters; hydra reads only %d",
                       host_name_of(launch, first), width, LONGEST_HYDRA_LINE);
    return HIERTOPO_SUCCESS;
}

static int write_hydra(const struct ht_launch_file *launch, FILE *file)
{
    int period = ht_hydra_can_wrap(launch) ? first_round(launch) : launch->size;

    for (int first = 0, end; first < period; first = end) {
        end = end_of_run(launch, first, period);
        HT_TRY(write_hydra_line(launch, first, end, period, file));
    }
    return HIERTOPO_SUCCESS;
}

static int write_line_each(const struct ht_launch_file *launch, FILE *file)
{
    for (int rank = 0; rank < launch->size; rank++)
        if (launch->format == HT_FORMAT_SLURM)
            fprintf(file, "%s\n", host_name_of(launch, rank));
        else
            fprintf(file, "%d\n", launch->mapping[rank]);
    return HIERTOPO_SUCCESS;
}

/* Line h has the host that takes over the ranks of host h. */
static int write_hosts(const struct ht_launch_file *launch, FILE *file)
{
    for (int host = 0; host < launch->machine->hosts.count; host++)
        fprintf(file, "%s\n", host_name_of(launch, ht_host_leader(launch->machine, host)));
    return HIERTOPO_SUCCESS;
}

/* The other way round: the rank of each slot, host after host. */
static int write_cray(const struct ht_launch_file *launch, FILE *file)
{
    const hiertopo_machine *machine = launch->machine;
    int *rank_in;

    HT_TRY(HT_ALLOC(rank_in, machine->size));
    for (int rank = 0; rank < machine->size; rank++)
        rank_in[launch->mapping[rank]] = rank;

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

int ht_launch_write(const struct ht_launch_file *launch, FILE *file)
{
    static int (*const writers[])(const struct ht_launch_file *launch, FILE *file) = {
        [HT_FORMAT_MAPPING] = write_line_each, [HT_FORMAT_RANKFILE] = write_rankfile,
        [HT_FORMAT_HYDRA] = write_hydra,       [HT_FORMAT_SLURM] = write_line_each,
        [HT_FORMAT_CRAY] = write_cray,         [HT_FORMAT_HOSTS] = write_hosts,
    };

    return writers[launch->format](launch, file);
}
