/* MPICH before 4.2 drops an operand of a long MPI_Reduce if rank 0 is alone on its host. A new
 * order must not lead a program into that. Runs on fake hosts of 4, 4 and 1 ranks. */
#include "fixture.h"

#define SIZE 9
#define LONG_COUNT 4096

static void assert_reduces_and_free(MPI_Comm *comm, int64_t most_between_hosts)
{
    static int ones[LONG_COUNT], sums[LONG_COUNT];
    hiertopo_reorder_report report = {.size = sizeof report};

    for (int i = 0; i < LONG_COUNT; i++)
        ones[i] = 1;
    for (int root = 0; root < SIZE; root++) {
        MPI_Reduce(ones, sums, LONG_COUNT, MPI_INT, MPI_SUM, root, *comm);
        if (rank_in(*comm) == root)
            assert_int_equal(sums[LONG_COUNT - 1], SIZE);
    }
    assert_success(hiertopo_reorder_query(*comm, &report));
    assert_in_range(report.between_hosts_after, 0, most_between_hosts);
    MPI_Comm_free(comm);
}

/* The old order cuts 200, and leaving vertex 0 alone 4. If 0 and 4 then trade places, it is 104. */
static void a_graph_still_reduces_and_gains(void **state)
{
    static const char *const modes[] = {"centralized", "distributed"};
    static const int weights[SIZE - 1] = {1, 100, 100, 100, 3, 100, 100, 100};
    struct graph line = {0};
    (void)state;

    for (int v = 0; v + 1 < SIZE; v++)
        add_edge(&line, v, v + 1, weights[v]);
    for (size_t i = 0; i < HT_COUNT(modes); i++) {
        MPI_Info info = info_with("hiertopo_mode", modes[i]);
        MPI_Comm reordered;

        assert_success(reorder_graph(MPI_COMM_WORLD, &line, ADJACENT, info, 1, &reordered));
        assert_reduces_and_free(&reordered, 104);
        MPI_Info_free(&info);
    }
}

/* Row order cuts 6 edges, both ways. The best orders leave a corner alone, such as cell 0. */
static void a_grid_still_reduces(void **state)
{
    MPI_Comm grid;
    (void)state;

    assert_success(hiertopo_reorder_cart(MPI_COMM_WORLD, 2, (int[]){3, 3}, (int[]){0, 0},
                                         MPI_INFO_NULL, 1, &grid));
    assert_reduces_and_free(&grid, 2 * 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_still_reduces),
        cmocka_unit_test(a_graph_still_reduces_and_gains),
    };

    return run_mpi_tests(tests);
}
