/* Makes the calls that its argument names, on 4 ranks. test_run_record.py says what each must
 * count. */
#include "program.h"

#include <string.h>
#include <time.h>

#define SIZE 4
#define MANY 150

static int out[4096], in[4096];
static const int offsets[SIZE] = {0, 100, 200, 300};
static const int growing[SIZE] = {1, 2, 3, 4};

/* The world backwards, so that every rank has to be translated. */
static MPI_Comm comm;
static int rank;
static MPI_Request request;

static void finish(void)
{
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define PERSISTENT(name, ...) MPI_##name##_init(__VA_ARGS__, MPI_INFO_NULL, &request)
#else
#include <mpi-ext.h>
#define PERSISTENT(name, ...) MPIX_##name##_init(__VA_ARGS__, MPI_INFO_NULL, &request)
#endif

/* Blocking and immediate: all that a scatter gets, since MPICH 4.0.2's persistent one fails. */
#define TWICE(name, immediate, ...)                                                                \
    MPI_##name(__VA_ARGS__);                                                                       \
    MPI_##immediate(__VA_ARGS__, &request), finish()

/* Also persistent, with two starts. */
#define FOUR_TIMES(name, immediate, ...)                                                           \
    TWICE(name, immediate, __VA_ARGS__);                                                           \
    PERSISTENT(name, __VA_ARGS__);                                                                 \
    MPI_Start(&request), finish();                                                                 \
    MPI_Startall(1, &request), finish();                                                           \
    MPI_Request_free(&request)

static void uniform(void)
{
    MPI_Comm copy;

    FOUR_TIMES(Barrier, Ibarrier, comm);
    FOUR_TIMES(Bcast, Ibcast, out, 1, MPI_INT, 2, comm);
    FOUR_TIMES(Reduce, Ireduce, out, in, 2, MPI_INT, MPI_SUM, 1, comm);
    FOUR_TIMES(Allreduce, Iallreduce, out, in, 3, MPI_INT, MPI_SUM, comm);
    FOUR_TIMES(Scan, Iscan, out, in, 4, MPI_INT, MPI_SUM, comm);
    FOUR_TIMES(Exscan, Iexscan, out, in, 1, MPI_INT, MPI_SUM, comm);
    FOUR_TIMES(Reduce_scatter, Ireduce_scatter, out, in, growing, MPI_INT, MPI_SUM, comm);
    FOUR_TIMES(Reduce_scatter_block, Ireduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM, comm);
    FOUR_TIMES(Gather, Igather, out, 5, MPI_INT, in, 5, MPI_INT, 3, comm);
    TWICE(Scatter, Iscatter, out, 6, MPI_INT, in, 6, MPI_INT, 3, comm);
    FOUR_TIMES(Allgather, Iallgather, out, 7, MPI_INT, in, 7, MPI_INT, comm);
    FOUR_TIMES(Alltoall, Ialltoall, out, 8, MPI_INT, in, 8, MPI_INT, comm);

    /* Arguments that do not count are wrong here, and another communicator has the same group. */
    MPI_Comm_dup(comm, &copy);
    MPI_Allreduce(out, in, 1024, MPI_INT, MPI_SUM, copy);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 1, MPI_INT, copy);
    if (rank == 0)
        MPI_Gather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 9, MPI_INT, 0, copy);
    else
        MPI_Gather(out, 9, MPI_INT, NULL, 0, MPI_DATATYPE_NULL, 0, copy);
    MPI_Comm_free(&copy);
}

static void varying(void)
{
    const int own[SIZE] = {rank + 1, rank + 1, rank + 1, rank + 1};
    const MPI_Datatype types[SIZE] = {MPI_CHAR, MPI_CHAR, MPI_CHAR, MPI_CHAR};

    FOUR_TIMES(Gatherv, Igatherv, out, rank + 1, MPI_INT, in, growing, offsets, MPI_INT, 1, comm);
    FOUR_TIMES(Scatterv, Iscatterv, out, growing, offsets, MPI_SHORT, in, rank + 1, MPI_SHORT, 2,
               comm);
    FOUR_TIMES(Allgatherv, Iallgatherv, out, rank + 1, MPI_DOUBLE, in, growing, offsets, MPI_DOUBLE,
               comm);
    FOUR_TIMES(Alltoallv, Ialltoallv, out, growing, offsets, MPI_INT, in, own, offsets, MPI_INT,
               comm);
    FOUR_TIMES(Alltoallw, Ialltoallw, out, growing, offsets, types, in, own, offsets, types, comm);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, growing, offsets, MPI_INT, comm);
}

static void large_counts(void)
{
#if MPI_VERSION >= 4
    const MPI_Count counts[SIZE] = {1, 2, 3, 4};
    const MPI_Count own[SIZE] = {rank + 1, rank + 1, rank + 1, rank + 1};
    const MPI_Aint at[SIZE] = {0, 100, 200, 300};

    MPI_Alltoallv_c(out, counts, at, MPI_INT, in, own, at, MPI_INT, comm);
    MPI_Reduce_c(out, in, 1000, MPI_INT, MPI_SUM, 0, comm);
#else
    puts("not in this MPI");
#endif
}

