#include "place/place.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/words.h"
#include "launch/place/bound.h"
#include "launch/place/choose.h"
#include "launch/place/peers.h"
#include "machine/affinity.h"
#include "place/table.h"

#include <string.h>

#define MAX_LOCAL_RANKS 65536

/* What ranks tell each other. Only as much of the set is sent as the node has processors. */
struct allowance {
    struct ht_hidden_gpus hidden_gpus;
    struct ht_cpuset cpus;
};

struct placing {
    const struct ht_arguments *arguments;
    struct ht_launch job;
    bool is_rank; /* else it previews a job that is not running */
    struct ht_node node;
    struct ht_visible visible;
    struct ht_placing plan;
    char *allowances; /* by local rank */
    struct ht_variables variables;
    struct ht_table_row *rows;
};

/* From the flags, and else from the launcher. A preview needs no rank. */
static int read_job(const struct ht_arguments *arguments, bool needs_rank, struct ht_launch *job)
{
    const char *rank = ht_flag_text(arguments, "local_rank");
    int64_t number;
    int size;

    *job = ht_launch_ask();
    HT_TRY(ht_flag_count(arguments, "local_size", MAX_LOCAL_RANKS, &size));
    if (rank && !ht_parse_integer(rank, 0, MAX_LOCAL_RANKS - 1, &number))
        return ht_usage_error("--local-rank: '%s' is not a whole number from 0 to %d", rank,
                              MAX_LOCAL_RANKS - 1);
    /* The flags may then count other processes than the launcher's. */
    if ((rank && number != job->local_rank) ||
        (size && job->local_size > 0 && size != job->local_size))
        job->key = 0;
    job->local_rank = rank ? (int)number : job->local_rank;
    job->local_size = size ? size : job->local_size;
    if ((job->local_rank < 0 && needs_rank) || job->local_size < 1 ||
        job->local_size > MAX_LOCAL_RANKS)
        return ht_usage_error(
            "--place needs this rank's number and the count of ranks on its host, which the "
            "variables of Open MPI, hydra, Slurm, PALS and Flux do not give here; add "
            "--local-rank R --local-size N");
    if (job->local_rank >= job->local_size)
        return ht_usage_error("local rank %d is not one of a host's %d; check --local-rank and "
                              "--local-size",
                              job->local_rank, job->local_size);
    return HIERTOPO_SUCCESS;
}

static struct ht_process *own_process(const struct placing *placing)
{
    return &placing->plan.host.processes[placing->job.local_rank];
}

static void warn(const struct placing *placing, const char *text)
{
    fprintf(stderr, "hiertopo: warning: local rank %d: %s\n", placing->job.local_rank, text);
}

static void allow(struct placing *placing, int rank, const struct allowance *allowance)
{
    ht_process_place(&placing->node, &allowance->cpus, &placing->plan.host.processes[rank]);
    placing->plan.host.processes[rank].place.hidden_gpus = allowance->hidden_gpus;
}

static int look_at_node(struct placing *placing)
{
    const struct ht_options *options = &placing->arguments->options;
    const bool is_here = placing->is_rank || !*options->node;
    struct allowance own = {0};

    HT_TRY(ht_node_read(*options->node ? options->node : NULL, true, &placing->node));
    ht_nics_select(&placing->node, options->nics);
    ht_visible_read(&placing->node, is_here, &placing->visible);
    if (*placing->visible.doubt)
        warn(placing, placing->visible.doubt);

    own.hidden_gpus = placing->visible.hidden;
    if (is_here)
        ht_affinity_get(&own.cpus);
    HT_TRY(ht_node_check_binding(&placing->node, &own.cpus, placing->job.local_rank));
    placing->plan.is_discovered = !*options->node;
    placing->plan.is_narrowed = placing->is_rank && ht_affinity_is_narrowed();
    placing->plan.host = (struct ht_host){&placing->node, placing->job.local_size, NULL};
    HT_TRY(HT_ALLOC(placing->plan.host.processes, placing->job.local_size));
    allow(placing, placing->job.local_rank, &own);
    for (int i = 0; i < placing->plan.host.count; i++)
        placing->plan.host.processes[i] = *own_process(placing);
    return HIERTOPO_SUCCESS;
}

/* Ranks that may use all processors and GPUs take it that the others may too. */
static int learn_of_others(struct placing *placing)
{
    const struct ht_process *own = own_process(placing);
    const size_t words = (size_t)placing->node.cpus[placing->node.cpu_count - 1].number / 64 + 1;
    const size_t size = offsetof(struct allowance, cpus) + words * sizeof *own->cpus.words;
    struct allowance allowance = {own->place.hidden_gpus, own->cpus};

    if (!placing->job.key || placing->job.local_size == 1 ||
        (!own->bound && !ht_hides_any_gpu(&own->place.hidden_gpus)))
        return HIERTOPO_SUCCESS;
    HT_TRY(HT_ALLOC(placing->allowances, (size_t)placing->job.local_size * size));
    memcpy(placing->allowances + (size_t)placing->job.local_rank * size, &allowance, size);
    placing->plan.knows_others =
        ht_peers_exchange(&placing->job, "bindings", placing->allowances, size);
    if (!placing->plan.knows_others) {
        warn(placing, "not all of this host's ranks answered, so GPUs may be shared unevenly");
        placing->job.key = 0;
    }
    for (int rank = 0; placing->plan.knows_others && rank < placing->job.local_size; rank++) {
        memcpy(&allowance, placing->allowances + (size_t)rank * size, size);
        allow(placing, rank, &allowance);
    }
    return HIERTOPO_SUCCESS;
}

