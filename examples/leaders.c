/* One process of each host speaks for the others: here, to add up what all of them counted. */
#include <hiertopo/hiertopo.h>
#include <stdio.h>

static long add_up(const hiertopo_hier *hier, int rank, long mine)
{
    MPI_Comm host = hiertopo_hier_low(hier, 0);
    long on_host = 0;
    long total = 0;

    MPI_Reduce(&mine, &on_host, 1, MPI_LONG, MPI_SUM, 0, host);
    if (hiertopo_hier_leader(hier, 0, rank) == rank) {
        printf("rank %d leads host %d, which counted %ld\n", rank,
               hiertopo_hier_group(hier, 0, rank), on_host);
        MPI_Allreduce(&on_host, &total, 1, MPI_LONG, MPI_SUM, hiertopo_hier_up(hier, 0));
    }
    MPI_Bcast(&total, 1, MPI_LONG, 0, host);
    return total;
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    hiertopo_hier *hier;
    if (hiertopo_hier_comm(MPI_COMM_WORLD, "machine", MPI_INFO_NULL, &hier) != HIERTOPO_SUCCESS) {
        fprintf(stderr, "%s\n", hiertopo_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }

    long mine = rank + 1;
    long by_hand = add_up(hier, rank, mine);

    /* The library's own collective does the same, on any number of levels. */
    long total = 0;
    int status = hiertopo_allreduce(&mine, &total, 1, MPI_LONG, MPI_SUM, hier);

    hiertopo_hier_free(&hier);
    MPI_Finalize();
    return status != HIERTOPO_SUCCESS || total != by_hand;
}
