/* The decision, and the figures that it rests on where a graph is only a sample. */
#include "jobs.h"
#include "map/cost.h"
#include "plan/wording.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define START "%%MatrixMarket matrix coordinate integer general\n% hiertopo recording, version 2\n"
#define MOST_RANKS 96
#define MOST_TEXT 8192

static hiertopo_graph *read_recording(int ranks, const char *lines)
{
    hiertopo_graph *graph;
    char text[MOST_TEXT + 128];

    snprintf(text, sizeof text, "%sranks %d\n%s\nend\n", START, ranks, lines);
    assert_success(hiertopo_traffic_read(scratch_file("recording", text), NULL, &graph));
    return graph;
}

static struct job job_of(int hosts, int per_host, const char *rates)
{
    uint64_t seed = 1;

    return make_job((struct job_plan){.hosts = hosts, .per_host = per_host, .rates = rates}, &seed);
}

/* Ranks 0 and 1 share a host. Its link takes 10 s for 1,000 bytes, and nothing else is as slow. */
static void each_verdict_has_its_reason(void **state)
{
#define SENDS "send 1 2 1000 0\n"
#define RUN(in_mpi, in_all) "time 0 " #in_mpi "000000000 " #in_all "000000000"
    static const struct {
        const char *lines;
        double min_gain;
        enum ht_verdict verdict;
        const char *reason;
    } cases[] = {
        {SENDS, 2, HT_REORDER, "predicted 100.0% less communication time"},
        {"send 0 1 1000 0", 2, HT_KEEP_NO_BETTER_ORDER, "no better one was found"},
        {SENDS "send 1 0 990 0", 2, HT_KEEP_SMALL_GAIN,
         "predicted 1.0% less communication time, which is under 2%"},
        {SENDS "send 1 0 990 0", 0.5, HT_REORDER, "predicted 1.0% less communication time"},
        {SENDS RUN(15, 20), 2, HT_REORDER,
         "predicted 100.0% less communication time, and a run 2.00 times as fast"},
        {SENDS RUN(15, 20), 90, HT_REORDER, NULL},
        {SENDS RUN(15, 1000), 2, HT_KEEP_SMALL_PART_OF_RUN,
         "predicted 100.0% less communication time, which would save under 2% of the run"},
        {SENDS RUN(15, 1000), 0, HT_REORDER, NULL},
    };
    struct job job = job_of(2, 2, "host=100");
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        hiertopo_graph *graph = read_recording(4, cases[i].lines);
        const struct ht_plan_request request = {
            .graph = graph,
            .slots = job.slots,
            .options = {.size = sizeof request.options, .objective = HIERTOPO_OBJECTIVE_TIME},
            .mode = HT_MODE_AUTO,
            .min_gain = cases[i].min_gain};
        struct ht_plan plan;

        assert_success(ht_plan_decide(&request, &plan));
        if (plan.verdict != cases[i].verdict)
            stop_test("case %zu: %s", i, ht_plan_reason(&plan).text);
        if (cases[i].reason)
            assert_string_equal(ht_plan_reason(&plan).text, cases[i].reason);
        free(plan.mapping);
        hiertopo_graph_free(graph);
    }
    free_job(&job);
}

/* Ranks 1 and 2 would gain from sharing a host. */
static void classes_and_modes_limit_the_moves(void **state)
{
    const struct {
        const int *classes;
        enum ht_mode mode;
        bool may_meet;
    } cases[] = {
        {NULL, HT_MODE_AUTO, true},
        {(int[]){7, 8, 8, 8}, HT_MODE_AUTO, true},
        {(int[]){7, 7, 8, 8}, HT_MODE_AUTO, false},
        {NULL, HT_MODE_NODE, false},
        {(int[]){7, 8, 8, 8}, HT_MODE_NODE, false},
        {NULL, HT_MODE_HOSTS, false},
    };
    struct job job = job_of(2, 2, "host=100");
    hiertopo_graph *graph = read_recording(4, SENDS);
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        const struct ht_plan_request request = {
            .graph = graph,
            .slots = job.slots,
            .options = {.size = sizeof request.options, .classes = cases[i].classes},
            .mode = cases[i].mode,
            .min_gain = HT_DEFAULT_MIN_GAIN};
        struct ht_plan plan;

        assert_success(ht_plan_decide(&request, &plan));
        assert_int_equal(plan.mapping[1] / 2 == plan.mapping[2] / 2, cases[i].may_meet);
        assert_int_equal(plan.verdict == HT_REORDER, cases[i].may_meet);
        free(plan.mapping);
    }
    hiertopo_graph_free(graph);
    free_job(&job);
}

static void assert_near(double value, double expected)
{
    if (fabs(value - expected) > 1e-9 * expected)
        stop_test("%.12g, expected %.12g", value, expected);
}

