/* mixes PHASE...: runs phases of plain MPI traffic, and prints the seconds of the last and of all.
 * A phase is STEPS:ITEM,ITEM,... and each step does all its items:
 *   shift/DISTANCE/BYTES   work/MICROSECONDS   COLLECTIVE/BYTES[/CALLS] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_RANKS 256

static char out[1 << 24], in[1 << 24];
static int rank, size;

static int is(const char *item, const char *name)
{
    return strncmp(item, name, strlen(name)) == 0 && item[strlen(name)] == '/';
}

static void call_collective(const char *item, int bytes)
{
    MPI_Comm world = MPI_COMM_WORLD;
    int counts[MOST_RANKS], places[MOST_RANKS];

    for (int i = 0; i < size; i++) {
        counts[i] = bytes;
        places[i] = i * bytes;
    }
    if (is(item, "allgather"))
        MPI_Allgather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, world);
    else if (is(item, "allgatherv"))
        MPI_Allgatherv(out, bytes, MPI_BYTE, in, counts, places, MPI_BYTE, world);
    else if (is(item, "alltoall"))
        MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, world);
    else if (is(item, "gather"))
        MPI_Gather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, 0, world);
    else if (is(item, "bcast"))
        MPI_Bcast(out, bytes, MPI_BYTE, 0, world);
    else if (is(item, "reduce"))
        MPI_Reduce(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, 0, world);
    else if (is(item, "allreduce"))
        MPI_Allreduce(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, world);
    else
        MPI_Abort(world, 2);
}

static void perform(const char *item)
{
    char *rest = strchr(item, '/');
    const int first = rest ? (int)strtol(rest + 1, &rest, 10) : 0;
    const int second = rest && *rest == '/' ? (int)strtol(rest + 1, NULL, 10) : 1;

    if (is(item, "shift"))
        MPI_Sendrecv(out, second, MPI_BYTE, (rank + first) % size, 0, in, second, MPI_BYTE,
                     (rank + size - first) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (is(item, "work"))
        usleep((useconds_t)first);
    else
        for (int call = 0; call < second; call++)
            call_collective(item, first);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size > MOST_RANKS)
        MPI_Abort(MPI_COMM_WORLD, 2);

    const double start = MPI_Wtime();
    double last = start;

    for (int phase = 1; phase < argc; phase++) {
        MPI_Barrier(MPI_COMM_WORLD);
        last = MPI_Wtime();
        for (long step = strtol(argv[phase], NULL, 10); step > 0; step--)
            for (const char *item = strchr(argv[phase], ':'); item; item = strchr(item + 1, ','))
                perform(item + 1);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("loop %.4f all %.4f\n", MPI_Wtime() - last, MPI_Wtime() - start);
    MPI_Finalize();
    return 0;
}
