/* A user's program, built outside the tree against the installed library. */
#include <hiertopo/hiertopo.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    MPI_Comm ring;
    int rank;
    int size;
    int neighbor;
    const int one = 1;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    const int next = (rank + 1) % size;
    if (hiertopo_reorder_dist_graph(MPI_COMM_WORLD, 1, &rank, &one, &next, &one, MPI_INFO_NULL, 1,
                                    &ring) != HIERTOPO_SUCCESS) {
        fprintf(stderr, "%s\n", hiertopo_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Comm_rank(ring, &rank);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, &neighbor, 1, MPI_INT, ring);
    MPI_Comm_free(&ring);
    MPI_Finalize();
    return (neighbor + 1) % size != rank || hiertopo_version() != HIERTOPO_VERSION;
}
