/* Reordering graphs on described machines. Runs on 8 ranks. */
#include "fixture.h"

#include <sched.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define UNBOUND_4(host) host " -\n" host " -\n" host " -\n" host " -\n"
#define FIRST_CORE_4(host) host " 0\n" host " 0\n" host " 0\n" host " 0\n"

static void pairs_come_together(void **state)
{
    static const struct {
        const char *name, *node, *placement;
        const char *groups; /* that no edge may leave */
        bool unweighted;
    } cases[] = {
        {"two hosts", TWO_BY_FOUR, "A 0\nA 1\nA 2\nA 3\nB 0\nB 1\nB 2\nB 3", "AAAABBBB", false},
        {"packages", TWO_BY_FOUR, "A 0\nA 1\nA 2\nA 3\nA 4\nA 5\nA 6\nA 7", "00001111", true},
        {"bound to packages", TWO_BY_FOUR, "A 0-3\nA 0-3\nA 4-7\nA 4-7", "0011", false},
        {"unbound", TWO_BY_FOUR, UNBOUND_4("A") UNBOUND_4("B"), "AAAABBBB", false},
        {"on one core", TWO_BY_FOUR, FIRST_CORE_4("A") FIRST_CORE_4("B"), "AAAABBBB", false},
        {"no cores", "pack:2 pu:2", "A 0\nA 1\nA 2\nA 3", "0011", false},
        {"unlike nodes", TWO_BY_FOUR, "A 0\nB 0 core:2 pu:1\nA 7\nA 4\nA 5\nB 1 core:2 pu:1",
         "ABAAAB", false},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        int size = (int)strlen(cases[i].groups);
        struct graph graph = pairs(size, 7);
        MPI_Comm comm = first_ranks(size);

        if (comm == MPI_COMM_NULL)
            continue;
        graph.unweighted = cases[i].unweighted;
        describe(cases[i].node, cases[i].placement);
        for (enum form form = ADJACENT; form <= OWN_EDGES; form++) {
            struct outcome outcome = reorder_and_inspect(comm, &graph, form, NULL, NULL);
            if (weight_between(&graph, &outcome, cases[i].groups) != 0)
                fail_msg("%s, form %d: a pair is apart", cases[i].name, form);
        }
        MPI_Comm_free(&comm);
    }
}

static void report_has_the_sums_before_and_after(void **state)
{
    const struct graph graph = pairs(8, 7);
    (void)state;

    describe_hosts(TWO_BY_FOUR, "AAAABBBB");
    struct outcome outcome =
        reorder_and_inspect(WORLD, &graph, ADJACENT, "hiertopo_costs", "host=50,core=3");
    assert_int_equal(outcome.report.cost_before, 4 * 7 * 50);
    assert_int_equal(outcome.report.cost_after, 4 * 7 * 3);
    assert_int_equal(outcome.report.between_hosts_before, 4 * 7);
    assert_int_equal(outcome.report.between_hosts_after, 0);
    assert_int_equal(outcome.report.mode, HIERTOPO_MODE_CENTRALIZED);
    assert_true(outcome.report.seconds > 0);

    outcome = reorder_and_inspect(WORLD, &graph, ADJACENT, "hiertopo_mapper", "greedy");
    assert_string_equal(outcome.report.mapper, "greedy");
}

static void add_clique(struct graph *graph, int first, int last)
{
    for (int u = first; u <= last; u++)
        for (int v = first; v <= last; v++)
            if (u != v)
                add_edge(graph, u, v, 1);
}

static void cliques_fit_uneven_packages(void **state)
{
    struct graph graph = {0};
    MPI_Comm comm = first_ranks(6);
    (void)state;

    if (comm == MPI_COMM_NULL)
        return;
    add_clique(&graph, 0, 3);
    add_clique(&graph, 4, 5);
    describe(TWO_BY_FOUR, "A 0\nA 1\nA 4\nA 5\nA 6\nA 7");
    struct outcome outcome = reorder_and_inspect(comm, &graph, OWN_EDGES, NULL, NULL);
    assert_int_equal(weight_between(&graph, &outcome, "001111"), 0);
    MPI_Comm_free(&comm);
}

static void odd_bindings_give_a_permutation_and_stay(void **state)
{
    static const struct {
        const char *node, *placement;
        int size;
    } cases[] = {
        {TWO_BY_FOUR, "A 0-3\nA 0-3\nA 4-7\nB -", 4},
        {TWO_BY_FOUR, UNBOUND_4("A"), 4},
        {"pack:2 core:2 pu:1", UNBOUND_4("A") UNBOUND_4("A"), 8},
        {NULL, NULL, 2}, /* this machine */
        {NULL, NULL, 8},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        MPI_Comm comm = first_ranks(cases[i].size);
        struct graph graph = {0};
        cpu_set_t before, after;

        if (comm == MPI_COMM_NULL)
            continue;
        add_clique(&graph, 0, cases[i].size - 1);
        describe(cases[i].node, cases[i].placement);
        assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
        /* All orders of a complete graph cost the same. */
        struct outcome outcome = reorder_and_inspect(comm, &graph, OWN_EDGES, NULL, NULL);
        assert_true(kept_order(&outcome));
        assert_int_equal(sched_getaffinity(0, sizeof after, &after), 0);
        assert_true(CPU_EQUAL(&before, &after));
        MPI_Comm_free(&comm);
    }
}

