/* Long collectives whose results follow from their definitions, on 4 ranks. The arguments name the
 * scenes to play. A wrong result ends the job. */
#include "program.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define RANKS 4
#define BLOCK 5000
#define LENGTH (RANKS * BLOCK)

static int rank;
static int in[LENGTH];
static int out[LENGTH];

static void fill(void)
{
    for (int i = 0; i < LENGTH; i++) {
        in[i] = i + rank;
        out[i] = -1;
    }
}

/* out[i] must be start + step * i, where each block starts `jump` further. */
static void expect(int count, int start, int step, int jump)
{
    for (int i = 0; i < count; i++)
        CHECK(out[i] == start + step * (i % BLOCK) + jump * (i / BLOCK));
    fill();
}

static void sum(MPI_Comm comm)
{
    CHECK(MPI_Allreduce(in, out, LENGTH, MPI_INT, MPI_SUM, comm) == MPI_SUCCESS);
    expect(LENGTH, 6, RANKS, LENGTH);
}

/* Odd ranks make the large-count call, where there is one. */
#if MPI_VERSION >= 4
#define EITHER(name, ...) (rank % 2 ? name##_c(__VA_ARGS__) : name(__VA_ARGS__))
#else
#define EITHER(name, ...) name(__VA_ARGS__)
#endif

static void with_counts(void)
{
    const int counts[] = {BLOCK, BLOCK, BLOCK, BLOCK};
    const int starts[] = {3 * BLOCK, 2 * BLOCK, BLOCK, 0};

#if MPI_VERSION >= 4
    if (rank % 2) {
        const MPI_Count large[] = {BLOCK, BLOCK, BLOCK, BLOCK};
        const MPI_Aint far[] = {starts[0], starts[1], starts[2], starts[3]};

        MPI_Reduce_scatter_c(in, out, large, MPI_INT, MPI_SUM, WORLD);
        expect(BLOCK, 6 + rank * LENGTH, RANKS, 0);
        MPI_Allgatherv_c(in, BLOCK, MPI_INT, out, large, far, MPI_INT, WORLD);
        expect(LENGTH, 3, 1, -1);
        return;
    }
#endif
    MPI_Reduce_scatter(in, out, counts, MPI_INT, MPI_SUM, WORLD);
    expect(BLOCK, 6 + rank * LENGTH, RANKS, 0);
    MPI_Allgatherv(in, BLOCK, MPI_INT, out, counts, starts, MPI_INT, WORLD);
    expect(LENGTH, 3, 1, -1);
}

static void each(void)
{
    EITHER(MPI_Bcast, rank == 1 ? in : out, LENGTH, MPI_INT, 1, WORLD);
    expect(rank == 1 ? 0 : LENGTH, 1, 1, BLOCK);
    EITHER(MPI_Reduce, in, rank == 2 ? out : NULL, LENGTH, MPI_INT, MPI_SUM, 2, WORLD);
    expect(rank == 2 ? LENGTH : 0, 6, RANKS, LENGTH);
    memcpy(out, in, sizeof in);
    EITHER(MPI_Allreduce, MPI_IN_PLACE, out, LENGTH, MPI_INT, MPI_SUM, WORLD);
    expect(LENGTH, 6, RANKS, LENGTH);
    EITHER(MPI_Scan, in, out, LENGTH, MPI_INT, MPI_MAX, WORLD);
    expect(LENGTH, rank, 1, BLOCK);
    EITHER(MPI_Exscan, in, out, LENGTH, MPI_INT, MPI_MAX, WORLD);
    expect(rank > 0 ? LENGTH : 0, rank - 1, 1, BLOCK);
    EITHER(MPI_Reduce_scatter_block, in, out, BLOCK, MPI_INT, MPI_SUM, WORLD);
    expect(BLOCK, 6 + rank * LENGTH, RANKS, 0);
    EITHER(MPI_Gather, in, BLOCK, MPI_INT, rank == 3 ? out : NULL, BLOCK, MPI_INT, 3, WORLD);
    expect(rank == 3 ? LENGTH : 0, 0, 1, 1);
    EITHER(MPI_Scatter, rank == 1 ? in : NULL, BLOCK, MPI_INT, out, BLOCK, MPI_INT, 1, WORLD);
    expect(BLOCK, 1 + rank * BLOCK, 1, 0);
    EITHER(MPI_Allgather, in, BLOCK, MPI_INT, out, BLOCK, MPI_INT, WORLD);
    expect(LENGTH, 0, 1, 1);
    EITHER(MPI_Alltoall, in, BLOCK, MPI_INT, out, BLOCK, MPI_INT, WORLD);
    expect(LENGTH, rank * BLOCK, 1, 1);
    with_counts();
}

static void once(void)
{
    sum(WORLD);
}

static void short_ones(void)
{
    for (int i = 0; i < 100; i++)
        MPI_Allreduce(in, out, 1, MPI_INT, MPI_SUM, WORLD);
    expect(1, 6, 0, 0);
}

/* Ten at once, of which the last two find no room; and the last again once the rest are freed. */
static void many_communicators(void)
{
    MPI_Comm copies[10];

    for (int i = 0; i < 10; i++) {
        MPI_Comm_dup(WORLD, &copies[i]);
        sum(copies[i]);
    }
    for (int i = 0; i < 9; i++)
        MPI_Comm_free(&copies[i]);
    sum(copies[9]);
    MPI_Comm_free(&copies[9]);
}

