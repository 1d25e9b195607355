/* Asks libhiertopo which ranks share its host. Prints the rank, the launcher's rank, 42, and the
 * lowest launcher's rank on the host. */
#include "program.h"

#include <hiertopo/split.h>

int main(int argc, char **argv)
{
    int lowest = launched_as();
    MPI_Comm host;

    MPI_Init(&argc, &argv);
    CHECK(hiertopo_split_by_hint(MPI_COMM_WORLD, "node", 0, MPI_INFO_NULL, &host) == 0);
    MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, host);
    printf("%d %d 42 %d\n", rank_in(MPI_COMM_WORLD), launched_as(), lowest);
    MPI_Comm_free(&host);
    MPI_Finalize();
    return 0;
}
