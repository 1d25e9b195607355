/* What needs a job of its own, of two ranks on one host. */
#include "support/mpi_support.h"

#include <hiertopo/split.h>
#include <stdbool.h>
#include <stdio.h>

/* It must come first, since a process looks at its machine only once. */
static void cgroups_do_not_merge_packages(void **state)
{
    char view[64];
    MPI_Comm group;
    (void)state;

    snprintf(view, sizeof view, "pack:1 core:1 pu:1(indexes=%d)", rank_in(MPI_COMM_WORLD));
    setenv("HWLOC_SYNTHETIC", view, 1);
    assert_success(hiertopo_split_by_hint(MPI_COMM_WORLD, "socket", 0, MPI_INFO_NULL, &group));
    assert_int_equal(size_of(group), 1);
    MPI_Comm_free(&group);
}

/* MPICH has about 2,046 communicators, so any of the three paths would run out if it leaked. One
 * process runs out as soon as many do, and waits for nobody: each rank takes its own cases. */
static void no_communicator_leaks(void **state)
{
    static const struct {
        const char *hint;
        int rounds, status;
        bool gives_group;
    } cases[] = {
        {"network", 2100, HIERTOPO_SUCCESS, false},
        {"host", 5000, HIERTOPO_SUCCESS, true},
        {"sokcet", 2100, HIERTOPO_ERR_HINT, false},
    };
    (void)state;

    unsetenv("SLURM_TOPOLOGY_ADDR");
    for (size_t i = (size_t)rank_in(MPI_COMM_WORLD); i < HT_COUNT(cases); i += 2) {
        for (int round = 0; round < cases[i].rounds; round++) {
            MPI_Comm group;

            assert_int_equal(
                hiertopo_split_by_hint(MPI_COMM_SELF, cases[i].hint, 0, MPI_INFO_NULL, &group),
                cases[i].status);
            assert_int_equal(group != MPI_COMM_NULL, cases[i].gives_group);
            if (group != MPI_COMM_NULL)
                MPI_Comm_free(&group);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cgroups_do_not_merge_packages),
        cmocka_unit_test(no_communicator_leaks),
    };

    return run_mpi_tests(tests);
}
