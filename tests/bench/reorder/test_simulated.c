/* The mode `distributed` under SimGrid, with more ranks and hosts than a test can start for real.
 * Rank r talks to r + size / 2, which is on another host; in the new order no pair may be apart. */
#include <hiertopo/hiertopo.h>

#include <stdio.h>
#include <stdlib.h>

#define RANKS_PER_HOST 4

static void require(int condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "%s\n", what);
    abort();
}

int main(int argc, char **argv)
{
    hiertopo_reorder_report report = {.size = sizeof report};
    int rank, size, new_rank;
    MPI_Comm ordered;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    const int partner = (rank + size / 2) % size;
    int status = hiertopo_reorder_compute(MPI_COMM_WORLD, 1, &partner, NULL, MPI_INFO_NULL,
                                          &new_rank, &ordered);
    if (status == HIERTOPO_SUCCESS)
        status = hiertopo_reorder_query(ordered, &report);
    require(status == HIERTOPO_SUCCESS, hiertopo_last_error());
    require(report.mode == HIERTOPO_MODE_DISTRIBUTED, "another mode was used");

    const int neighbor = hiertopo_reorder_old_rank(ordered, (new_rank + size / 2) % size);
    require(neighbor / RANKS_PER_HOST == rank / RANKS_PER_HOST, "a pair is on two hosts");
    MPI_Comm_free(&ordered);
    MPI_Finalize();
    return 0;
}
