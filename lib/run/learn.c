/* A bare `hiertopo run`: plans from the command's last plain run, records this one, and checks the
 * plan against it. All but the collective steps is on rank 0. */
#include "base/integers.h"
#include "base/output.h"
#include "base/print.h"
#include "plan/store.h"
#include "run/identity.h"
#include "run/job.h"
#include "run/network.h"
#include "run/record/stopwatch.h"
#include "run/shield.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A probe may take this part of a run, within these seconds; and none is made for a run that spends
 * less time in MPI than a probe would take from it. */
#define PROBE_PART 0.3
#define LEAST_PROBE 2.0
#define MOST_PROBE 30.0
#define LEAST_IN_MPI 0.5

/* What lasts until the end of the run. */
static struct {
    char store[PATH_MAX];
    struct ht_file_name command;
    bool is_usual_store;
    struct ht_identity identity;
    int64_t layout;
    int changes;
    int64_t setting;
    bool may_rest;              /* a plan was looked for, and the run is left as it is */
    int64_t survey_time, start; /* in nanoseconds */
    struct ht_history earlier;
    pid_t process;
} run;

struct learner {
    struct ht_job *job;
    struct ht_history history;
    uint64_t hosts;
    int64_t basis; /* of a new plan; 0 if none is needed */
    struct ht_last_run last, next;
};

static void warn_of_damage(int status)
{
    if (status != HIERTOPO_SUCCESS)
        ht_warn("the store is damaged, so this is learned again: %s", hiertopo_last_error());
}

/* The last line. */
static void say_end(const char *news)
{
    struct ht_memory_file store = {0};

    if (!run.is_usual_store && ht_memory_file_open(&store) == HIERTOPO_SUCCESS) {
        fputs(" --store ", store.file);
        ht_print_shell(store.file, run.store);
        ht_memory_file_close(&store, HIERTOPO_SUCCESS);
    }
    ht_say("%s. For more: hiertopo report%s", news, store.text ? store.text : "");
    free(store.text);
}

static void say_lesson(enum ht_lesson lesson, const struct ht_measurement *now,
                       const struct ht_measurement *plain)
{
    static const char *const remarks[] = {
        [HT_LEARNED] = "the next run is planned from it",
        [HT_CONFIRMED] = "nothing was changed",
        [HT_CHANGED] = "its traffic has changed, so the next run learns again",
        [HT_NOT_COMPARED] = "no plain run of this length and layout is known to compare it with",
        [HT_COMPARED] = "the plan stays",
        [HT_SUSPECT] = "the plan is dropped if it is slower again",
        [HT_DROPPED] = "the plan is dropped",
    };
    char gain[128] = "", news[1024];

    if (lesson >= HT_COMPARED)
        snprintf(gain, sizeof gain, " (plain: %.3g s), so it was %.2f times as fast",
                 (double)plain->in_mpi / 1e9, (double)plain->in_all / (double)now->in_all);
    snprintf(news, sizeof news, "%s%s took %.3g s, with %.3g s in MPI%s; %s",
             now->cut ? "the start of " : "", run.identity.program, (double)now->in_all / 1e9,
             (double)now->in_mpi / 1e9, gain, remarks[lesson]);
    say_end(news);
}

static void write_history(const struct ht_history *history)
{
    if (ht_history_write(run.command.text, history) != HIERTOPO_SUCCESS)
        ht_warn("nothing is learned from this run: %s", hiertopo_last_error());
}

static void end_rest(void *unused)
{
    const int64_t length = ht_exact_time() - run.start;
    struct ht_history history;
    char news[1024];

    (void)unused;
    ht_history_read(run.command.text, &history);
    if (history.rests > 0 && ht_history_is_surprised(&history, length)) {
        history.rests = 0;
        write_history(&history);
    }
    snprintf(news, sizeof news, "%s took %.3g s; %s", run.identity.program, (double)length / 1e9,
             history.rests > 0 ? "nothing was changed" : "the next run is recorded");
    say_end(news);
}