static void compare_with_all_pairs(hiertopo_graph *graph, const struct job *job,
                                   const int mapping[])
{
    struct ht_level_sums sums[2];
    struct ht_loads loads[2];

    for (int i = 0; i < 2; i++) {
        graph->is_sample = i;
        assert_success(ht_level_sums_count(graph, job->slots, mapping, &sums[i]));
        assert_success(ht_loads_measure(graph, job->slots, mapping, &loads[i]));
    }
    assert_memory_equal(&sums[0], &sums[1], sizeof *sums);
    assert_near(loads[1].hops, job_hops(job, graph, mapping));
    for (int link = 0; link < job->slots->links->link_count; link++)
        assert_near(ht_link_seconds(&loads[1], link), ht_link_seconds(&loads[0], link));
    ht_loads_free(&loads[0]);
    ht_loads_free(&loads[1]);
}

/* The graph is small enough to list every pair, and is then passed off as a sample. */
static void counting_the_traffic_equals_summing_its_pairs(void **state)
{
    static const struct job_plan plans[] = {
        {.hosts = 24, .busy = 0.9, .per_host = 4, .node = "pack:2 core:2 pu:1"},
        {.dims = {4, 3, 4}, .per_host = 2},
        {.dims = {9, 8}, .hosts = 32, .busy = 0.5, .per_host = 3, .round_robin = true},
    };
    hiertopo_graph *graph =
        read_recording(MOST_RANKS, "group 0-95\nalltoall 10 2\nbarrier 0 9\ngather 5 70 1\n"
                                   "group 40-90:5 3 7\nallgather 900 3\nalltoall 0 4\n"
                                   "allreduce 8000 1\nbcast 2 55 1\nsend 9 0-95:3 400 2");
    int mapping[MOST_RANKS];
    uint64_t seed = 1;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(plans); i++) {
        struct job job = make_job(plans[i], &seed);

        random_permutation(&seed, MOST_RANKS, mapping);
        compare_with_all_pairs(graph, &job, NULL);
        compare_with_all_pairs(graph, &job, mapping);
        free_job(&job);
    }
    hiertopo_graph_free(graph);
}

/* A host's link carries what its 64 ranks send to the 4,032 others, with 128 bytes a message. */
static void no_order_gains_on_one_large_all_to_all(void **state)
{
    enum {
        RANKS = 4096
    };
    const hiertopo_map_options options = {.size = sizeof options,
                                          .effort = HIERTOPO_EFFORT_FAST,
                                          .objective = HIERTOPO_OBJECTIVE_TIME};
    hiertopo_map_report report = {.size = sizeof report};
    hiertopo_graph *graph = read_recording(RANKS, "group 0-4095\nalltoall 872 1");
    struct job job = job_of(64, 64, "host=1000,switch=1T");
    int mapping[RANKS];
    (void)state;

    assert_true(graph->is_sample);
    assert_success(hiertopo_map(graph, job.slots, &options, mapping, &report));
    assert_int_equal(report.kept, HIERTOPO_KEPT_NO_GAIN);
    assert_int_equal(report.cost_after, report.cost_before);
    assert_near(report.before.seconds, 64 * 4032);
    assert_near(report.after.seconds, 64 * 4032);
    for (int rank = 0; rank < RANKS; rank++)
        assert_int_equal(mapping[rank], rank);
    hiertopo_graph_free(graph);
    free_job(&job);
}

/* Each rank sends to 60 or so others, in ranges that do or do not hold itself. */
static void wide_flows_count_as_their_pairs(void **state)
{
    static const struct job_plan plan = {
        .hosts = 24, .busy = 0.9, .per_host = 4, .node = "pack:2 core:2 pu:1"};
    char lines[MOST_TEXT] = "group 0-1\nbarrier 0 1";
    int mapping[MOST_RANKS];
    uint64_t seed = 1;
    (void)state;

    for (int rank = 0; rank < MOST_RANKS; rank++)
        snprintf(lines + strlen(lines), sizeof lines - strlen(lines),
                 "\nsend %d %d-%d %d 2\nsend %d %d-95:2 7 1", rank, rank % 30, 60 + rank % 35,
                 1 + rank, rank, 1 + rank % 10 * 2);

    hiertopo_graph *graph = read_recording(MOST_RANKS, lines);
    struct job job = make_job(plan, &seed);
    random_permutation(&seed, MOST_RANKS, mapping);
    compare_with_all_pairs(graph, &job, NULL);
    compare_with_all_pairs(graph, &job, mapping);
    free_job(&job);
    hiertopo_graph_free(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_verdict_has_its_reason),
        cmocka_unit_test(classes_and_modes_limit_the_moves),
        cmocka_unit_test(counting_the_traffic_equals_summing_its_pairs),
        cmocka_unit_test(wide_flows_count_as_their_pairs),
        cmocka_unit_test(no_order_gains_on_one_large_all_to_all),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
