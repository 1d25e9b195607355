/* What recording adds to small messages. Runs on 2 ranks, with libhiertopo-pmpi.so linked ahead of
 * MPI and HIERTOPO_RECORD set. The peer is the same loop on PMPI_Send, which nothing counts; the
 * two take turns in short rounds, so that both see the same machine. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 401
#define TRIPS 1000

typedef int send_call(const void *, int, MPI_Datatype, int, int, MPI_Comm);

/* Seconds for one message of 8 bytes. */
typedef double pattern(send_call *send, MPI_Comm comm, int rank);

static double ping_pong(send_call *send, MPI_Comm comm, int rank)
{
    double message = 0;
    double start = MPI_Wtime();

    for (int i = 0; i < TRIPS; i++) {
        if (rank == 0)
            send(&message, 1, MPI_DOUBLE, 1, 0, comm);
        MPI_Recv(&message, 1, MPI_DOUBLE, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
        if (rank == 1)
            send(&message, 1, MPI_DOUBLE, 0, 0, comm);
    }
    return (MPI_Wtime() - start) / (2 * TRIPS);
}

/* No message is ever in flight here, so nothing hides the counting. */
static double to_self(send_call *send, MPI_Comm comm, int rank)
{
    double messages[2] = {0, 0};
    double start = MPI_Wtime();

    for (int i = 0; i < TRIPS; i++) {
        MPI_Request request;

        MPI_Irecv(&messages[1], 1, MPI_DOUBLE, rank, 0, comm, &request);
        send(&messages[0], 1, MPI_DOUBLE, rank, 0, comm);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return (MPI_Wtime() - start) / TRIPS;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, compare);
    return values[ROUNDS / 2];
}

static void measure(const char *name, pattern *run, MPI_Comm comm)
{
    double seconds[2][ROUNDS];
    double ratios[ROUNDS];
    int rank;

    MPI_Comm_rank(comm, &rank);
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = 0; turn < 2; turn++) {
            int recorded = (round + turn) % 2;
            seconds[recorded][round] = run(recorded ? MPI_Send : PMPI_Send, comm, rank);
        }
        ratios[round] = seconds[1][round] / seconds[0][round];
    }
    if (rank == 0)
        printf("%-32s %9.0f %12.0f %6.3f\n", name, 1e9 * median(seconds[0]),
               1e9 * median(seconds[1]), median(ratios));
}

int main(int argc, char **argv)
{
    MPI_Comm copy;
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size != 2 || !getenv("HIERTOPO_RECORD")) {
        fputs("run this on 2 ranks, with HIERTOPO_RECORD set\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }

    if (rank == 0)
        printf("%-32s %9s %12s %6s\n", "8 bytes, medians", "plain, ns", "recorded, ns", "ratio");
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    measure("ping-pong, the world", ping_pong, MPI_COMM_WORLD);
    measure("ping-pong, another communicator", ping_pong, copy);
    measure("to self, the world", to_self, MPI_COMM_WORLD);
    measure("to self, another communicator", to_self, copy);
    MPI_Comm_free(&copy);
    MPI_Finalize();
    return 0;
}
