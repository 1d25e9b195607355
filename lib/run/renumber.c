/* Maps the traffic onto the machine that the job has got. Rank 0 does the mapping. */
#include "base/alloc.h"
#include "base/integers.h"
#include "comm/survey/survey.h"
#include "plan/wording.h"
#include "run/identity.h"
#include "run/move_limit.h"
#include "run/run.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* On rank 0; elsewhere all zero but `comm`. */
struct plan {
    struct ht_comm comm;
    hiertopo_graph *graph;
    hiertopo_machine *machine;
    hiertopo_slots *slots;
    struct ht_limit limit;
    bool has_several_programs;
    int *classes;   /* by original rank: ranks change places only within one of these */
    int *new_ranks; /* by original rank */
    struct ht_plan decision;
};

/* At least 1. */
static int class_of(uint64_t hash)
{
    return 1 + (int)(hash % INT_MAX);
}

/* Ranks with other arguments or another folder may have other input, so they count as
 * other programs too: a script that starts them hides that from MPI_APPNUM. */
static int identify_program(void)
{
    FILE *arguments = fopen("/proc/self/cmdline", "re");
    char folder[PATH_MAX] = "";
    int *number;
    int found = 0;

    PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &number, &found);

    uint64_t hash = ht_hash(found ? (uint64_t)*number : 0);
    for (int byte; arguments && (byte = getc(arguments)) != EOF;)
        hash = ht_hash(hash ^ (uint64_t)byte);
    for (const char *at = getcwd(folder, sizeof folder); at && *at; at++)
        hash = ht_hash(hash ^ (unsigned char)*at);
    if (arguments)
        fclose(arguments);
    return class_of(hash);
}

static int check_program(const struct ht_traffic *traffic, struct ht_run_flags *flags)
{
    const struct ht_identity own = ht_identity_find();
    const char *recorded = traffic->identity.program;

    flags->is_other_jobs = *recorded && *own.program && strcmp(recorded, own.program) != 0;
    if (flags->is_other_jobs)
        return ht_fail(HIERTOPO_ERR_FILE,
                       "%s is a recording of %s, but this is %s. If they are one program, delete "
                       "the file's line 'program'",
                       flags->traffic, recorded, own.program);
    return HIERTOPO_SUCCESS;
}

static int read_traffic(struct plan *plan, struct ht_run_flags *flags)
{
    const char *path = flags->traffic;

    HT_TRY(ht_graph_read(path, HT_INPUT_AUTO, false, &plan->graph));

    int ranks = hiertopo_graph_vertex_count(plan->graph);
    flags->is_other_jobs = ranks != plan->comm.size;
    if (flags->is_other_jobs)
        return ht_fail(HIERTOPO_ERR_FILE, "%s is the traffic of %d ranks, but the job has %d", path,
                       ranks, plan->comm.size);
    HT_TRY(check_program(plan->graph->traffic, flags));
    HT_TRY(HT_ALLOC(plan->classes, ranks));
    return HT_ALLOC(plan->new_ranks, ranks);
}

/* The classes come in as programs. */
static int decide(struct plan *plan, const struct ht_run_flags *flags)
{
    const struct ht_options *options = &plan->comm.options;

    for (int rank = 1; rank < plan->comm.size; rank++)
        plan->has_several_programs |= plan->classes[rank] != plan->classes[0];
    plan->classes[0] = 0; /* rank 0 has standard input, so it stays */
    HT_TRY(hiertopo_machine_slots(plan->machine, &plan->slots));

    struct ht_plan_request request = {.graph = plan->graph,
                                      .slots = plan->slots,
                                      .options = ht_options_for_map(options),
                                      .mode = (enum ht_mode)options->mode,
                                      .min_gain = flags->min_gain};
    request.options.classes = plan->classes;
    HT_TRY(ht_plan_decide(&request, &plan->decision));
    for (int rank = 0; rank < plan->comm.size; rank++)
        plan->new_ranks[plan->decision.mapping[rank]] = rank;
    return HIERTOPO_SUCCESS;
}

