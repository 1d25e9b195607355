/* Each rank trades long messages with the one half the world away, and then says where it runs. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define COUNT 500000
#define ROUNDS 4

int main(void)
{
    static int out[COUNT], in[COUNT];
    const char *gpus = getenv("CUDA_VISIBLE_DEVICES");
    char host[64] = "";
    int rank, size;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    const int partner = (rank + size / 2) % size;
    out[COUNT - 1] = rank;
    for (int round = 0; round < ROUNDS; round++)
        MPI_Sendrecv(out, COUNT, MPI_INT, partner, 0, in, COUNT, MPI_INT, partner, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    gethostname(host, sizeof host - 1);
    printf("rank %d on %s with GPUs [%s]\n", rank, host, gpus ? gpus : "");
    fflush(stdout);
    MPI_Finalize();
    return in[COUNT - 1] == partner ? EXIT_SUCCESS : EXIT_FAILURE;
}