static void edges_survive_and_the_form_does_not_change_the_order(void **state)
{
    struct graph graphs[] = {pairs(8, 50), random_graph(1, 8, 40), random_graph(2, 8, 40)};
    (void)state;

    add_edge(&graphs[0], 0, 1, 9);
    add_edge(&graphs[0], 2, 2, 5);
    add_edge(&graphs[0], 0, 1, 3);
    graphs[2].unweighted = true;
    describe_hosts(TWO_BY_FOUR, "AAABBBCC");
    for (size_t i = 0; i < HT_COUNT(graphs); i++) {
        struct outcome first = reorder_and_inspect(WORLD, &graphs[i], ADJACENT, NULL, NULL);

        assert_false(kept_order(&first));
        assert_int_equal(first.report.between_hosts_after,
                         weight_between(&graphs[i], &first, "AAABBBCC"));
        for (enum form form = OWN_EDGES; form < FORM_COUNT; form++) {
            struct outcome other = reorder_and_inspect(WORLD, &graphs[i], form, NULL, NULL);
            assert_true(same_order(&first, &other));
        }
    }
}

static void largest_weights_map_as_ones(void **state)
{
    const struct graph light = pairs(8, 1);
    const struct graph heavy = pairs(8, INT_MAX);
    (void)state;

    describe_hosts(TWO_BY_FOUR, "AAAABBBB");
    struct outcome expected = reorder_and_inspect(WORLD, &light, OWN_EDGES, NULL, NULL);
    struct outcome outcome = reorder_and_inspect(WORLD, &heavy, OWN_EDGES, NULL, NULL);
    assert_true(same_order(&outcome, &expected));
    assert_int_equal(outcome.report.between_hosts_before, 4 * (int64_t)INT_MAX);
}

static void report_says_why_the_order_was_kept(void **state)
{
    const struct {
        const char *hosts;
        struct graph graph;
        int kept;
    } cases[] = {
        {"AAAABBBB", pairs(8, 0), HIERTOPO_KEPT_NO_TRAFFIC},
        {"AAAABBBB", {0}, HIERTOPO_KEPT_NO_TRAFFIC},
        {"AABB", {.unweighted = true}, HIERTOPO_KEPT_NO_TRAFFIC},
        {"A", {.count = 1, .edges = {{0, 0, 5}}}, HIERTOPO_KEPT_NO_TRAFFIC},
        {"ABCD", pairs(4, 1), HIERTOPO_KEPT_FLAT},
        {"ABAB", pairs(4, 1), HIERTOPO_KEPT_NO_GAIN},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        MPI_Comm comm = first_ranks((int)strlen(cases[i].hosts));

        if (comm == MPI_COMM_NULL)
            continue;
        describe_hosts(TWO_BY_FOUR, cases[i].hosts);
        for (enum form form = ADJACENT; form <= OWN_EDGES; form++) {
            struct outcome outcome = reorder_and_inspect(comm, &cases[i].graph, form, NULL, NULL);
            if (outcome.report.kept != cases[i].kept)
                fail_msg("case %zu, form %d: %s", i, form, outcome.report.reason);
        }
        MPI_Comm_free(&comm);
    }
}

static void reorder_0_keeps_the_ranks(void **state)
{
    const struct graph graph = random_graph(3, 8, 30);
    (void)state;

    describe_hosts(TWO_BY_FOUR, "AAAABBBB");
    for (enum form form = ADJACENT; form < FORM_COUNT; form++) {
        MPI_Comm newcomm;

        assert_success(reorder_graph(WORLD, &graph, form, MPI_INFO_NULL, 0, &newcomm));
        struct outcome outcome = inspect(WORLD, newcomm, &graph, form);
        assert_int_equal(outcome.report.kept, HIERTOPO_KEPT_ASKED);
        assert_true(outcome.report.cost_before == HIERTOPO_NONE);
        MPI_Comm_free(&newcomm);
    }
}

static void a_result_can_be_reordered_again(void **state)
{
    const struct graph first_graph = pairs(8, 1);
    const struct graph second_graph = random_graph(4, 8, 12);
    char hosts[9] = "";
    MPI_Comm first;
    (void)state;

    describe_hosts(TWO_BY_FOUR, "AAAABBBB");
    assert_success(reorder_graph(WORLD, &first_graph, ADJACENT, MPI_INFO_NULL, 1, &first));
    for (int k = 0; k < 8; k++)
        hosts[k] = "AAAABBBB"[hiertopo_reorder_old_rank(first, k)];

    struct outcome outcome = reorder_and_inspect(first, &second_graph, OWN_EDGES, NULL, NULL);
    assert_int_equal(outcome.report.between_hosts_before,
                     weight_between(&second_graph, NULL, hosts));
    assert_int_equal(outcome.report.between_hosts_after,
                     weight_between(&second_graph, &outcome, hosts));
    MPI_Comm_free(&first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_come_together),
        cmocka_unit_test(report_has_the_sums_before_and_after),
        cmocka_unit_test(cliques_fit_uneven_packages),
        cmocka_unit_test(odd_bindings_give_a_permutation_and_stay),
        cmocka_unit_test(edges_survive_and_the_form_does_not_change_the_order),
        cmocka_unit_test(largest_weights_map_as_ones),
        cmocka_unit_test(report_says_why_the_order_was_kept),
        cmocka_unit_test(reorder_0_keeps_the_ranks),
        cmocka_unit_test(a_result_can_be_reordered_again),
    };

    return run_mpi_tests(tests);
}