static int at_finalize(MPI_Comm self, int keyval, void *value, void *state)
{
    (void)self, (void)keyval, (void)value, (void)state;
    ht_shielded(end_rest, NULL);
    return MPI_SUCCESS;
}

/* The run is counted at once, since it may be killed. */
static void start_rest(struct learner *l)
{
    ht_say("kept the order of the %d ranks, and does not record this run: %s, and recording would "
           "cost over 2%% of it",
           l->job->comm.size,
           l->history.dropped ? "an earlier plan measured slower" : "no plan gains here");
    if (l->job->flags->dry_run)
        return;
    l->history.rests--;
    write_history(&l->history);
    run.start = ht_exact_time();
    ht_when_freed(MPI_COMM_SELF, at_finalize);
}

/* A program that gives up has not changed its traffic. Its recording is put back too. */
static void unlearn_failure(int exit_status, void *unused)
{
    (void)unused;
    if (exit_status != 0 && getpid() == run.process)
        ht_history_write(run.command.text, &run.earlier);
}

/* The history is read again, since another job of the command may have ended meanwhile. */
static void learn_from(const struct ht_measurement *now)
{
    struct ht_history history;

    ht_history_read(run.command.text, &history);
    run.earlier = history;
    run.process = getpid();

    const struct ht_measurement plain =
        now->cut == history.plain.cut ? history.plain : history.start;
    const enum ht_lesson lesson = ht_history_add(&history, now, run.layout, run.changes);
    if (lesson == HT_NO_NEWS)
        return;
    history.rests = 0;
    if (lesson == HT_CONFIRMED && run.may_rest)
        ht_history_consider_rest(&history, now, run.survey_time, run.setting);
    if ((lesson == HT_CHANGED || lesson == HT_LEARNED) && now->cut == 0 && plain.in_all > 0)
        on_exit(unlearn_failure, NULL);
    if (ht_history_write(run.command.text, &history) != HIERTOPO_SUCCESS)
        ht_warn("nothing is learned from this run: %s", hiertopo_last_error());
    else if (now->cut == 0 || lesson >= HT_COMPARED)
        say_lesson(lesson, now, &plain);
    ht_store_prune(run.store, run.command.text);
}

static void identify_hosts(struct learner *l)
{
    const hiertopo_machine *machine = l->job->machine;
    uint64_t layout = 0;

    for (int rank = 0; rank < machine->size; rank++) {
        const int host = machine->places[rank].host;
        const char *name = ht_host_name(machine, host);

        layout = ht_hash(layout ^ (uint64_t)host);
        l->hosts = ht_hash_bytes(l->hosts ^ (uint64_t)l->job->classes[rank], name, strlen(name));
    }
    run.layout = (int64_t)(layout >> 1);
}

/* Now, or by the end of an earlier run. */
static bool has_gpu_runtime(const struct learner *l)
{
    return l->job->gpu_runtime || ht_habits_have_gpu_runtime((int)l->history.habits);
}

static uint64_t hash_options(const struct ht_job *job)
{
    struct ht_options options = job->comm.options;

    options.verbose = false;
    memset(options.store, 0, sizeof options.store);
    return ht_hash_bytes(
        ht_hash_bytes((uint64_t)(1000 * job->flags->min_gain), &options, sizeof options),
        run.identity.mpi, strlen(run.identity.mpi));
}

/* All that a plan depends on, but for the hosts and their measured network. */
static int64_t basis_of(const struct learner *l)
{
    const hiertopo_machine *machine = l->job->machine;
    const int64_t numbers[] = {l->history.generation, l->history.dropped, has_gpu_runtime(l),
                               l->job->limit.moves, l->job->has_local_folders};

    uint64_t hash = ht_hash_bytes(hash_options(l->job), numbers, sizeof numbers);
    hash = ht_hash_bytes(hash, machine->words, machine->word_count * sizeof *machine->words);
    return (int64_t)(hash >> 1 | 1);
}

