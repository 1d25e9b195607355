/* Every rank of a host works out the same plan for all of them, and follows its own part. */
#include "place/place.h"

#include "base/alloc.h"
#include "base/log.h"
#include "cli/machine.h"
#include "launch/place/bound.h"
#include "launch/place/place.h"
#include "machine/affinity.h"
#include "place/exchange.h"
#include "place/table.h"

#include <string.h>

/* What ranks tell each other. Only as much of the set is sent as the node has processors. */
struct allowance {
    struct ht_hidden_gpus hidden_gpus;
    struct ht_cpuset cpus;
};

struct placing {
    const struct ht_arguments *arguments;
    struct ht_local_job job;
    bool is_rank; /* else it previews a job that is not running */
    struct ht_node node;
    struct ht_visible visible;
    struct ht_host host; /* by local rank */
    char *allowances;    /* likewise */
    bool knows_others;   /* else only this rank's entry counts */
    bool is_bound_by_us;
    struct ht_variables variables;
    struct ht_table_row *rows;
};

static struct ht_process *own_process(const struct placing *placing)
{
    return &placing->host.processes[placing->job.rank];
}

static void warn(const struct placing *placing, const char *text)
{
    fprintf(stderr, "hiertopo: warning: local rank %d: %s\n", placing->job.rank, text);
}

static void allow(struct placing *placing, int rank, const struct allowance *allowance)
{
    ht_process_place(&placing->node, &allowance->cpus, &placing->host.processes[rank]);
    placing->host.processes[rank].place.hidden_gpus = allowance->hidden_gpus;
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
    HT_TRY(ht_node_check_binding(&placing->node, &own.cpus, placing->job.rank));
    placing->host = (struct ht_host){&placing->node, placing->job.size, NULL};
    HT_TRY(HT_ALLOC(placing->host.processes, placing->job.size));
    allow(placing, placing->job.rank, &own);
    for (int i = 0; i < placing->host.count; i++)
        placing->host.processes[i] = *own_process(placing);
    return HIERTOPO_SUCCESS;
}

/* Ranks that may use all processors and GPUs take it that the others may too. */
static int learn_of_others(struct placing *placing)
{
    const struct ht_process *own = own_process(placing);
    const size_t words = (size_t)placing->node.cpus[placing->node.cpu_count - 1].number / 64 + 1;
    const size_t size = offsetof(struct allowance, cpus) + words * sizeof *own->cpus.words;
    struct allowance allowance = {own->place.hidden_gpus, own->cpus};

    if (!placing->job.key || placing->job.size == 1 ||
        (!own->bound && !ht_hides_any_gpu(&own->place.hidden_gpus)))
        return HIERTOPO_SUCCESS;
    HT_TRY(HT_ALLOC(placing->allowances, (size_t)placing->job.size * size));
    memcpy(placing->allowances + (size_t)placing->job.rank * size, &allowance, size);
    placing->knows_others = ht_exchange(&placing->job, "bindings", placing->allowances, size);
    if (!placing->knows_others) {
        warn(placing, "not all of this host's ranks answered, so GPUs may be shared unevenly");
        placing->job.key = 0;
    }
    for (int rank = 0; placing->knows_others && rank < placing->job.size; rank++) {
        memcpy(&allowance, placing->allowances + (size_t)rank * size, size);
        allow(placing, rank, &allowance);
    }
    return HIERTOPO_SUCCESS;
}

/* One binding for all ranks is the job's, and so is a cgroup's. */
static bool has_own_binding(const struct placing *placing)
{
    if (placing->knows_others)
        return !ht_share_one_binding(&placing->host);
    return placing->is_rank && own_process(placing)->bound && ht_affinity_is_narrowed();
}

