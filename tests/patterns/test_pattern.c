/* Patterns as text, their sizes, and the traffic that they stand for. */
#include "map/graph_file.h"
#include "plan/pattern/truth.h"
#include "support/support.h"
#include "traffic/pattern_fit.h"
#include "traffic/pattern_traffic.h"

#include <stdio.h>
#include <string.h>

static void texts_are_read_and_filled(void **state)
{
    static const struct {
        const char *text;
        int ranks;
        const char *expected;
    } cases[] = {
        {"grid:36x32", 0, "grid:36x32"},
        {" Torus : 8 X 8*16 , ", 1024, "torus:8x8x16"},
        {"grid:4\xc3\x97"
         "3",
         12, "grid:4x3"},
        {"grid:4x4,wrap=1:1,weights=1:1", 16, "torus:4x4"},
        {"torus:4x4,weights=0.5:2e3, ,wrap=0:1", 16, "grid:4x4,wrap=0:1,weights=0.5:2000"},
        {"torus:4x4,diagonals=.1,+-=1", 16, "torus:4x4,diagonals=0.1,+-=1"},
        {"parallel:Tensor=8,dp=0,pp=4", 256, "parallel:tp=8,dp=8,pp=4"},
        {"parallel:pp=2,tp=2,alltoall=0:1,weights=1:100", 4, "parallel:pp=2,tp=2,alltoall=0:1"},

        /* The examples of MPI_Dims_create in the standard, and others. */
        {"grid:0x0", 6, "grid:3x2"},
        {"grid:0x0", 7, "grid:7x1"},
        {"grid:0x3x0", 6, "grid:2x3x1"},
        {"grid:0x0", 72, "grid:9x8"},
        {"grid:0x0", 1152, "grid:36x32"},
        {"pencils:0x0x0", 360, "pencils:9x8x5"},
        {"torus:0x0x0x0", 131072, "torus:32x16x16x16"},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        struct ht_pattern pattern;

        assert_true(ht_names_pattern(cases[i].text));
        assert_success(ht_pattern_parse(cases[i].text, &pattern));
        assert_success(ht_pattern_fit(&pattern, cases[i].ranks));
        assert_string_equal(ht_pattern_text(&pattern).text, cases[i].expected);
    }
}

static int read_for(const char *text, int64_t ranks, hiertopo_graph **graph)
{
    const hiertopo_traffic_options options = {.size = sizeof options, .ranks = ranks};

    return hiertopo_traffic_read(text, &options, graph);
}

