/* Who maps what in each mode. Runs on 8 ranks. */
#include "fixture.h"

#include <string.h>

#define WORLD MPI_COMM_WORLD
#define TWO_BY_TWO "pack:2 core:2 pu:1"

static int largest_seen; /* the most vertices that the spy was given on this rank */
static int spy_status;

static int spy(const hiertopo_graph *graph, const hiertopo_slots *slots,
               const hiertopo_map_options *options, int mapping[], void *context)
{
    hiertopo_map_options greedy = *options;
    (void)context;

    if (hiertopo_graph_vertex_count(graph) > largest_seen)
        largest_seen = hiertopo_graph_vertex_count(graph);
    greedy.mapper = "greedy";
    return spy_status ? spy_status : hiertopo_map(graph, slots, &greedy, mapping, NULL);
}

static int register_spy(void **state)
{
    (void)state;
    return hiertopo_mapper_register("spy", spy, NULL) || setenv("HIERTOPO_MAPPER", "spy", 1);
}

static void node_mode_leaves_each_host_its_ranks(void **state)
{
    static const char *const layouts[] = {"ABAB", "ABABABAB", "AAABBBBC"};
    (void)state;

    for (size_t i = 0; i < HT_COUNT(layouts); i++) {
        const char *hosts = layouts[i];
        const struct graph graph = random_graph(i, (int)strlen(hosts), 30);
        MPI_Comm comm = first_ranks((int)strlen(hosts));

        if (comm == MPI_COMM_NULL)
            continue;
        describe_hosts(TWO_BY_TWO, hosts);
        struct outcome outcome =
            reorder_and_inspect(comm, &graph, DEALT_EDGES, "hiertopo_mode", "node");
        for (int k = 0; k < outcome.size; k++)
            assert_int_equal(hosts[outcome.old_ranks[k]], hosts[k]);
        assert_int_equal(outcome.report.mode, HIERTOPO_MODE_NODE);
        assert_int_equal(outcome.report.between_hosts_before, weight_between(&graph, NULL, hosts));
        assert_int_equal(outcome.report.between_hosts_after, weight_between(&graph, NULL, hosts));
        MPI_Comm_free(&comm);
    }
}

static void node_mode_joins_pairs_within_hosts(void **state)
{
    struct graph graph = pairs(8, INT_MAX);
    (void)state;

    add_edge(&graph, 0, 1, 3);
    describe_hosts(TWO_BY_TWO, "ABABABAB");
    largest_seen = 0;

    struct outcome outcome = reorder_and_inspect(WORLD, &graph, ADJACENT, "hiertopo_mode", "node");
    assert_int_equal(weight_between(&graph, &outcome, "abababab"), 3);
    assert_int_equal(weight_between(&graph, &outcome, "ababcdcd"), 3);
    assert_int_equal(outcome.report.cost_before, 4 * (int64_t)INT_MAX * 10 + 3 * 100);
    assert_int_equal(outcome.report.cost_after, 4 * (int64_t)INT_MAX * 1 + 3 * 100);
    assert_int_equal(largest_seen, rank_in(WORLD) < 2 ? 4 : 0);
}

static void node_mode_notices_a_sum_that_overflows(void **state)
{
    const int64_t weight = INT64_MAX / 5; /* four of them fit in a host's sum */
    const int partner = rank_in(WORLD) ^ 1;
    MPI_Info info = info_with("hiertopo_mode", "node");
    int new_rank;
    (void)state;

    describe_hosts(TWO_BY_TWO, "AAAABBBB");
    assert_all_fail(WORLD,
                    hiertopo_reorder_compute(WORLD, 1, &partner, &weight, info, &new_rank, NULL),
                    HIERTOPO_ERR_LIMIT, "all hosts together");
    MPI_Info_free(&info);
}

