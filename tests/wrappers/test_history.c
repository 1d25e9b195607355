/* What a command's runs teach. */
#include "support/support.h"

#include "plan/history.h"

#define RANKS 4096
#define SECOND INT64_C(1000000000)

struct step {
    int shift, megabytes; /* each rank's traffic */
    int changes;
    double in_mpi; /* of a run that computes for 10 s */
    int64_t cut;
    enum ht_lesson lesson;
};

static struct ht_measurement measure(const struct step *step)
{
    struct ht_measurement run = {.cut = step->cut, .in_mpi = (int64_t)(step->in_mpi * SECOND)};
    struct ht_traffic traffic = {.rank_count = RANKS};

    for (int rank = 0; rank < RANKS; rank++)
        assert_success(ht_traffic_add_pair(&traffic, rank, (rank + step->shift) % RANKS,
                                           (struct ht_volume){step->megabytes << 20, 1}));
    ht_sketch_add(&traffic, run.sketch);
    ht_traffic_free(&traffic);
    run.in_all = run.in_mpi + 10 * SECOND;
    return run;
}

static void each_run_has_its_lesson(void **state)
{
    static const struct {
        const char *name;
        struct step steps[5];
        int64_t dropped;
    } cases[] = {
        {"a gain, and noise",
         {{1, 100, 0, 10, 0, HT_LEARNED},
          {1, 100, 1, 5, 0, HT_COMPARED},
          {1, 103, 1, 10.9, 0, HT_COMPARED}},
         0},
        {"a clear loss",
         {{1, 100, 0, 10, 0, HT_LEARNED},
          {1, 100, 2, 13, 0, HT_DROPPED},
          {1, 100, 0, 10, 0, HT_CONFIRMED}},
         2},
        {"a small loss twice in a row",
         {{1, 100, 0, 10, 0, HT_LEARNED},
          {1, 100, 3, 11.5, 0, HT_SUSPECT},
          {1, 100, 3, 9, 0, HT_COMPARED},
          {1, 100, 3, 11.5, 0, HT_SUSPECT},
          {1, 100, 3, 11.5, 0, HT_DROPPED}},
         3},
        {"a loss that is nothing beside the run",
         {{1, 100, 0, 0.1, 0, HT_LEARNED}, {1, 100, 1, 0.3, 0, HT_COMPARED}},
         0},
        {"a longer run", {{1, 100, 0, 10, 0, HT_LEARNED}, {1, 200, 1, 19, 0, HT_NOT_COMPARED}}, 0},
        {"other traffic forgets a drop",
         {{1, 100, 0, 10, 0, HT_LEARNED},
          {1, 100, 1, 20, 0, HT_DROPPED},
          {64, 100, 0, 10, 0, HT_LEARNED},
          {1, 100, 1, 20, 0, HT_CHANGED}},
         0},
        {"jobs that are always killed",
         {{1, 100, 0, 10, 50, HT_LEARNED},
          {1, 20, 1, 30, 10, HT_NO_NEWS},
          {1, 100, 1, 30, 50, HT_DROPPED}},
         1},
        {"a plan that pushes the job past its time limit",
         {{1, 50, 0, 5, 50, HT_LEARNED},
          {1, 100, 0, 10, 0, HT_LEARNED},
          {1, 50, 1, 9, 50, HT_SLOW_START},
          {1, 50, 1, 9, 50, HT_DROPPED}},
         1},
        {"a slow start that is made up for",
         {{1, 50, 0, 5, 50, HT_LEARNED},
          {1, 100, 0, 10, 0, HT_LEARNED},
          {1, 50, 1, 7, 50, HT_SLOW_START},
          {1, 100, 1, 8, 0, HT_COMPARED},
          {1, 50, 1, 7, 50, HT_SLOW_START}},
         0},
        {"a snapshot leaves a whole run",
         {{1, 100, 0, 10, 0, HT_LEARNED},
          {2, 10, 0, 1, 9, HT_NO_NEWS},
          {1, 100, 1, 5, 0, HT_COMPARED}},
         0},
    };
    (void)state;

    for (size_t c = 0; c < HT_COUNT(cases); c++) {
        struct ht_history history = {0};

        for (int s = 0; s < 5 && cases[c].steps[s].shift; s++) {
            const struct step *step = &cases[c].steps[s];
            const struct ht_measurement run = measure(step);

            if (ht_history_add(&history, &run, 7, step->changes) != step->lesson)
                fail_msg("%s: run %d", cases[c].name, s);
        }
        assert_int_equal(history.dropped, cases[c].dropped);
    }
}

static void another_layout_is_not_compared(void **state)
{
    struct ht_measurement run = measure(&(struct step){1, 100, 0, 10, 0, HT_LEARNED});
    struct ht_history history = {0};
    (void)state;

    ht_history_add(&history, &run, 7, 0);
    run.in_mpi *= 2;
    assert_int_equal(ht_history_add(&history, &run, 8, HT_CHANGES_ORDER), HT_NOT_COMPARED);
}

static void only_an_order_depends_on_some_new_neighbors(void **state)
{
    const struct ht_measurement plain = measure(&(struct step){1, 100, 0, 10, 0, HT_LEARNED});
    struct ht_measurement run = measure(&(struct step){2, 40, 0, 5, 0, HT_LEARNED});
    struct ht_history history = {0};
    (void)state;

    /* Nine tenths of the old and 0.4 of new traffic: as long, and at a distance of about 0.4. */
    for (int i = 0; i < HT_SKETCH_SIZE; i++)
        run.sketch[i] += plain.sketch[i] / 10 * 9;
    ht_history_add(&history, &plain, 7, 0);
    assert_int_equal(ht_history_add(&history, &run, 7, HT_CHANGES_COLLECTIVES), HT_COMPARED);
    assert_int_equal(ht_history_add(&history, &run, 7, HT_CHANGES_ORDER), HT_CHANGED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_run_has_its_lesson),
        cmocka_unit_test(only_an_order_depends_on_some_new_neighbors),
        cmocka_unit_test(another_layout_is_not_compared),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