static void mistakes_say_what_would_do(void **state)
{
    static const char *const cases[][2] = {
        {"grid:8x9", "is for 72 ranks, but the job has 64; grid:8x8 would fit"},
        {"grid:4x2", "grid:8x8 would fit"},
        {"torus:3x0,weights=2:1",
         "a multiple of 3 ranks, but the job has 64; torus:8x8,weights=2:1"},
        {"parallel:tp=8,dp=5,pp=2", "parallel:tp=8,dp=4,pp=2 would fit"},
        {"parallel:tp=2,ep=4,dp=32", "tp=2,ep=4,dp=8 would fit. Megatron and DeepSpeed count ep"},
        {"grid:", "has no sizes; write them as in grid:36x32"},
        {"grid:8x", "'' is no size"},
        {"grid:8x-8", "'-8' is no size"},
        {"grid:8x8.5", "'8.5' is no size"},
        {"grid:8,8", "cannot read '8'; write the sizes as in grid:36x32"},
        {"grid:65536x65536x65536", "at most 16777216 ranks"},
        {"grid:1x1x1x1x1x1x1x1x64", "at most 8 axes"},
        {"grid:8x8,weights=1", "takes 2 numbers with colons between them, not 1"},
        {"grid:8x8,weights=1:-1", "'-1'"},
        {"grid:8x8,weights=nan:1", "'nan'"},
        {"grid:8x8,wrap=2:0", "1 or 0"},
        {"grid:8x8,+0=1", "two that are not 0"},
        {"pencils:8x8,wrap=1:1", "options such as weights=2:1"},
        {"parallel:8x8", "as in parallel:tp=8,dp=4,pp=2"},
        {"parallel:tp=8,sp=8", "tp, cp, ep, dp and pp"},
        {"parallel:tp=8,tp=8", "tp is there twice"},
        {"parallel:tp=8,weights=1,dp=8", "before the options"},
        {"parallel:weights=1", "as in parallel:tp=8,dp=4,pp=2"},
    };
    static const char *const no_patterns[][2] = {
        {"gird:8x8", "as in grid:36x32"}, {"pencil:8x8", "as in pencils:16x64"},
        {"8x8", "as in grid:36x32"},      {"torus=8x8", "as in torus:8x8x16"},
        {"tp=8,dp=8", "as in parallel:"}, {"grid.mtx", "No such file"},
        {"./grid:8x8", "No such file"},
    };
    hiertopo_graph *graph;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++)
        check_failure(cases[i][0], read_for(cases[i][0], 64, &graph), HIERTOPO_ERR_OPTION,
                      cases[i][1]);
    for (size_t i = 0; i < HT_COUNT(no_patterns); i++)
        check_failure(no_patterns[i][0], read_for(no_patterns[i][0], 64, &graph), HIERTOPO_ERR_FILE,
                      no_patterns[i][1]);
    assert_fails(read_for("grid:0x8", 0, &graph), HIERTOPO_ERR_OPTION, "needs the number of ranks");
    assert_fails(read_for("grid:0x8", -1, &graph), HIERTOPO_ERR_ARG, "ranks is -1");
}

/* `sent` is PEER:WEIGHT for all that the rank sends. */
static void each_kind_has_its_traffic(void **state)
{
    static const struct {
        const char *text;
        int rank;
        const char *sent;
    } cases[] = {
        {"grid:3x4", 0, " 1:1 4:1"},
        {"grid:3x4,weights=5:2", 6, " 2:5 5:2 7:2 10:5"},
        {"torus:3x4", 0, " 1:1 3:1 4:1 8:1"},
        {"torus:2x1x4", 0, " 1:1 3:1 4:2"},
        {"grid:3x4,wrap=0:1,weights=0:1", 0, " 1:1 3:1"},
        {"grid:3x3,+-=3", 4, " 1:1 2:3 3:1 5:1 6:3 7:1"},
        {"grid:2x2x2,diagonals=0.5:0.25", 0, " 1:1 2:1 3:0.5 4:1 5:0.5 6:0.5 7:0.25"},
        {"pencils:2x4", 1, " 0:0.25 2:0.25 3:0.25 5:0.5"},
        {"grid:3x4,alltoall=0:1", 4, " 0:1 5:0.25 6:0.25 7:0.25 8:1"},

        /* Megatron's example: tensor groups [0, 1], data groups [0, 2], pipeline [0, 4, 8, 12]. */
        {"parallel:tp=2,dp=2,pp=4", 4, " 0:1 5:100 6:4 8:1"},
        {"parallel:pp=2,dp=3", 5, " 1:4 4:1"},

        /* The gradients' ring is 0, 1, ..., 5. */
        {"parallel:cp=2,dp=3", 1, " 0:10 2:4"},

        /* DeepSpeed's: experts [0, 1], their gradients [0, 2, 4, ...], the others' on all ranks. */
        {"parallel:ep=2,dp=8", 1, " 0:15 2:2 3:2"},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        hiertopo_graph *graph;
        char sent[256] = "";

        assert_success(hiertopo_traffic_read(cases[i].text, NULL, &graph));
        for (size_t arc = graph->first[cases[i].rank]; arc < graph->first[cases[i].rank + 1];
             arc++) {
            const int64_t bytes = graph->sent ? graph->sent[arc] : graph->weights[arc] / 2;

            if (bytes > 0)
                snprintf(sent + strlen(sent), sizeof sent - strlen(sent), " %d:%g",
                         graph->neighbors[arc], (double)bytes / hiertopo_traffic_scale(graph));
        }
        hiertopo_graph_free(graph);
        if (strcmp(sent, cases[i].sent) != 0)
            stop_test("%s:%s, not%s", cases[i].text, sent, cases[i].sent);
    }
}