/* The hosts of ranks 0 and 2 talk, as do those of 1 and 3; but A and B share a leaf. */
static void hosts_mode_moves_whole_hosts(void **state)
{
    const char *leaves = "SwitchName=x Nodes=A,B\nSwitchName=y Nodes=C,D\n"
                         "SwitchName=top Switches=x,y\n";
    struct graph graph = {0};
    (void)state;

    add_edge(&graph, 0, 6, 5);
    add_edge(&graph, 5, 3, 5);
    describe_hosts(TWO_BY_TWO, "ABCDABCD");
    setenv("HIERTOPO_NETWORK", scratch_file("leaves", leaves), 1);
    for (enum form form = 0; form < FORM_COUNT; form++) {
        struct outcome outcome = reorder_and_inspect(WORLD, &graph, form, "hiertopo_mode", "hosts");

        for (int k = 0; k < 4; k++)
            assert_int_equal(outcome.old_ranks[k + 4], outcome.old_ranks[k] + 4);
        assert_int_equal(weight_between(&graph, &outcome, "xxyyxxyy"), 0);
        assert_int_equal(outcome.report.mode, HIERTOPO_MODE_HOSTS);
        assert_int_equal(outcome.report.cost_before, 10 * 300);
        assert_int_equal(outcome.report.cost_after, 10 * 100);
        assert_int_equal(outcome.report.between_hosts_after, 10);
    }
    unsetenv("HIERTOPO_NETWORK");
}

static void only_leaders_see_the_graph(void **state)
{
    static const struct {
        const char *mode, *hosts;
        int reported;
        const char *seen; /* by each rank */
    } cases[] = {
        {"centralized", "AABBCCDD", HIERTOPO_MODE_CENTRALIZED, "80000000"},
        {"distributed", "AABBCCDD", HIERTOPO_MODE_DISTRIBUTED, "80808080"},
        {"distributed", "ABBACCCC", HIERTOPO_MODE_DISTRIBUTED, "88008000"},
        {"distributed", "AAAAAAAA", HIERTOPO_MODE_DISTRIBUTED, "80000000"},
    };
    const struct graph graph = pairs(8, 5);
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        describe_hosts(TWO_BY_FOUR, cases[i].hosts);
        largest_seen = 0;

        struct outcome outcome =
            reorder_and_inspect(WORLD, &graph, OWN_EDGES, "hiertopo_mode", cases[i].mode);
        assert_int_equal(weight_between(&graph, &outcome, cases[i].hosts), 0);
        assert_int_equal(outcome.report.cost_after, 4 * 5);
        assert_int_equal(outcome.report.mode, cases[i].reported);
        assert_string_equal(outcome.report.mapper, "spy");
        assert_int_equal(largest_seen, cases[i].seen[rank_in(WORLD)] - '0');
    }
}

static void a_mapper_that_fails_on_one_leader_fails_all(void **state)
{
    static const char *const modes[] = {"node", "distributed"};
    const struct graph graph = random_graph(5, 8, 40);
    (void)state;

    describe_hosts(TWO_BY_TWO, "AAAABBBB");
    spy_status = rank_in(WORLD) == 4 ? 42 : 0;
    for (size_t i = 0; i < HT_COUNT(modes); i++) {
        MPI_Info info = info_with("hiertopo_mode", modes[i]);
        MPI_Comm newcomm;

        assert_all_fail(WORLD, reorder_graph(WORLD, &graph, ADJACENT, info, 1, &newcomm),
                        HIERTOPO_ERR_MAPPER, "rank 4: the mapper 'spy' returned 42");
        MPI_Info_free(&info);
    }
    spy_status = 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(node_mode_leaves_each_host_its_ranks, register_spy),
        cmocka_unit_test(node_mode_joins_pairs_within_hosts),
        cmocka_unit_test(node_mode_notices_a_sum_that_overflows),
        cmocka_unit_test(hosts_mode_moves_whole_hosts),
        cmocka_unit_test(only_leaders_see_the_graph),
        cmocka_unit_test(a_mapper_that_fails_on_one_leader_fails_all),
    };

    return run_mpi_tests(tests);
}
