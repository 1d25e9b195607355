#include "run/lesson.h"

#include "base/output.h"
#include "base/print.h"
#include "base/status.h"
#include "run/record/stopwatch.h"
#include "run/shield.h"
#include "run/shim.h"

#include <stdlib.h>
#include <unistd.h>

static struct ht_learning_run run;
static int64_t start;             /* of a run that is not recorded */
static struct ht_history earlier; /* before this run's lesson */
static pid_t process;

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

static bool write_history(const struct ht_history *history)
{
    if (ht_history_write(run.command.text, history) == HIERTOPO_SUCCESS)
        return true;
    ht_warn("nothing is learned from this run: %s", hiertopo_last_error());
    return false;
}

static void end_rest(void *unused)
{
    const int64_t length = ht_exact_time() - start;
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
void ht_lesson_rest(const struct ht_learning_run *given, struct ht_history *history)
{
    run = *given;
    history->rests--;
    write_history(history);
    start = ht_exact_time();
    ht_when_freed(MPI_COMM_SELF, at_finalize);
}

void ht_lesson_expect(const struct ht_learning_run *given)
{
    run = *given;
}

/* A program that gives up has not changed its traffic. Its recording is put back too. */
static void unlearn_failure(int exit_status, void *unused)
{
    (void)unused;
    if (exit_status != 0 && getpid() == process)
        ht_history_write(run.command.text, &earlier);
}

/* The history is read again, since another job of the command may have ended meanwhile. */
void ht_lesson_learn(const struct ht_measurement *now)
{
    struct ht_history history;

    ht_history_read(run.command.text, &history);
    earlier = history;
    process = getpid();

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
    if (write_history(&history) && (now->cut == 0 || lesson >= HT_COMPARED))
        say_lesson(lesson, now, &plain);
    ht_store_prune(run.store, run.command.text);
}