static void build(const char *text, struct ht_traffic *traffic)
{
    struct ht_pattern pattern;

    assert_success(ht_pattern_parse(text, &pattern));
    assert_success(ht_pattern_traffic(&pattern, traffic));
}

static void all_to_alls_stay_groups(void **state)
{
    struct ht_traffic traffic;
    (void)state;

    build("pencils:256x512", &traffic);
    assert_int_equal(traffic.phases->flow_count, 0);
    assert_int_equal(traffic.phases->group_count, 256 + 512);
    ht_traffic_free(&traffic);
}

static void training_groups_know_their_axis(void **state)
{
    struct ht_traffic traffic;
    (void)state;

    build("parallel:tp=2,cp=1,ep=3,pp=2", &traffic);
    assert_int_equal(traffic.last_phase, 2);

    const struct ht_rank_group *group = &traffic.phases[1].groups[3];
    assert_int_equal(group->parallelism, HT_EXPERT_PARALLEL);
    assert_memory_equal(group->members, ((int[]){7, 9, 11}), 3 * sizeof(int));
    ht_traffic_free(&traffic);
}

static void a_run_shows_whether_its_pattern_was_true(void **state)
{
    static const char *const cases[][3] = {
        {"grid:6x4", "grid:6x4,weights=1:0.8", "grid:6x4 was true: it explains 94% of the bytes"},
        {"grid:4x6", "grid:6x4",
         "was not true: it explains 42% of the bytes; grid:6x4 explains 100%"},
        {"grid:4x4", "torus:4x4", "was partly true: it explains 75% of the bytes; torus:4x4"},
        {"grid:4x4", "grid:4x4,weights=1:0.01",
         "partly true: it explains 51% of the bytes; grid:4x4,w"},
        {"grid:8x8", "pencils:8x8", "was not true: it explains 25% of the bytes; pencils:8x8"},
        {"grid:5x5", "grid:6x4", "was not true: it explains 0% of the bytes; grid:6x4"},
        {"grid:4x4", "grid:4x4,weights=0:0", "is untested"},
        {"grid:32x36", "grid:36x32", "; grid:36x32 explains 100%, so give that to --traffic"},
        {"grid:32x36", "grid:36x32,diagonals=0.005", "%, and `hiertopo report` tells whether"},
        {"grid:4x6", "grid:6x4,diagonals=0.005", "%, so give that to --traffic"},
        {"pencils:128x128", "pencils:256x64", "; pencils:256x64 explains 100%"},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        struct ht_pattern_check check;
        struct ht_pattern given;
        struct ht_traffic traffic;
        hiertopo_graph *graph;

        build(cases[i][1], &traffic);
        traffic.pattern.kind = HT_NO_PATTERN;
        assert_success(ht_graph_of_traffic(&traffic, &graph));
        assert_success(ht_pattern_parse(cases[i][0], &given));
        assert_success(ht_pattern_check(&given, graph, &check));
        hiertopo_graph_free(graph);
        if (!strstr(ht_truth_text(&check).text, cases[i][2]))
            stop_test("for %s: %s", cases[i][1], ht_truth_text(&check).text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texts_are_read_and_filled),
        cmocka_unit_test(mistakes_say_what_would_do),
        cmocka_unit_test(each_kind_has_its_traffic),
        cmocka_unit_test(all_to_alls_stay_groups),
        cmocka_unit_test(training_groups_know_their_axis),
        cmocka_unit_test(a_run_shows_whether_its_pattern_was_true),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