/* Rank 0 against the others. */
static void between_groups(void)
{
    MPI_Comm side;
    MPI_Comm inter;

    MPI_Comm_split(comm, rank == 0, 0, &side);
    MPI_Intercomm_create(side, 0, comm, rank == 0, 0, &inter);
    MPI_Bcast(out, 1, MPI_INT, rank == 0 ? MPI_ROOT : 0, inter);
    MPI_Gather(out, 10, MPI_INT, in, 10, MPI_INT,
               rank == 0   ? 1
               : rank == 2 ? MPI_ROOT
                           : MPI_PROC_NULL,
               inter);
    MPI_Alltoall(out, 100, MPI_INT, in, 100, MPI_INT, inter);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
}

static void one_sided(void)
{
    const int next = (rank + 1) % SIZE;
    MPI_Win window;
    int *memory;

    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, comm, &memory, &window);
    MPI_Win_lock_all(0, window);
    MPI_Put(out, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    MPI_Put(out, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    MPI_Rput(out, 2, MPI_INT, next, 100, 2, MPI_INT, window, &request), finish();
    MPI_Accumulate(out, 4, MPI_INT, next, 200, 4, MPI_INT, MPI_SUM, window);
    MPI_Raccumulate(out, 8, MPI_INT, next, 300, 8, MPI_INT, MPI_SUM, window, &request), finish();
    MPI_Get(in, 16, MPI_INT, next, 400, 16, MPI_INT, window);
    MPI_Rget(in + 100, 32, MPI_INT, next, 500, 32, MPI_INT, window, &request), finish();
    MPI_Get_accumulate(out, 64, MPI_INT, in + 200, 64, MPI_INT, next, 600, 64, MPI_INT, MPI_SUM,
                       window);
    MPI_Rget_accumulate(out, 0, MPI_INT, in + 300, 99, MPI_INT, next, 700, 99, MPI_INT, MPI_NO_OP,
                        window, &request);
    finish();
    MPI_Fetch_and_op(out, in + 400, MPI_INT, next, 800, MPI_SUM, window);
    MPI_Compare_and_swap(out, out + 1, in + 500, MPI_INT, next, 900, window);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

/* Open MPI makes the first of these out of another public call. */
static void point_to_point(void)
{
    const int next = (rank + 1) % SIZE;
    const int previous = (rank + SIZE - 1) % SIZE;

    MPI_Sendrecv_replace(out, 5, MPI_INT, next, 0, MPI_PROC_NULL, 0, comm, MPI_STATUS_IGNORE);
    MPI_Recv(in, 5, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
    MPI_Send_init(out, 2, MPI_INT, next, 0, comm, &request);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&request);
        MPI_Recv(in, 2, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
        finish();
    }
    MPI_Request_free(&request);
    PMPI_Sendrecv(out, 0, MPI_INT, next, 0, in, 0, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
}

/* Request i sends i integers. */
static void many_requests(void)
{
    MPI_Request requests[MANY];

    for (int i = 0; i < MANY; i++)
        MPI_Send_init(out, i, MPI_INT, (rank + 1) % SIZE, i, comm, &requests[i]);
    MPI_Startall(MANY, requests);
    for (int i = 0; i < MANY; i++)
        MPI_Recv(in, i, MPI_INT, (rank + SIZE - 1) % SIZE, i, comm, MPI_STATUS_IGNORE);
    for (int i = 0; i < MANY; i++) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        MPI_Request_free(&requests[i]);
    }
}

/* The last rank of the world sleeps, and the others wait for it. */
static void waiting(void)
{
    if (rank == 0)
        nanosleep(&(struct timespec){0, 300000000}, NULL);
    MPI_Ibarrier(comm, &request);
    finish();
}

/* The same, once the recorder no longer reads the exact clock. */
static void waiting_late(void)
{
    for (int i = 0; i < 20000; i++)
        rank_in(comm);
    waiting();
}

static void shift(int steps, int distance, int count, long nanoseconds)
{
    for (int step = 0; step < steps; step++) {
        MPI_Sendrecv(out, count, MPI_INT, (rank + distance) % SIZE, 0, in, count, MPI_INT,
                     (rank + SIZE - distance) % SIZE, 0, comm, MPI_STATUS_IGNORE);
        nanosleep(&(struct timespec){0, nanoseconds}, NULL);
    }
    MPI_Barrier(comm);
}

static void phases(void)
{
    shift(5, 2, 4000, 80000000);
    shift(20, 1, 10, 20000000);
}

static void marked(void)
{
    MPI_Pcontrol(0);
    shift(4, 2, 4000, 0);
    MPI_Pcontrol(1);
    shift(20, 1, 10, 0);
    MPI_Pcontrol(0);
    shift(1, 2, 4000, 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } kinds[] = {
        {"uniform", uniform},
        {"varying", varying},
        {"large", large_counts},
        {"between-groups", between_groups},
        {"one-sided", one_sided},
        {"point-to-point", point_to_point},
        {"waiting", waiting},
        {"waiting-late", waiting_late},
        {"phases", phases},
        {"marked", marked},
        {"many-requests", many_requests},
    };

    MPI_Init(&argc, &argv);
    rank = SIZE - 1 - rank_in(MPI_COMM_WORLD);
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(argv[1], kinds[i].name) == 0)
            kinds[i].run();
    MPI_Comm_free(&comm);
    MPI_Finalize();
    return 0;
}