static void repeat_last(struct learner *l)
{
    l->next = l->last;
    ht_job_announce_again(
        l->job, l->next.mapping, l->next.changes & HT_CHANGES_COLLECTIVES,
        l->history.dropped
            ? "as in the last run on these hosts, since an earlier plan measured slower"
            : "as in the last run on these hosts");
}

/* False if there is none that can be used. */
static bool read_plain(struct learner *l)
{
    const struct ht_file_name path = ht_name_in(run.command.text, HT_STORE_PLAIN);

    if (access(path.text, F_OK) != 0)
        return false;

    int status = ht_graph_read(path.text, HT_INPUT_AUTO, false, &l->job->graph);
    if (status == HIERTOPO_SUCCESS && l->job->graph->vertex_count != l->job->comm.size)
        status = ht_fail(HIERTOPO_ERR_FILE, "%s has another number of ranks", path.text);
    warn_of_damage(status);
    return status == HIERTOPO_SUCCESS;
}

/* A recording that is left is outdated, and would keep a snapshot from its place. */
static void start_over(const struct learner *l)
{
    if (!l->job->flags->dry_run)
        unlink(ht_name_in(run.command.text, HT_STORE_PLAIN).text);
    ht_say("%s %s on %d ranks in %s, and changes nothing: the next run is planned from it",
           l->job->flags->dry_run ? "dry run, would record" : "records", run.identity.program,
           l->job->comm.size, run.store);
}

static int enter_store(struct learner *l)
{
    const bool may_write = !l->job->flags->dry_run;

    run.identity = ht_identity_find();
    run.setting = (int64_t)(ht_hash(hash_options(l->job) ^ l->job->launch) >> 1);
    run.is_usual_store = !getenv("HIERTOPO_STORE");
    ht_run_find_store(&l->job->comm.options, run.store);
    HT_TRY(ht_store_open(run.store, may_write));
    HT_TRY(ht_store_enter(run.store, &run.identity, l->job->comm.size, may_write, &run.command));
    warn_of_damage(ht_history_read(run.command.text, &l->history));
    return HIERTOPO_SUCCESS;
}

/* Settles the run unless it takes a new plan, for which it leaves the job a graph. */
static void recall(struct learner *l)
{
    identify_hosts(l);
    warn_of_damage(ht_last_run_read(run.command.text, l->hosts, l->job->comm.size, &l->last));

    const bool has_plain = l->history.plain.in_all > 0;
    /* Any command may have left files there, and the first run of each is in the launcher's order.
     */
    l->job->stays_on_hosts = l->job->has_local_folders;
    if (has_plain && l->last.basis == basis_of(l))
        repeat_last(l);
    else if (has_plain && read_plain(l))
        l->basis = basis_of(l);
    else
        start_over(l);
}

static int plan(struct learner *l)
{
    struct ht_job *job = l->job;
    const int coll = job->comm.options.coll;
    const bool may_take =
        !has_gpu_runtime(l) && !(l->history.dropped & HT_CHANGES_COLLECTIVES) &&
        (coll == HT_COLL_AUTO ? ht_network_has_sure_rates(job) : coll == HT_COLL_HIER);

    if (l->history.dropped & HT_CHANGES_ORDER)
        job->limit = (struct ht_limit){HT_MOVE_NOTHING, "an earlier plan measured slower"};
    job->price = fmin(100, 100 * ht_recording_cost(&l->history.plain, run.survey_time));
    HT_TRY(ht_job_decide(job, may_take ? HT_EITHER_COLLECTIVES : HT_MPIS_COLLECTIVES,
                         l->last.changes & HT_CHANGES_ORDER && job->limit.moves != HT_MOVE_NOTHING
                             ? l->last.mapping
                             : NULL));
    ht_job_announce(job);
    if (job->plan.verdict == HT_REORDER)
        l->next = (struct ht_last_run){.changes = HT_CHANGES_ORDER, .mapping = job->plan.mapping};
    l->next.basis = l->basis;
    if (job->plan.collectives == HT_OUR_COLLECTIVES)
        l->next.changes |= HT_CHANGES_COLLECTIVES;
    return HIERTOPO_SUCCESS;
}

