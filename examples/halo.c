/* A halo exchange on a periodic 2D grid of tiles, with ranks reordered to suit the machine. */
#include <hiertopo/hiertopo.h>
#include <inttypes.h>
#include <stdio.h>

#define SIDE 1024 /* cells along a tile's edge */

static void check(int status)
{
    if (status == HIERTOPO_SUCCESS)
        return;
    fprintf(stderr, "halo: %s\n", hiertopo_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static void find_neighbors(int tile, int tile_count, int neighbors[4])
{
    int dims[2] = {0, 0};

    MPI_Dims_create(tile_count, 2, dims);
    int row = tile - tile % dims[1];
    neighbors[0] = (tile + tile_count - dims[1]) % tile_count;
    neighbors[1] = (tile + dims[1]) % tile_count;
    neighbors[2] = row + (tile + dims[1] - 1) % dims[1];
    neighbors[3] = row + (tile + 1) % dims[1];
}

static void print_report(MPI_Comm grid)
{
    hiertopo_reorder_report report = {.size = sizeof report};

    check(hiertopo_reorder_query(grid, &report));
    printf("bytes between hosts: %" PRId64 " before, %" PRId64 " after\n",
           report.between_hosts_before, report.between_hosts_after);
    printf("bytes x distance:    %" PRId64 " before, %" PRId64 " after\n", report.cost_before,
           report.cost_after);
    printf("mapper %s, %.3f s: %s\n", report.mapper, report.seconds, report.reason);
}

int main(int argc, char **argv)
{
    static double edge[SIDE], halo[4][SIDE];
    const int bytes[4] = {sizeof edge, sizeof edge, sizeof edge, sizeof edge};
    int tile, tile_count, neighbors[4];
    MPI_Comm grid;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &tile);
    MPI_Comm_size(MPI_COMM_WORLD, &tile_count);
    for (int i = 0; i < SIDE; i++)
        edge[i] = tile;

    find_neighbors(tile, tile_count, neighbors);
    check(hiertopo_reorder_dist_graph_adjacent(MPI_COMM_WORLD, 4, neighbors, bytes, 4, neighbors,
                                               bytes, MPI_INFO_NULL, 1, &grid));

    /* This process now plays another tile: fetch that tile's data and neighbors. */
    MPI_Comm_rank(grid, &tile);
    find_neighbors(tile, tile_count, neighbors);
    check(hiertopo_migrate(grid, HIERTOPO_MIGRATE_FORWARD, MPI_IN_PLACE, 0, MPI_DOUBLE, edge, SIDE,
                           MPI_DOUBLE));

    MPI_Neighbor_allgather(edge, SIDE, MPI_DOUBLE, halo, SIDE, MPI_DOUBLE, grid);

    int wrong = 0;
    for (int side = 0; side < 4; side++)
        wrong += halo[side][SIDE - 1] != neighbors[side];
    if (wrong)
        fprintf(stderr, "halo: tile %d got %d wrong halos\n", tile, wrong);
    if (tile == 0)
        print_report(grid);
    MPI_Comm_free(&grid);
    MPI_Finalize();
    return wrong != 0;
}