static int sum_at_the_end(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key, (void)value, (void)state;
    sum(comm);
    return MPI_SUCCESS;
}

static void while_freeing(void)
{
    MPI_Comm copy;
    int key;

    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, sum_at_the_end, &key, NULL);
    MPI_Comm_set_attr(copy, key, NULL);
    MPI_Comm_free(&copy);
    MPI_Comm_free_keyval(&key);
}

static void add_spaced(void *from, void *to, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)to)[i * (1 + rank % 2)] += ((int *)from)[i * (1 + rank % 2)];
}

/* Odd ranks use every other integer. */
static void unlike_extents(void)
{
    const int stride = 1 + rank % 2;
    MPI_Datatype spaced;
    MPI_Op op;

    MPI_Type_create_resized(MPI_INT, 0, stride * (MPI_Aint)sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    MPI_Op_create(add_spaced, 1, &op);
    MPI_Allreduce(in, out, LENGTH / 2, spaced, op, WORLD);
    for (int i = 0; i < LENGTH / 2; i++)
        CHECK(out[i * stride] == 6 + 6 * i);
    fill();
    MPI_Op_free(&op);
    MPI_Type_free(&spaced);
}

/* With none to spare, and then with too few. The handler stays the fatal one. */
static void no_communicators(void)
{
    static MPI_Comm hoard[4096];
    MPI_Comm copies[4];
    int count = 0;

    for (int i = 0; i < 4; i++)
        MPI_Comm_dup(WORLD, &copies[i]);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    while (count < 4096 && MPI_Comm_dup(MPI_COMM_SELF, &hoard[count]) == MPI_SUCCESS)
        count++;
    if (count == 4096)
        puts("not in this MPI");
    for (int i = 0; i < 4; i++) {
        sum(copies[i]);
        MPI_Comm_free(&copies[i]);
    }
    while (count > 0)
        MPI_Comm_free(&hoard[--count]);
}

static void between_halves(void)
{
    MPI_Comm half, inter;

    MPI_Comm_split(WORLD, rank / 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank < 2 ? 2 : 0, 0, &inter);
    MPI_Allreduce(in, out, LENGTH, MPI_INT, MPI_MAX, inter);
    expect(LENGTH, rank < 2 ? 3 : 1, 1, BLOCK);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

static MPI_Comm failing;
static int handled, handled_class;

static void handle(MPI_Comm *comm, int *code, ...)
{
    CHECK(*comm == failing);
    MPI_Error_class(*code, &handled_class);
    handled++;
}

/* MPICH 5's calls return MPI_SUCCESS once the program's handler has returned. */
static bool hides_errors(void)
{
    int class;

    MPI_Error_class(MPI_Send(in, -1, MPI_INT, 0, 0, failing), &class);
    return class == MPI_SUCCESS;
}

static void expect_error(int code, int expected)
{
    int class;

    MPI_Error_class(code, &class);
    CHECK(handled_class == expected && handled == 1);
    CHECK(class == expected || (hides_errors() && class == MPI_SUCCESS));
    handled = 0;
}

/* The handler is set after the hierarchy is built. The world's stays fatal. */
static void errors(void)
{
    MPI_Errhandler handler;
    MPI_Datatype uncommitted;

    MPI_Comm_dup(WORLD, &failing);
    sum(failing);
    MPI_Comm_create_errhandler(handle, &handler);
    MPI_Comm_set_errhandler(failing, handler);
    MPI_Type_contiguous(2, MPI_INT, &uncommitted);

    expect_error(MPI_Bcast(in, LENGTH, MPI_INT, RANKS, failing), MPI_ERR_ROOT);
    expect_error(MPI_Bcast(in, -1, MPI_INT, 0, failing), MPI_ERR_COUNT);
    expect_error(MPI_Allreduce(in, out, LENGTH, MPI_FLOAT, MPI_BXOR, failing), MPI_ERR_OP);
#ifndef OPEN_MPI /* which raises this one on the world */
    expect_error(MPI_Allreduce(in, in, LENGTH, MPI_INT, MPI_SUM, failing), MPI_ERR_BUFFER);
#endif
    expect_error(MPI_Bcast(in, BLOCK, uncommitted, 0, failing), MPI_ERR_TYPE);
    sum(failing);
    MPI_Type_free(&uncommitted);
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&failing);
}

static void load_runtime(void)
{
    const char *library = getenv("RUNTIME");

    CHECK(launched_as() != 2 || dlopen(library, RTLD_NOW) != NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        {"each", each},
        {"once", once},
        {"short", short_ones},
        {"many", many_communicators},
        {"freeing", while_freeing},
        {"extents", unlike_extents},
        {"none", no_communicators},
        {"inter", between_halves},
        {"errors", errors},
        {"load", load_runtime},
    };

    if (strcmp(argv[1], "preload") == 0)
        load_runtime();
    MPI_Init(&argc, &argv);
    rank = rank_in(WORLD);
    fill();
    for (int i = 1; i < argc; i++)
        for (size_t k = 0; k < sizeof scenes / sizeof *scenes; k++)
            if (strcmp(argv[i], scenes[k].name) == 0)
                scenes[k].play();
    MPI_Finalize();
    return 0;
}
