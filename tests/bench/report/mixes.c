/* mixes STEPS ITEM...: plain MPI traffic. Each step does all the items:
 *
 *   shift/BYTES   allreduce/BYTES   bcast/BYTES   write/BYTES
 *   sleep/MICROSECONDS[/RANK]   compute/MICROSECONDS[/RANK]      on all ranks, or on one
 *
 * It prints the seconds that the steps took. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char out[1 << 24], in[1 << 24];
static int rank, size;

static void compute(int microseconds)
{
    const clock_t end = clock() + (clock_t)microseconds * (CLOCKS_PER_SEC / 1000000);

    while (clock() < end)
        continue;
}

static void write_file(int bytes)
{
    MPI_File file;

    MPI_File_open(MPI_COMM_WORLD, "mixes.out",
                  MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at(file, (MPI_Offset)rank * bytes, out, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_File_close(&file);
}

static int is(const char *item, const char *name)
{
    return strncmp(item, name, strlen(name)) == 0;
}

static void perform(const char *item)
{
    char *rest;
    const int amount = (int)strtol(item + strcspn(item, "/") + !!strchr(item, '/'), &rest, 10);
    const int is_mine = !*rest || strtol(rest + 1, NULL, 10) == rank;

    if (amount < 0 || amount > (int)sizeof out)
        MPI_Abort(MPI_COMM_WORLD, 2);
    else if (is(item, "shift/"))
        MPI_Sendrecv(out, amount, MPI_BYTE, (rank + 1) % size, 0, in, amount, MPI_BYTE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (is(item, "allreduce/"))
        MPI_Allreduce(out, in, amount / 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    else if (is(item, "bcast/"))
        MPI_Bcast(out, amount, MPI_BYTE, 0, MPI_COMM_WORLD);
    else if (is(item, "write/"))
        write_file(amount);
    else if (is(item, "compute/") && is_mine)
        compute(amount);
    else if (is(item, "sleep/") && is_mine)
        usleep((useconds_t)amount);
}

int main(int count, char *words[])
{
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);

    const double start = MPI_Wtime();
    for (long step = count > 1 ? strtol(words[1], NULL, 10) : 0; step > 0; step--)
        for (int item = 2; item < count; item++)
            perform(words[item]);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("loop %.4f\n", MPI_Wtime() - start);
    MPI_Finalize();
    return 0;
}
