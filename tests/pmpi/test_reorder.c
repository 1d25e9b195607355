/* A program that knows nothing of hiertopo, on 8 ranks that are described as AAAABBBB. */
#include "capture.h"
#include "support/mpi_support.h"

#define SIZE 8
#define NODE "core:4 pu:1"

/* The 2x4 grid, or pairs of v and v + 4. */
enum constructor {
    CART,
    GRAPH,
    ADJACENT,
    CONSTRUCTOR_COUNT
};

static char *said_at_start;

static int construct(enum constructor constructor, MPI_Comm parent, int reorder, MPI_Comm *comm)
{
    int rank = rank_in(parent);
    int partner = (rank + SIZE / 2) % SIZE;
    int one = 1;

    if (constructor == CART)
        return MPI_Cart_create(parent, 2, (int[]){2, 4}, (int[]){0, 0}, reorder, comm);
    if (constructor == GRAPH)
        return MPI_Dist_graph_create(parent, 1, &rank, &one, &partner, &one, MPI_INFO_NULL, reorder,
                                     comm);
    return MPI_Dist_graph_create_adjacent(parent, 1, &partner, &one, 1, &partner, &one,
                                          MPI_INFO_NULL, reorder, comm);
}

/* Asks the neighbors where they are, and frees the communicator. */
static int edges_between_hosts(MPI_Comm comm)
{
    int host = rank_in(MPI_COMM_WORLD) / 4;
    int hosts[] = {host, host, host, host};
    int ends = 0;

    MPI_Neighbor_allgather(&host, 1, MPI_INT, hosts, 1, MPI_INT, comm);
    for (size_t i = 0; i < HT_COUNT(hosts); i++)
        ends += hosts[i] != host;
    MPI_Allreduce(MPI_IN_PLACE, &ends, 1, MPI_INT, MPI_SUM, comm);
    MPI_Comm_free(&comm);
    return ends / 2;
}

static void assert_handler(MPI_Comm comm, MPI_Errhandler expected)
{
    MPI_Errhandler handler;

    MPI_Comm_get_errhandler(comm, &handler);
    assert_true(handler == expected);
    MPI_Errhandler_free(&handler);
}

static void ranks_move_only_where_the_program_allows_it(void **state)
{
    static const int best[CONSTRUCTOR_COUNT] = {[CART] = 2};
    (void)state;

    describe_hosts(NODE, "AAAABBBB");
    capture_start();
    for (enum constructor constructor = 0; constructor < CONSTRUCTOR_COUNT; constructor++) {
        MPI_Comm comm;

        construct(constructor, MPI_COMM_WORLD, 1, &comm);
        assert_handler(comm, MPI_ERRORS_ARE_FATAL);
        assert_int_equal(edges_between_hosts(comm), best[constructor]);

        construct(constructor, MPI_COMM_WORLD, 0, &comm);
        assert_int_equal(rank_in(comm), rank_in(MPI_COMM_WORLD));
        assert_int_equal(edges_between_hosts(comm), 4);
    }
    assert_warning(capture_end(), NULL);
}

static void a_smaller_grid_leaves_ranks_out(void **state)
{
    MPI_Comm comm;
    (void)state;

    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){6}, (int[]){1}, 1, &comm);
    assert_int_equal(comm == MPI_COMM_NULL, rank_in(MPI_COMM_WORLD) >= 6);
    if (comm != MPI_COMM_NULL)
        MPI_Comm_free(&comm);
}

static void a_failure_gives_the_plain_result_and_one_warning(void **state)
{
    (void)state;

    setenv("HIERTOPO_MAPPER", "scotsh", 1);
    capture_start();
    for (enum constructor constructor = 0; constructor < CONSTRUCTOR_COUNT; constructor++) {
        MPI_Comm comm;
        int topology;

        assert_int_equal(construct(constructor, MPI_COMM_WORLD, 1, &comm), MPI_SUCCESS);
        MPI_Topo_test(comm, &topology);
        assert_int_equal(topology, constructor == CART ? MPI_CART : MPI_DIST_GRAPH);
        assert_int_equal(size_of(comm), SIZE);
        MPI_Comm_free(&comm);
    }
    assert_warning(capture_end(), rank_in(MPI_COMM_WORLD) == 0 ? "scotsh" : NULL);
    assert_handler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    unsetenv("HIERTOPO_MAPPER");
}

static void wrong_arguments_get_the_error_of_mpi(void **state)
{
    MPI_Comm parent = first_ranks(SIZE);
    MPI_Comm comm;
    int classes[2];
    (void)state;

    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    MPI_Error_class(MPI_Cart_create(parent, 1, (int[]){9}, (int[]){0}, 1, &comm), &classes[0]);
    MPI_Error_class(PMPI_Cart_create(parent, 1, (int[]){9}, (int[]){0}, 1, &comm), &classes[1]);
    assert_int_not_equal(classes[0], MPI_SUCCESS);
    assert_int_equal(classes[0], classes[1]);

    assert_int_equal(construct(CART, parent, 1, &comm), MPI_SUCCESS);
    assert_handler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_free(&comm);
    MPI_Comm_free(&parent);
}

static void a_recording_that_cannot_be_written_is_reported_at_the_start(void **state)
{
    (void)state;
    assert_warning(said_at_start,
                   rank_in(MPI_COMM_WORLD) == 0 ? "nothing is recorded: cannot write" : NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_move_only_where_the_program_allows_it),
        cmocka_unit_test(a_smaller_grid_leaves_ranks_out),
        cmocka_unit_test(a_failure_gives_the_plain_result_and_one_warning),
        cmocka_unit_test(wrong_arguments_get_the_error_of_mpi),
        cmocka_unit_test(a_recording_that_cannot_be_written_is_reported_at_the_start),
    };

    setenv("HIERTOPO_RECORD", "/dev/null/recording", 1);
    capture_start();
    start_mpi();
    said_at_start = capture_end();
    return end_mpi(cmocka_run_group_tests(tests, NULL, NULL));
}
