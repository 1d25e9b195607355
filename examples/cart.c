/* A periodic mesh of 512 x 256 x 128 points on a grid of processes that suits the machine. */
#include <hiertopo/hiertopo.h>

#include <inttypes.h>
#include <stdio.h>

static void check(int status)
{
    if (status == HIERTOPO_SUCCESS)
        return;
    fprintf(stderr, "cart: %s\n", hiertopo_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);

    const int64_t points[3] = {512, 256, 128};
    const int periods[3] = {1, 1, 1};
    int dims[3] = {0, 0, 0};
    int64_t faces[3];
    MPI_Comm grid;

    check(hiertopo_dims_create(MPI_COMM_WORLD, 3, points, periods, MPI_INFO_NULL, dims, faces));
    check(hiertopo_reorder_cart_weighted(MPI_COMM_WORLD, 3, dims, periods, faces, MPI_INFO_NULL, 1,
                                         &grid));

    /* From here on, the rank in `grid` says which part of the mesh is ours. */
    int rank, left, right, from_left;
    MPI_Comm_rank(grid, &rank);
    MPI_Cart_shift(grid, 0, 1, &left, &right);
    MPI_Sendrecv(&rank, 1, MPI_INT, right, 0, &from_left, 1, MPI_INT, left, 0, grid,
                 MPI_STATUS_IGNORE);

    hiertopo_reorder_report report = {.size = sizeof report};
    check(hiertopo_reorder_query(grid, &report));
    if (rank == 0)
        printf("%d x %d x %d processes; halo points between hosts: %" PRId64 " -> %" PRId64 "\n",
               dims[0], dims[1], dims[2], report.between_hosts_before, report.between_hosts_after);

    MPI_Comm_free(&grid);
    MPI_Finalize();
    return from_left != left;
}