static int choose(struct placing *placing)
{
    struct ht_rank_width width = {.threads = ht_threads_wanted()};
    struct ht_host *host = &placing->host;

    HT_TRY(ht_flag_count(placing->arguments, "cores_per_rank", HT_MAX_CPUS, &width.cores));
    HT_TRY(learn_of_others(placing));
    if (has_own_binding(placing)) {
        ht_log("the launcher has bound this rank, and that binding stands");
        return placing->knows_others ? ht_devices_follow(host)
                                     : ht_devices_follow_alone(host, placing->job.rank);
    }

    /* What a node's file says is allowed held for the job that wrote it. */
    const bool is_discovered = !*placing->arguments->options.node;
    const struct ht_cpuset allowed = is_discovered && !own_process(placing)->bound
                                         ? placing->node.allowed
                                         : own_process(placing)->cpus;
    placing->is_bound_by_us = placing->knows_others = true;
    HT_TRY(ht_place_ranks(host, &allowed, width));
    return ht_devices_follow(host);
}

/* By the job's first rank alone: the other hosts are most likely the same. */
static void advise(const struct placing *placing)
{
    bool any_is_far = false;

    if (placing->job.rank != 0 || ht_is_later_rank())
        return;
    for (int i = 0; i < (placing->knows_others ? placing->host.count : 1); i++)
        any_is_far = any_is_far || ht_is_far_from_gpu(&placing->node, &placing->host.processes[i]);
    if (any_is_far && !placing->is_bound_by_us)
        warn(placing, "the launcher has bound ranks far from their GPUs; to let --place choose, "
                      "give it --bind-to none or --cpu-bind=none");
    if (*placing->arguments->options.nics && own_process(placing)->place.nic == HT_ABSENT)
        warn(placing, "the option nics leaves no NIC that is up, so none is chosen");
}

static struct ht_rank_setting choose_variables(struct placing *placing, int rank)
{
    const struct ht_rank_setting setting = {
        .node = &placing->node,
        .process = &placing->host.processes[rank],
        .visible = &placing->visible,
        .sharers = placing->knows_others ? ht_count_sharers(&placing->host, rank)
                                         : ht_count_sharers_alone(&placing->host, rank),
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
    const struct ht_local_job *job = &placing->job;

    HT_TRY(HT_ALLOC(placing->rows, job->size));
    HT_TRY(fill_row(placing, job->rank));
    if (ht_exchange(job, "table", placing->rows, sizeof *placing->rows))
        return job->rank == 0 ? ht_table_print(placing->rows, job->size, job->size, file)
                              : HIERTOPO_SUCCESS;

    int first = placing->knows_others ? 0 : job->rank;
    int count = placing->knows_others ? job->size : 1;
    for (int rank = first; rank < first + count; rank++)
        HT_TRY(fill_row(placing, rank));
    return ht_table_print(placing->rows + first, count, job->size, file);
}

static int follow_plan(struct placing *placing)
{
    const struct ht_process *own = own_process(placing);
    const struct ht_variables *variables = &placing->variables;
    struct ht_cpuset numa_nodes;

    ht_numa_nodes_of(&placing->node, &own->cpus, &numa_nodes);
    if (own->bound && placing->is_bound_by_us && !ht_affinity_narrow(&own->cpus))
        warn(placing, "its processors on the described node cannot be used here; it stays unbound");
    else if (own->bound)
        ht_affinity_prefer_memory(&numa_nodes);

    choose_variables(placing, placing->job.rank);
    for (int i = 0; i < variables->count; i++) {
        ht_log("setting %s=%s", variables->items[i].name, variables->items[i].value);
        if (setenv(variables->items[i].name, variables->items[i].value, 1) != 0)
            return ht_fail(HIERTOPO_ERR_NOMEM, "out of memory for %s", variables->items[i].name);
    }
    return HIERTOPO_SUCCESS;
}

static int take_steps(struct placing *placing, bool preview)
{
    HT_TRY(ht_local_job_read(placing->arguments, !preview, &placing->job));
    placing->is_rank = placing->job.rank != HT_NO_LOCAL_RANK;
    placing->job.rank = placing->is_rank ? placing->job.rank : 0;
    HT_TRY(look_at_node(placing));
    HT_TRY(choose(placing));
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
    free(placing->host.processes);
    free(placing->allowances);
    free(placing->rows);
    free(placing);
    return status;
}
