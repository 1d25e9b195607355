/* Times each pattern's exchange under SimGrid, before and after reordering; `run` starts it.
 *
 *   apps exchange [WORD]    the exchanges, with the halo also in the best hand-made blocks
 *   apps cost [WORD]        the reordering itself
 *
 * With a word, only the patterns whose names hold it run.
 */
#include "patterns.h"

#include <hiertopo/hiertopo.h>

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <xbt/config.h>

static const struct application {
    const char *name;
    pattern *links_of;
    bool is_grid;
    int rounds;  /* exchanges in a row, with no barrier between them */
    double tick; /* the simulator merges events this close, in seconds, which saves it much work */
} applications[] = {
    {"halo", halo, true, 2, 1e-6},
    {"halo, one round", halo, true, 1, 1e-6},
    {"small halo", small_halo, true, 1, 1e-8},
    {"mesh", mesh, false, 1, 1e-6},
    {"training", training, false, 1, 1e-6},
    {"transposed training", transposed_training, false, 1, 1e-6},
};

static int rank_in(MPI_Comm comm)
{
    int rank;

    MPI_Comm_rank(comm, &rank);
    return rank;
}

static void check(int status)
{
    if (status == HIERTOPO_SUCCESS)
        return;
    fprintf(stderr, "apps: %s\n", hiertopo_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static double start_clock(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

/* The slowest rank's seconds. */
static double stop_clock(double start)
{
    double mine = MPI_Wtime() - start;
    double slowest;

    MPI_Allreduce(&mine, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return slowest;
}

static void exchange(const struct links *links, char *buffer, MPI_Comm comm)
{
    MPI_Request requests[2 * MAX_LINKS];
    int pending = 0;

    for (int i = 0; i < links->count; i++) {
        int bytes = (int)links->bytes[i];

        MPI_Irecv(buffer, bytes, MPI_BYTE, links->peers[i], 0, comm, &requests[pending++]);
        MPI_Isend(buffer + MAX_BYTES, bytes, MPI_BYTE, links->peers[i], 0, comm,
                  &requests[pending++]);
        if (i + 1 == links->count || links->phases[i + 1] != links->phases[i]) {
            MPI_Waitall(pending, requests, MPI_STATUSES_IGNORE);
            pending = 0;
        }
    }
}

/* Microseconds for one exchange, each process playing its rank in `comm`. */
static double time_exchange(const struct application *application, MPI_Comm comm)
{
    char *buffer = SMPI_SHARED_MALLOC(2 * MAX_BYTES); /* only its size is simulated */
    struct links links = {0};

    application->links_of(rank_in(comm), &links);

    double start = start_clock();
    for (int round = 0; round < application->rounds; round++)
        exchange(&links, buffer, comm);
    double seconds = stop_clock(start);

    SMPI_SHARED_FREE(buffer);
    return 1e6 * seconds / application->rounds;
}

/* Returns the seconds that it takes. */
static double reorder(const struct application *application, MPI_Comm *ordered)
{
    struct links links = {0};
    int new_rank;

    application->links_of(rank_in(MPI_COMM_WORLD), &links);

    const int64_t faces[3] = {links.bytes[0], links.bytes[0], links.bytes[0]};
    double start = start_clock();
    if (application->is_grid)
        check(hiertopo_reorder_cart_compute(MPI_COMM_WORLD, 3, halo_dims, (int[]){1, 1, 1}, faces,
                                            MPI_INFO_NULL, &new_rank, ordered));
    else
        check(hiertopo_reorder_compute(MPI_COMM_WORLD, links.count, links.peers, links.bytes,
                                       MPI_INFO_NULL, &new_rank, ordered));
    return stop_clock(start);
}

/* Without the library: hosts take blocks of these sides in turn, and fill them row by row. */
static double time_blocks(const struct application *application, const int sides[3], int host,
                          int place)
{
    MPI_Comm blocks;
    int cell = 0;

    for (int d = 2, stride = 1; d >= 0; stride *= halo_dims[d--]) {
        cell += (host % (halo_dims[d] / sides[d]) * sides[d] + place % sides[d]) * stride;
        host /= halo_dims[d] / sides[d];
        place /= sides[d];
    }
    MPI_Comm_split(MPI_COMM_WORLD, 0, cell, &blocks);

    double time = time_exchange(application, blocks);
    MPI_Comm_free(&blocks);
    return time;
}

/* The fastest of all block shapes with no side of 1. */
static double time_best_blocks(const struct application *application)
{
    char name[MPI_MAX_PROCESSOR_NAME];
    double best = 0;
    MPI_Comm local;
    int size;

    MPI_Get_processor_name(name, &size);
    int host = (int)strtol(name + 1, NULL, 10); /* n0, n1, ... */
    MPI_Comm_split(MPI_COMM_WORLD, host, 0, &local);
    MPI_Comm_size(local, &size);

    for (int a = 2; a <= size / 4; a *= 2) {
        for (int b = 2; a * b <= size / 2; b *= 2) {
            double time =
                time_blocks(application, (int[]){a, b, size / (a * b)}, host, rank_in(local));
            best = best == 0 || time < best ? time : best;
        }
    }
    MPI_Comm_free(&local);
    return best;
}

static void print_exchanges(const struct application *application, MPI_Comm ordered)
{
    hiertopo_reorder_report report = {.size = sizeof report};

    sg_cfg_set_double("surf/precision", application->tick);
    double before = time_exchange(application, MPI_COMM_WORLD);
    double after = time_exchange(application, ordered);
    double blocks = application->links_of == halo ? time_best_blocks(application) : 0;

    check(hiertopo_reorder_query(ordered, &report));
    if (rank_in(MPI_COMM_WORLD) != 0)
        return;
    printf("  %-20s J x %.2f  %8.1f us -> %8.1f us  speed-up %5.2f", application->name,
           (double)report.cost_after / (double)report.cost_before, before, after, before / after);
    printf(blocks > 0 ? "  blocks %.1f us\n" : "\n", blocks);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);

    setvbuf(stdout, NULL, _IOLBF, 0);

    bool cost = argc > 1 && strcmp(argv[1], "cost") == 0;
    for (size_t i = 0; i < sizeof applications / sizeof *applications; i++) {
        MPI_Comm ordered;

        if (argc > 2 && !strstr(applications[i].name, argv[2]))
            continue;

        double seconds = reorder(&applications[i], &ordered);

        if (!cost)
            print_exchanges(&applications[i], ordered);
        else if (rank_in(MPI_COMM_WORLD) == 0)
            printf("  %-20s reordered in %.1f ms\n", applications[i].name, 1e3 * seconds);
        MPI_Comm_free(&ordered);
    }
    MPI_Finalize();
    return 0;
}
