/* Maps the traffic onto the machine that the job has got. Rank 0 does the mapping. */
#include "base/alloc.h"
#include "base/integers.h"
#include "comm/survey/survey.h"
#include "plan/estimate.h"
#include "plan/totals.h"
#include "run.h"

#include <stdio.h>
#include <unistd.h>

#define GAIN_SIZE 256

/* On rank 0; elsewhere all zero but `comm`. */
struct plan {
    struct ht_comm comm;
    struct ht_recording traffic;
    hiertopo_machine *machine;
    hiertopo_slots *slots;
    bool has_several_programs;
    int *classes;   /* by original rank: ranks change places only within one of these */
    int *mapping;   /* by new rank: the original one */
    int *new_ranks; /* the reverse */
    hiertopo_map_report report;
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

static int read_traffic(struct plan *plan, const char *path)
{
    HT_TRY(ht_traffic_file_read(path, HT_INPUT_AUTO, false, &plan->traffic));

    int ranks = hiertopo_graph_vertex_count(plan->traffic.graph);
    if (ranks != plan->comm.size)
        return ht_fail(HIERTOPO_ERR_FILE, "%s is the traffic of %d ranks, but the job has %d", path,
                       ranks, plan->comm.size);
    HT_TRY(HT_ALLOC(plan->classes, ranks));
    HT_TRY(HT_ALLOC(plan->mapping, ranks));
    return HT_ALLOC(plan->new_ranks, ranks);
}

/* The classes come in as programs. */
static void narrow_classes(struct plan *plan)
{
    int *classes = plan->classes;

    for (int rank = 1; rank < plan->comm.size; rank++)
        plan->has_several_programs |= classes[rank] != classes[0];
    for (int rank = 1; plan->comm.options.mode == HT_MODE_NODE && rank < plan->comm.size; rank++)
        classes[rank] = class_of(
            ht_hash((uint64_t)classes[rank] << 32 | (uint64_t)plan->machine->places[rank].host));
    classes[0] = 0; /* rank 0 has standard input, so it stays */
}

static int map(struct plan *plan)
{
    hiertopo_map_options options = ht_options_for_map(&plan->comm.options);

    narrow_classes(plan);
    options.classes = plan->classes;
    plan->report.size = sizeof plan->report;
    HT_TRY(hiertopo_machine_slots(plan->machine, &plan->slots));
    HT_TRY(
        ht_traffic_file_map(&plan->traffic, plan->slots, &options, plan->mapping, &plan->report));
    for (int rank = 0; rank < plan->comm.size; rank++)
        plan->new_ranks[plan->mapping[rank]] = rank;
    return HIERTOPO_SUCCESS;
}

/* Collective; the status is agreed. */
static int make_plan(MPI_Comm private_world, const struct ht_run_flags *flags, struct plan *plan)
{
    const struct ht_comm *comm = &plan->comm;
    const char *objective = getenv("HIERTOPO_OBJECTIVE");
    int program = identify_program();

    HT_TRY(ht_comm_open(private_world, MPI_INFO_NULL, &plan->comm));
    if (!objective || !*objective)
        plan->comm.options.objective = HIERTOPO_OBJECTIVE_TIME;
    plan->comm.options.bind &= !flags->dry_run;
    HT_TRY(ht_agree_with_root(
        comm, comm->mpi, comm->rank == 0 ? read_traffic(plan, flags->traffic) : HIERTOPO_SUCCESS));
    HT_TRY(ht_survey_machine(comm, HT_SURVEY_MAPPING, &plan->machine));
    HT_TRY_MPI(PMPI_Gather(&program, 1, MPI_INT, plan->classes, 1, MPI_INT, 0, comm->mpi));
    return ht_agree_with_root(comm, comm->mpi, comm->rank == 0 ? map(plan) : HIERTOPO_SUCCESS);
}

/* In percent, of what the objective measures; of J where no link carries anything. */
static double describe_gain(const struct plan *plan, char text[GAIN_SIZE])
{
    const hiertopo_map_report *report = &plan->report;
    int objective = plan->comm.options.objective;
    const char *measure = "distance-weighted traffic";
    double before = (double)report->cost_before;
    double after = (double)report->cost_after;

    if (objective == HIERTOPO_OBJECTIVE_HOPS && report->before.hops > 0) {
        measure = "hop-weighted traffic";
        before = report->before.hops;
        after = report->after.hops;
    } else if (objective != HIERTOPO_OBJECTIVE_DISTANCE && report->before.seconds > 0) {
        measure = "communication time";
        before = report->before.seconds;
        after = report->after.seconds;
    }

    double gain = before > 0 ? 100 * (1 - after / before) : 0;
    snprintf(text, GAIN_SIZE, "%.1f%% less %s", gain, measure);
    return gain;
}

/* Empty if the traffic comes without times. A guessed rate cannot tell how much of the time in MPI
 * is the network's, so then there is only a bound. */
static void describe_speed_up(const struct plan *plan, char text[GAIN_SIZE])
{
    const bool is_bound = plan->report.before.rate_source == HIERTOPO_RATE_DEFAULT;
    struct ht_run_estimate run;

    *text = '\0';
    if (plan->report.before.seconds > 0 &&
        ht_estimate_run(&plan->traffic.profile, &plan->report, &run))
        snprintf(text, GAIN_SIZE, ", and a run %s%.2f times as fast", is_bound ? "at most " : "",
                 run.before / (is_bound ? run.at_best : run.after));
}

static int count_moved(const struct plan *plan)
{
    int moved = 0;

    for (int rank = 0; rank < plan->comm.size; rank++)
        moved += plan->mapping[rank] != rank;
    return moved;
}

/* On rank 0. Says so if it is not. */
static bool is_worthwhile(const struct plan *plan, const struct ht_run_flags *flags)
{
    char text[GAIN_SIZE];

    if (count_moved(plan) == 0)
        ht_say("kept the order of the %d ranks: no better one was found%s", plan->comm.size,
               plan->has_several_programs
                   ? " among ranks of the same program, arguments and working directory"
                   : "");
    else if (describe_gain(plan, text) < flags->min_gain)
        ht_say("kept the order of the %d ranks: predicted %s, which is under %g%% (--min-gain)",
               plan->comm.size, text, flags->min_gain);
    else
        return true;
    return false;
}

static void announce(const struct plan *plan, const struct ht_run_flags *flags)
{
    char gain[GAIN_SIZE];
    char speed_up[GAIN_SIZE];

    describe_gain(plan, gain);
    describe_speed_up(plan, speed_up);
    ht_say("%s %d of %d ranks: predicted %s%s",
           flags->dry_run ? "dry run, would renumber" : "renumbered", count_moved(plan),
           plan->comm.size, gain, speed_up);
}

/* Collective; the status is agreed. Open MPI 4.1's HAN gathers zeros, and reports success, where a
 * host's ranks are not consecutive. The survey has tried the old order; this tries the new one. */
static int try_gather(const struct plan *plan, MPI_Comm ranks)
{
    int status = HIERTOPO_SUCCESS;
    int rank;

    PMPI_Comm_rank(ranks, &rank);
    PMPI_Gather(&(int){-1 - rank}, 1, MPI_INT, plan->new_ranks, 1, MPI_INT, 0, ranks);
    for (int i = 0; rank == 0 && i < plan->comm.size; i++)
        if (plan->new_ranks[i] != -1 - i)
            status = ht_fail(HIERTOPO_ERR_MPI,
                             "MPI_Gather gave wrong data in the new order. Open MPI 4.1's "
                             "component HAN does so: run with --mca coll ^han");
    return ht_agree_with_root(&plan->comm, plan->comm.mpi, status);
}

/* Collective; the status is agreed. The new world is split from the old, to inherit its error
 * handler. */
static int apply(const struct plan *plan, const struct ht_run_flags *flags, MPI_Comm *world)
{
    int is_wanted = plan->comm.rank == 0 && is_worthwhile(plan, flags);
    MPI_Comm renumbered;
    int new_rank = 0;

    PMPI_Bcast(&is_wanted, 1, MPI_INT, 0, plan->comm.mpi);
    if (!is_wanted)
        return HIERTOPO_SUCCESS;
    PMPI_Scatter(plan->new_ranks, 1, MPI_INT, &new_rank, 1, MPI_INT, 0, plan->comm.mpi);
    PMPI_Comm_split(MPI_COMM_WORLD, 0, new_rank, &renumbered);

    int status = try_gather(plan, renumbered);
    if (status == HIERTOPO_SUCCESS && plan->comm.rank == 0)
        announce(plan, flags);
    if (status == HIERTOPO_SUCCESS && !flags->dry_run)
        *world = renumbered;
    else
        PMPI_Comm_free(&renumbered);
    return status;
}

MPI_Comm ht_run_renumber(MPI_Comm comm, const struct ht_run_flags *flags)
{
    struct plan plan = {0};
    MPI_Comm world = MPI_COMM_WORLD;

    int status = make_plan(comm, flags, &plan);
    if (status == HIERTOPO_SUCCESS)
        status = apply(&plan, flags, &world);
    if (status != HIERTOPO_SUCCESS && plan.comm.rank == 0)
        ht_warn("the ranks keep their order: %s", hiertopo_last_error());

    ht_comm_close(&plan.comm);
    ht_recording_free(&plan.traffic);
    hiertopo_machine_free(plan.machine);
    hiertopo_slots_free(plan.slots);
    free(plan.classes);
    free(plan.mapping);
    free(plan.new_ranks);
    return world;
}