/* Collective; the status is agreed. The mode `node` keeps each host's ranks together too. */
static int follow_limit(struct plan *plan)
{
    int *mode = &plan->comm.options.mode;

    plan->limit = ht_limit_find(&plan->comm);
    if (plan->limit.moves == HT_MOVE_NOTHING)
        return ht_fail(HIERTOPO_ERR_ARG, "%s", plan->limit.reason);
    if (*mode == HT_MODE_NODE || *mode == HT_MODE_HOSTS)
        plan->limit.reason = NULL;
    if (plan->limit.reason)
        *mode = HT_MODE_HOSTS;
    return HIERTOPO_SUCCESS;
}

/* Collective; the status is agreed. */
static int make_plan(MPI_Comm private_world, struct ht_run_flags *flags, struct plan *plan)
{
    const struct ht_comm *comm = &plan->comm;
    const char *objective = getenv("HIERTOPO_OBJECTIVE");
    int program = identify_program();

    HT_TRY(ht_comm_open(private_world, MPI_INFO_NULL, &plan->comm));
    if (!objective || !*objective)
        plan->comm.options.objective = HIERTOPO_OBJECTIVE_TIME;
    plan->comm.options.bind &= !flags->dry_run;
    HT_TRY(ht_agree_with_root(comm, comm->mpi,
                              comm->rank == 0 ? read_traffic(plan, flags) : HIERTOPO_SUCCESS));
    HT_TRY(follow_limit(plan));
    HT_TRY(ht_survey_machine(comm, HT_SURVEY_MAPPING, &plan->machine));
    HT_TRY_MPI(PMPI_Gather(&program, 1, MPI_INT, plan->classes, 1, MPI_INT, 0, comm->mpi));
    return ht_agree_with_root(comm, comm->mpi,
                              comm->rank == 0 ? decide(plan, flags) : HIERTOPO_SUCCESS);
}

/* On rank 0. */
static void announce(const struct plan *plan, const struct ht_run_flags *flags)
{
    const struct ht_phrase reason = ht_plan_reason(&plan->decision);
    const enum ht_verdict verdict = plan->decision.verdict;
    char limit[256] = "";

    if (plan->limit.reason)
        snprintf(limit, sizeof limit, "; only whole hosts may trade their ranks, since %s",
                 plan->limit.reason);
    if (verdict == HT_REORDER)
        ht_say("%s %d of %d ranks: %s%s", flags->dry_run ? "dry run, would renumber" : "renumbered",
               plan->decision.moved, plan->comm.size, reason.text, limit);
    else
        ht_say("kept the order of the %d ranks: %s%s%s", plan->comm.size, reason.text,
               verdict != HT_KEEP_NO_BETTER_ORDER ? " (--min-gain)"
               : plan->has_several_programs
                   ? " among ranks of the same program, arguments and working directory"
                   : "",
               limit);
}

/* Collective. The new world is split from the old, to inherit its error handler. */
static MPI_Comm apply(const struct plan *plan, const struct ht_run_flags *flags)
{
    int is_wanted = plan->comm.rank == 0 && plan->decision.verdict == HT_REORDER && !flags->dry_run;
    MPI_Comm world = MPI_COMM_WORLD;
    int new_rank = 0;

    if (plan->comm.rank == 0)
        announce(plan, flags);
    PMPI_Bcast(&is_wanted, 1, MPI_INT, 0, plan->comm.mpi);
    if (is_wanted) {
        PMPI_Scatter(plan->new_ranks, 1, MPI_INT, &new_rank, 1, MPI_INT, 0, plan->comm.mpi);
        PMPI_Comm_split(MPI_COMM_WORLD, 0, new_rank, &world);
    }
    return world;
}

MPI_Comm ht_run_renumber(MPI_Comm comm, struct ht_run_flags *flags)
{
    struct plan plan = {0};
    MPI_Comm world = MPI_COMM_WORLD;

    int status = make_plan(comm, flags, &plan);
    if (status == HIERTOPO_SUCCESS)
        world = apply(&plan, flags);
    else if (plan.comm.rank == 0)
        ht_warn("the ranks keep their order: %s", hiertopo_last_error());

    ht_comm_close(&plan.comm);
    hiertopo_graph_free(plan.graph);
    hiertopo_machine_free(plan.machine);
    hiertopo_slots_free(plan.slots);
    free(plan.classes);
    free(plan.decision.mapping);
    free(plan.new_ranks);
    return world;
}
