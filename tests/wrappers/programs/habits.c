/* What correct programs do that an interceptor could break. The argument names a scene; a wrong
 * result ends the job. Prints the rank, the launcher's rank and 42. */
#include "program.h"

#include <fenv.h>
#include <glob.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define LONG 1000
#define VERY_LONG 60000

static int rank, size;
static int in[VERY_LONG], out[VERY_LONG];

static void fill(int value)
{
    for (int i = 0; i < VERY_LONG; i++) {
        in[i] = value;
        out[i] = -1;
    }
}

static void pass_round(int count)
{
    MPI_Sendrecv(in, count, MPI_INT, (rank + 1) % size, 0, out, count, MPI_INT,
                 (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
}

/* On 8 ranks. Each half gets the sum of the other's bits. */
static void reduce_between_halves(void)
{
    const int counts[] = {LONG, LONG, LONG, LONG};
    const int sum = rank < 4 ? 0xf0 : 0x0f;
    MPI_Comm half, inter;

    MPI_Comm_split(WORLD, rank / 4, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank < 4 ? 4 : 0, 0, &inter);
    for (int call = 0; call < 4; call++) {
        fill(1 << rank);
        if (call == 0)
            MPI_Allreduce(in, out, LONG, MPI_INT, MPI_SUM, inter);
        if (call == 1)
            MPI_Reduce_scatter_block(in, out, LONG, MPI_INT, MPI_SUM, inter);
        if (call == 2)
            MPI_Reduce_scatter(in, out, counts, MPI_INT, MPI_SUM, inter);
        if (call == 3)
            MPI_Reduce(in, out, LONG, MPI_INT, MPI_SUM,
                       rank == 0  ? MPI_ROOT
                       : rank < 4 ? MPI_PROC_NULL
                                  : 0,
                       inter);
        CHECK((call == 3 && rank != 0) || (out[0] == sum && out[LONG - 1] == sum));
    }
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

static void gather_among_four(void)
{
    MPI_Comm part;

    fill(100 + rank);
    MPI_Comm_split(WORLD, rank / 4, 0, &part);
    MPI_Gather(in, 1, MPI_INT, out, 1, MPI_INT, 0, part);
    for (int i = 0; rank == 0 && i < 4; i++)
        CHECK(out[i] == 100 + i);
    MPI_Comm_free(&part);
}

/* Odd ranks take the integers three thousand at a time. */
static void broadcast_among_four(void)
{
    MPI_Datatype row;
    MPI_Comm part;

    fill(7);
    MPI_Type_contiguous(3 * LONG, MPI_INT, &row);
    MPI_Type_commit(&row);
    MPI_Comm_split(WORLD, rank / 4, 0, &part);
    MPI_Bcast(rank % 4 ? out : in, rank % 2 ? VERY_LONG / (3 * LONG) : VERY_LONG,
              rank % 2 ? row : MPI_INT, 0, part);
    for (int i = 0; rank % 4 && i < VERY_LONG; i++)
        CHECK(out[i] == 7);
    MPI_Comm_free(&part);
    MPI_Type_free(&row);
}

/* In the launcher's order, rank 2 is the first on its host. */
static void put_into_small_windows(void)
{
    MPI_Win window;
    int *memory;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (MPI_Win_allocate(sizeof *memory, sizeof *memory, MPI_INFO_NULL, WORLD, &memory, &window))
        return; /* Open MPI may have no windows over TCP */
    *memory = 0;
    fill(7);
    MPI_Win_fence(0, window);
    if (rank == 1)
        MPI_Put(in, 1, MPI_INT, 2, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK(rank != 2 || *memory == 7);
    MPI_Win_free(&window);
}

static void sum_and_wait(void)
{
    fill(1);
    MPI_Allreduce(in, out, VERY_LONG, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce(out, in, LONG, MPI_INT, MPI_SUM, 0, WORLD);
    CHECK(rank != 0 || in[0] == size * size);
    MPI_Barrier(WORLD);
}

struct handles {
    MPI_Comm comm;
    MPI_Datatype type;
};

static void *send_to_rank_1(void *given)
{
    const struct handles handles = *(struct handles *)given;

    MPI_Ssend(in, 1, handles.type, 1, 0, handles.comm);
    return NULL;
}

/* Rank 0 frees the handles once its message has been seen, and before it is received. */
static void free_while_sending(void)
{
    struct handles handles;
    pthread_t thread;

    MPI_Comm_dup(WORLD, &handles.comm);
    MPI_Type_contiguous(5, MPI_INT, &handles.type);
    MPI_Type_commit(&handles.type);
    if (rank == 0)
        CHECK(pthread_create(&thread, NULL, send_to_rank_1, &handles) == 0);
    if (rank == 1)
        MPI_Probe(0, 0, handles.comm, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    MPI_Type_free(&handles.type);
    if (rank != 1)
        MPI_Comm_free(&handles.comm);
    MPI_Barrier(WORLD);
    if (rank == 0)
        pthread_join(thread, NULL);
    if (rank == 1) {
        MPI_Recv(out, 5, MPI_INT, 0, 0, handles.comm, MPI_STATUS_IGNORE);
        MPI_Comm_free(&handles.comm);
    }
}

/* Only the root makes each wrong call, and then all make it right. */
static void alias_at_the_root(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    fill(1);
    if (rank == 0) {
        CHECK(MPI_Reduce(in, in, LONG, MPI_INT, MPI_SUM, 0, WORLD) != MPI_SUCCESS);
#ifdef MPICH_VERSION
        CHECK(MPI_Gather(in, LONG, MPI_INT, in, LONG, MPI_INT, 0, WORLD) != MPI_SUCCESS);
        CHECK(MPI_Scatter(in, LONG, MPI_INT, in, LONG, MPI_INT, 0, WORLD) != MPI_SUCCESS);
        CHECK(MPI_Bcast(NULL, LONG, MPI_INT, 0, WORLD) != MPI_SUCCESS);
#endif
    }
#ifdef OPEN_MPI /* which allows this one */
    CHECK(MPI_Gather(rank ? in : out, LONG, MPI_INT, out, LONG, MPI_INT, 0, WORLD) == MPI_SUCCESS);
#endif
    sum_and_wait();
}

static jmp_buf way_out;

static void leave(MPI_Comm *comm, int *code, ...)
{
    (void)code;
    CHECK(*comm == WORLD);
    longjmp(way_out, 1);
}

static void leave_a_handler(void)
{
    static MPI_Errhandler handler;

    MPI_Comm_create_errhandler(leave, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(way_out))
        CHECK(MPI_Send(in, 1, MPI_INT, size, 0, WORLD) && 0);
    MPI_Errhandler_free(&handler);
    pass_round(LONG);
}

static void change_code(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    *code = MPI_ERR_NAME;
}

/* Whether MPI returns a changed code is its own choice, so the world must do as another does. */
static void change_a_code(void)
{
    MPI_Comm comms[] = {WORLD, MPI_COMM_SELF};
    MPI_Errhandler handler;
    int classes[2];

    MPI_Comm_create_errhandler(change_code, &handler);
    for (int i = 0; i < 2; i++) {
        MPI_Comm_set_errhandler(comms[i], handler);
        MPI_Error_class(MPI_Send(in, 1, MPI_INT, size, 0, comms[i]), &classes[i]);
    }
    CHECK(classes[0] == classes[1]);
    MPI_Errhandler_free(&handler);
}

static size_t count_threads(void)
{
    glob_t threads;

    CHECK(glob("/proc/self/task/*", 0, NULL, &threads) == 0);

    const size_t count = threads.gl_pathc;
    globfree(&threads);
    return count;
}

static void hurry_without_a_new_thread(void)
{
    const size_t threads = count_threads();

    for (int i = 0; i < 100000; i++)
        MPI_Barrier(MPI_COMM_SELF);
    CHECK(count_threads() == threads);
}

/* Other names only start and end MPI. MPICH 4.0 itself may need more than a small stack to wait. */
static const struct scene {
    const char *name;
    void (*play)(void);
} scenes[] = {
    {"window", put_into_small_windows},
    {"halves", reduce_between_halves},
    {"gather", gather_among_four},
    {"broadcast", broadcast_among_four},
    {"sum", sum_and_wait},
    {"traps", sum_and_wait},

    {"free", free_while_sending},
    {"alias", alias_at_the_root},
    {"leave", leave_a_handler},
    {"change", change_a_code},
    {"hurry", hurry_without_a_new_thread},
};

static void *play(void *name)
{
    const int traps = strcmp(name, "traps") == 0 ? FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW : 0;
    int level;

    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_UNDERFLOW);
    const int has_traps = feenableexcept(traps) != -1;
    MPI_Init_thread(NULL, NULL, strcmp(name, "free") ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE,
                    &level);
    MPI_Comm_size(WORLD, &size);
    rank = rank_in(WORLD);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(name, scenes[i].name) == 0)
            scenes[i].play();
    MPI_Finalize();
    CHECK(!has_traps || fegetexcept() == traps);
    CHECK(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT) == FE_UNDERFLOW);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_attr_t attributes;
    pthread_t thread;

    CHECK(argc > 1);
    if (strcmp(argv[1], "locale") == 0)
        CHECK(setlocale(LC_NUMERIC, "") && *localeconv()->decimal_point == ',');
    pthread_attr_init(&attributes);
    if (strcmp(argv[1], "stack") == 0)
        pthread_attr_setstacksize(&attributes, 128 << 10);
    CHECK(pthread_create(&thread, &attributes, play, argv[1]) == 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    printf("%d %d 42\n", rank, launched_as());
    return 0;
}