/* By the job's first rank alone: the other hosts are most likely the same. */
static void advise(const struct placing *placing)
{
    if (placing->job.local_rank != 0 || ht_is_later_rank())
        return;
    if (!placing->plan.is_bound_by_us && ht_placing_is_far_from_gpus(&placing->plan))
        warn(placing, "the launcher has bound ranks far from their GPUs; to let --place choose, "
                      "give it --bind-to none or --cpu-bind=none");
    if (*placing->arguments->options.nics && own_process(placing)->place.nic == HT_ABSENT)
        warn(placing, "the option nics leaves no NIC that is up, so none is chosen");
}

static struct ht_rank_setting choose_variables(struct placing *placing, int rank)
{
    const struct ht_rank_setting setting = {
        .node = &placing->node,
        .process = &placing->plan.host.processes[rank],
        .visible = &placing->visible,
        .sharers = ht_placing_count_sharers(&placing->plan, rank),
        .all_gpus = ht_flag_text(placing->arguments, "all_gpus"),
        .named_nics = *placing->arguments->options.nics,
    };

    ht_variables_choose(&setting, &placing->variables);
    return setting;
}

static int fill_row(struct placing *placing, int rank)
{
    const struct ht_rank_setting setting = choose_variables(placing, rank);

    return ht_table_fill(&setting, rank, &placing->variables, &placing->rows[rank]);
}

/* Under a launcher each rank reports its own row, and local rank 0 prints them. */
static int print_plan(struct placing *placing, FILE *file)
{
    const struct ht_launch *job = &placing->job;

    HT_TRY(HT_ALLOC(placing->rows, job->local_size));
    HT_TRY(fill_row(placing, job->local_rank));
    if (ht_peers_exchange(job, "table", placing->rows, sizeof *placing->rows))
        return job->local_rank == 0
                   ? ht_table_print(placing->rows, job->local_size, job->local_size, file)
                   : HIERTOPO_SUCCESS;

    int first = placing->plan.knows_others ? 0 : job->local_rank;
    int count = placing->plan.knows_others ? job->local_size : 1;
    for (int rank = first; rank < first + count; rank++)
        HT_TRY(fill_row(placing, rank));
    return ht_table_print(placing->rows + first, count, job->local_size, file);
}

static int follow_plan(struct placing *placing)
{
    const struct ht_process *own = own_process(placing);
    const struct ht_variables *variables = &placing->variables;
    struct ht_cpuset numa_nodes;

    ht_numa_nodes_of(&placing->node, &own->cpus, &numa_nodes);
    if (own->bound && placing->plan.is_bound_by_us && !ht_affinity_narrow(&own->cpus))
        warn(placing, "its processors on the described node cannot be used here; it stays unbound");
    else if (own->bound)
        ht_affinity_prefer_memory(&numa_nodes);

    choose_variables(placing, placing->job.local_rank);
    for (int i = 0; i < variables->count; i++) {
        ht_log("setting %s=%s", variables->items[i].name, variables->items[i].value);
        if (setenv(variables->items[i].name, variables->items[i].value, 1) != 0)
            return ht_fail(HIERTOPO_ERR_NOMEM, "out of memory for %s", variables->items[i].name);
    }
    return HIERTOPO_SUCCESS;
}

static int take_steps(struct placing *placing, bool preview)
{
    HT_TRY(read_job(placing->arguments, !preview, &placing->job));
    placing->is_rank = placing->job.local_rank >= 0;
    placing->plan.rank = placing->job.local_rank = placing->is_rank ? placing->job.local_rank : 0;
    placing->plan.width.threads = ht_threads_wanted();
    HT_TRY(ht_flag_count(placing->arguments, "cores_per_rank", HT_MAX_CPUS,
                         &placing->plan.width.cores));
    HT_TRY(look_at_node(placing));
    HT_TRY(learn_of_others(placing));
    HT_TRY(ht_placing_choose(&placing->plan));
    advise(placing);
    return preview ? print_plan(placing, stdout) : follow_plan(placing);
}

static int check_no_flag_needs_place(const struct ht_arguments *arguments)
{
    static const struct ht_flag flags[] = {HT_RUN_PLACE_FLAGS};

    for (size_t i = 0; i < HT_COUNT(flags); i++)
        if (flags[i].help && ht_flag_text(arguments, flags[i].name))
            return ht_usage_error("--all-gpus, --cores-per-rank, --local-rank and --local-size "
                                  "need --place");
    return HIERTOPO_SUCCESS;
}

int ht_place_by_flags(const struct ht_arguments *arguments)
{
    struct placing *placing;

    if (!ht_flag_text(arguments, "place"))
        return check_no_flag_needs_place(arguments);
    HT_TRY(HT_ALLOC(placing, 1));
    placing->arguments = arguments;

    int status = take_steps(placing, ht_flag_text(arguments, "dry_run"));
    ht_node_free(&placing->node);
    free(placing->plan.host.processes);
    free(placing->allowances);
    free(placing->rows);
    free(placing);
    return status;
}
