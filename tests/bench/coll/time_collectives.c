/* Prints the simulated microseconds of collectives, as MPI's own and as ours.
 *
 *   time_collectives flat|auto|hier[,...] NAME:BYTES...
 *
 * BYTES is the message; where there is a block for each rank, it is one block. */
#include "base/status.h"
#include "base/words.h"

#include <hiertopo/coll.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define EITHER(ours, mpis, ...) (hier ? ours(__VA_ARGS__, hier) : mpis(__VA_ARGS__, MPI_COMM_WORLD))
#define MOST_RANKS 4096

/* Each is MPI's own without a hierarchy. */
static int bcast(void *in, void *out, int n, hiertopo_hier *hier)
{
    (void)in;
    return EITHER(hiertopo_bcast, MPI_Bcast, out, n, MPI_DOUBLE, 0);
}

static int allreduce(void *in, void *out, int n, hiertopo_hier *hier)
{
    return EITHER(hiertopo_allreduce, MPI_Allreduce, in, out, n, MPI_DOUBLE, MPI_SUM);
}

static int allgather(void *in, void *out, int n, hiertopo_hier *hier)
{
    return EITHER(hiertopo_allgather, MPI_Allgather, in, n, MPI_DOUBLE, out, n, MPI_DOUBLE);
}

static int alltoall(void *in, void *out, int n, hiertopo_hier *hier)
{
    return EITHER(hiertopo_alltoall, MPI_Alltoall, in, n, MPI_DOUBLE, out, n, MPI_DOUBLE);
}

static int barrier(void *in, void *out, int n, hiertopo_hier *hier)
{
    (void)in, (void)out, (void)n;
    return hier ? hiertopo_barrier(hier) : MPI_Barrier(MPI_COMM_WORLD);
}

static int reduce(void *in, void *out, int n, hiertopo_hier *hier)
{
    return EITHER(hiertopo_reduce, MPI_Reduce, in, out, n, MPI_DOUBLE, MPI_SUM, 0);
}

static int reduce_scatter(void *in, void *out, int n, hiertopo_hier *hier)
{
    int counts[MOST_RANKS];

    for (int rank = 0; rank < MOST_RANKS; rank++)
        counts[rank] = n;
    return EITHER(hiertopo_reduce_scatter, MPI_Reduce_scatter, in, out, counts, MPI_DOUBLE,
                  MPI_SUM);
}

static int scan(void *in, void *out, int n, hiertopo_hier *hier)
{
    return EITHER(hiertopo_scan, MPI_Scan, in, out, n, MPI_DOUBLE, MPI_SUM);
}

static int gather(void *in, void *out, int n, hiertopo_hier *hier)
{
    return EITHER(hiertopo_gather, MPI_Gather, in, n, MPI_DOUBLE, out, n, MPI_DOUBLE, 0);
}

static int scatter(void *in, void *out, int n, hiertopo_hier *hier)
{
    return EITHER(hiertopo_scatter, MPI_Scatter, in, n, MPI_DOUBLE, out, n, MPI_DOUBLE, 0);
}

static const struct collective {
    const char *name;
    int (*call)(void *in, void *out, int n, hiertopo_hier *hier);
    bool has_blocks;
} collectives[] = {
    {"bcast", bcast, false},        {"allreduce", allreduce, false},
    {"allgather", allgather, true}, {"alltoall", alltoall, true},
    {"barrier", barrier, false},    {"reduce", reduce, false},
    {"scan", scan, false},          {"reduce_scatter", reduce_scatter, true},
    {"gather", gather, true},       {"scatter", scatter, true},
};

static _Noreturn void give_up(const char *why)
{
    fprintf(stderr, "%s\n", why);
    abort();
}

/* The simulator has one clock, so ranks can meet without messages: at the next full multiple of a
 * time that no collective takes. */
static double meet(void)
{
    const int period = 10;
    double wait = period - fmod(MPI_Wtime(), period);
    struct timespec span = {(time_t)wait, (long)(fmod(wait, 1) * 1e9)};

    nanosleep(&span, NULL);
    return MPI_Wtime();
}

/* Until the last rank is done. The buffers are folded onto a few pages, as their data is unused. */
static double time_call(const struct collective *collective, int bytes, hiertopo_hier *hier)
{
    int size;
    double slowest = 0;

    MPI_Comm_size(MPI_COMM_WORLD, &size);

    size_t room = (size_t)bytes * (size_t)(collective->has_blocks ? size : 1);
    void *in = SMPI_SHARED_MALLOC(room);
    void *out = SMPI_SHARED_MALLOC(room);
    double start = meet();

    if (collective->call(in, out, bytes / (int)sizeof(double), hier) != 0)
        give_up(hiertopo_last_error());

    double took = MPI_Wtime() - start;
    meet();
    MPI_Reduce(&took, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    SMPI_SHARED_FREE(in);
    SMPI_SHARED_FREE(out);
    return slowest;
}

static void run_case(const char *path, const char *name_and_bytes, hiertopo_hier *hier)
{
    char text[64];
    char *cursor = text;
    int64_t bytes;
    int rank;

    snprintf(text, sizeof text, "%s", name_and_bytes);

    const char *name = ht_next_word(&cursor, ":");
    int row = name ? ht_find_name(name, HT_TABLE(collectives)) : -1;
    if (row < 0 || !ht_parse_integer(cursor, sizeof(double), INT_MAX, &bytes))
        give_up("a case is NAME:BYTES, with 8 bytes at least");

    double seconds = time_call(&collectives[row], (int)bytes, hier);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("%s %s %lld %.3f\n", path, name, (long long)bytes, seconds * 1e6);
}

static hiertopo_hier *hierarchy_for(const char *path)
{
    hiertopo_hier *hier = NULL;
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, "hiertopo_coll", path);
    if (strcmp(path, "flat") != 0 && hiertopo_hier_comm(MPI_COMM_WORLD, NULL, info, &hier) != 0)
        give_up(hiertopo_last_error());
    MPI_Info_free(&info);
    return hier;
}

int main(int argc, char **argv)
{
    char paths[64];
    char *cursor = paths;

    MPI_Init(&argc, &argv);
    snprintf(paths, sizeof paths, "%s", argc > 1 ? argv[1] : "");
    for (const char *path; (path = ht_next_word(&cursor, ","));) {
        hiertopo_hier *hier = hierarchy_for(path);

        time_call(&collectives[0], sizeof(double), hier); /* the first call pays for start-up */
        for (int i = 2; i < argc; i++)
            run_case(path, argv[i], hier);
        hiertopo_hier_free(&hier);
    }
    MPI_Finalize();
    return 0;
}