static double probe_seconds(const struct learner *l)
{
    const struct ht_measurement *plain = &l->history.plain;

    /* A snapshot is of a run that goes on. */
    if (plain->cut > 0)
        return MOST_PROBE;
    if ((double)plain->in_mpi / 1e9 < LEAST_IN_MPI ||
        100 * (double)plain->in_mpi < l->job->flags->min_gain * (double)plain->in_all)
        return 0;
    return fmin(MOST_PROBE, fmax(LEAST_PROBE, PROBE_PART * (double)plain->in_all / 1e9));
}

static int plan_and_note(struct learner *l)
{
    if (l->basis)
        HT_TRY(plan(l));
    run.may_rest = l->next.basis && !l->next.changes && l->job->flags->min_gain > 0 &&
                   !l->job->comm.options.bind;
    if (l->job->flags->dry_run)
        return HIERTOPO_SUCCESS;
    return ht_last_run_write(run.command.text, l->hosts, l->job->comm.size, &l->next);
}

/* Collective; agreed. */
static int settle(struct learner *l)
{
    const struct ht_comm *comm = &l->job->comm;

    const int64_t start = ht_exact_time();
    HT_TRY(ht_job_survey(l->job));
    run.survey_time = ht_exact_time() - start;
    l->job->limit = ht_limit_find(comm, l->job->machine, (int)l->history.habits);
    if (comm->rank == 0)
        recall(l);

    const struct ht_network_wish wish = {run.store, l->basis ? probe_seconds(l) : 0, true,
                                         !l->job->flags->dry_run};
    ht_run_find_network(l->job, &wish);
    return ht_agree_with_root(comm, comm->mpi,
                              comm->rank == 0 ? plan_and_note(l) : HIERTOPO_SUCCESS);
}

static struct ht_recorder recorder_for(const struct learner *l)
{
    struct ht_recorder recorder = {.is_quiet = true, .is_in_store = true, .written = learn_from};

    memcpy(recorder.path,
           ht_name_in(run.command.text, run.changes ? HT_STORE_PLANNED : HT_STORE_PLAIN).text,
           sizeof recorder.path);
    recorder.cut = run.changes ? ht_history_cut(&l->history) : 0;
    return recorder;
}

/* Collective. */
static void carry_out(struct learner *l)
{
    struct ht_job *job = l->job;

    run.changes = (int)l->next.changes;
    PMPI_Bcast(&run.changes, 1, MPI_INT, 0, job->comm.mpi);
    if (run.changes & HT_CHANGES_ORDER)
        ht_job_apply(job,
                     l->next.mapping == l->last.mapping ? &l->last.mapping : &job->plan.mapping);
    job->takes_collectives = run.changes & HT_CHANGES_COLLECTIVES;
    job->records = true;
    job->recorder = recorder_for(l);
}

/* Collective; agreed. */
static int learn(struct learner *l)
{
    const struct ht_comm *comm = &l->job->comm;

    HT_TRY(
        ht_agree_with_root(comm, comm->mpi, comm->rank == 0 ? enter_store(l) : HIERTOPO_SUCCESS));

    bool rests = l->history.rests > 0 && l->history.setting == run.setting;
    PMPI_Bcast(&rests, 1, MPI_C_BOOL, 0, comm->mpi);
    if (rests && comm->rank == 0)
        start_rest(l);
    if (rests)
        return HIERTOPO_SUCCESS;
    HT_TRY(settle(l));
    if (!l->job->flags->dry_run)
        carry_out(l);
    return HIERTOPO_SUCCESS;
}

void ht_job_learn(struct ht_job *job)
{
    struct learner l = {.job = job};

    const int status = learn(&l);
    if (status != HIERTOPO_SUCCESS && job->comm.rank == 0)
        ht_warn("%s; it runs as without hiertopo", hiertopo_last_error());
    free(l.last.mapping);
}
