/* What a reordered communicator carries, and what the library asks of MPI. Runs on 4 ranks. */
#include "fixture.h"

#include <stdio.h>

#define WORLD MPI_COMM_WORLD

/* These wrappers see the library's calls through MPI's profiling interface. */
static int live_keys;
static int graphs_with_info;

int MPI_Comm_create_keyval(MPI_Comm_copy_attr_function *comm_copy_attr_fn,
                           MPI_Comm_delete_attr_function *comm_delete_attr_fn, int *comm_keyval,
                           void *extra_state)
{
    live_keys++;
    return PMPI_Comm_create_keyval(comm_copy_attr_fn, comm_delete_attr_fn, comm_keyval,
                                   extra_state);
}

int MPI_Comm_free_keyval(int *comm_keyval)
{
    live_keys--;
    return PMPI_Comm_free_keyval(comm_keyval);
}

int MPI_Dist_graph_create_adjacent(MPI_Comm comm_old, int indegree, const int sources[],
                                   const int sourceweights[], int outdegree,
                                   const int destinations[], const int destweights[], MPI_Info info,
                                   int reorder, MPI_Comm *comm_dist_graph)
{
    int length;
    int found = 0;

    if (info != MPI_INFO_NULL)
        MPI_Info_get_valuelen(info, "vendor_hint", &length, &found);
    graphs_with_info += found;
    return PMPI_Dist_graph_create_adjacent(comm_old, indegree, sources, sourceweights, outdegree,
                                           destinations, destweights, info, reorder,
                                           comm_dist_graph);
}

static void other_communicators_have_no_answers(void **state)
{
    hiertopo_reorder_report report = {.size = sizeof report};
    (void)state;

    assert_true(hiertopo_reorder_new_rank(WORLD, 0) == HIERTOPO_NONE);
    assert_true(hiertopo_reorder_old_rank(MPI_COMM_NULL, 0) == HIERTOPO_NONE);
    assert_fails(hiertopo_reorder_query(WORLD, &report), HIERTOPO_ERR_ARG, "not the result");
    assert_fails(hiertopo_reorder_query(MPI_COMM_NULL, &report), HIERTOPO_ERR_ARG, "MPI_COMM_NULL");
}

static void a_duplicate_outlives_the_result(void **state)
{
    const struct graph graph = pairs(4, 1);
    MPI_Comm newcomm, duplicate;
    (void)state;

    describe_hosts(TWO_BY_FOUR, "AABB");
    assert_success(reorder_graph(WORLD, &graph, ADJACENT, MPI_INFO_NULL, 1, &newcomm));
    MPI_Comm_dup(newcomm, &duplicate);
    MPI_Comm_free(&newcomm);

    struct outcome outcome = inspect(WORLD, duplicate, &graph, ADJACENT);
    assert_false(kept_order(&outcome));
    MPI_Comm_free(&duplicate);
}

static void queries_check_their_arguments_and_serve_older_callers(void **state)
{
    hiertopo_reorder_report report = {.cost_after = -1};
    const struct graph graph = pairs(4, 1);
    MPI_Comm newcomm;
    (void)state;

    describe_hosts(TWO_BY_FOUR, "AABB");
    assert_success(reorder_graph(WORLD, &graph, ADJACENT, MPI_INFO_NULL, 1, &newcomm));
    for (int rank = -1; rank <= 4; rank += 5) {
        assert_true(hiertopo_reorder_new_rank(newcomm, rank) == HIERTOPO_NONE);
        assert_true(hiertopo_reorder_old_rank(newcomm, rank) == HIERTOPO_NONE);
    }
    assert_fails(hiertopo_reorder_query(newcomm, NULL), HIERTOPO_ERR_ARG, "report is NULL");
    assert_fails(hiertopo_reorder_query(newcomm, &report), HIERTOPO_ERR_ARG, "size");

    report.size = offsetof(hiertopo_reorder_report, cost_after);
    assert_success(hiertopo_reorder_query(newcomm, &report));
    assert_int_equal(report.cost_before, 2 * 100);
    assert_true(report.cost_after == -1);
    MPI_Comm_free(&newcomm);
}

static void calls_in_a_row_do_not_mix(void **state)
{
    const struct graph graphs[] = {pairs(4, 1), {.count = 2, .edges = {{0, 3, 2}, {2, 1, 4}}}};
    struct outcome first[2];
    (void)state;

    describe_hosts("core:2 pu:1", "AABB");
    for (int call = 0; call < 100; call++) {
        const struct graph *graph = &graphs[call % 2];
        struct outcome outcome = reorder_and_inspect(WORLD, graph, DEALT_EDGES, NULL, NULL);

        if (call < 2)
            first[call] = outcome;
        assert_int_equal(weight_between(graph, &outcome, "AABB"), 0);
        assert_true(same_order(&outcome, &first[call % 2]));
    }
}

static void other_info_keys_reach_mpi(void **state)
{
    const struct graph graph = pairs(4, 1);
    (void)state;

    describe_hosts(TWO_BY_FOUR, "AABB");
    reorder_and_inspect(WORLD, &graph, ADJACENT, "vendor_hint", "1");
    reorder_and_inspect(WORLD, &graph, OWN_EDGES, "vendor_hint", "1");
    assert_int_equal(graphs_with_info, 2);
}

static void compute_takes_64_bit_weights_and_attaches_no_topology(void **state)
{
    /* Cut to 32 bits, the edge to the rank's old companion would be the heavier. */
    const int64_t weights[] = {(int64_t)1 << 40, 5};
    const int destinations[] = {rank_in(WORLD) ^ 2, rank_in(WORLD) ^ 1};
    hiertopo_reorder_report report = {.size = sizeof report};
    int new_rank, alone, kind;
    MPI_Comm newcomm;
    (void)state;

    describe_hosts(TWO_BY_FOUR, "AABB");
    assert_success(hiertopo_reorder_compute(WORLD, 2, destinations, weights, MPI_INFO_NULL,
                                            &new_rank, &newcomm));
    assert_int_equal(rank_in(newcomm), new_rank);
    assert_int_equal(hiertopo_reorder_old_rank(newcomm, new_rank ^ 2) / 2, rank_in(WORLD) / 2);
    MPI_Topo_test(newcomm, &kind);
    assert_true(kind == MPI_UNDEFINED);
    assert_success(hiertopo_reorder_query(newcomm, &report));
    assert_int_equal(report.between_hosts_before, 4 * weights[0]);
    assert_int_equal(report.between_hosts_after, 4 * weights[1]);
    MPI_Comm_free(&newcomm);

    assert_success(
        hiertopo_reorder_compute(WORLD, 2, destinations, weights, MPI_INFO_NULL, &alone, NULL));
    assert_int_equal(alone, new_rank);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_communicators_have_no_answers), /* before there is a key */
        cmocka_unit_test(a_duplicate_outlives_the_result),
        cmocka_unit_test(queries_check_their_arguments_and_serve_older_callers),
        cmocka_unit_test(calls_in_a_row_do_not_mix),
        cmocka_unit_test(other_info_keys_reach_mpi),
        cmocka_unit_test(compute_takes_64_bit_weights_and_attaches_no_topology),
        cmocka_unit_test(other_communicators_have_no_answers),
    };

    int failed = run_mpi_tests(tests);
    if (live_keys != 0)
        fprintf(stderr, "%d attribute keys outlive MPI_Finalize\n", live_keys);
    return failed || live_keys != 0;
}
