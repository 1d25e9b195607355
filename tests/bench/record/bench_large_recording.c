/* The memory and CPU time that it takes to write, read and map a large recording.
 *
 *   bench_large_recording alltoall|alltoallv [SIDE]   a pencil FFT of SIDE^2 ranks; 256 by default
 *   bench_large_recording halo SIDE                   a periodic halo of SIDE^3, with allreduces
 */
#include "base/alloc.h"
#include "machine/save.h"
#include "map/cost.h"
#include "traffic/read.h"
#include "traffic/recording.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#define USUAL_SIDE 256
#define LONGEST_SIDE 1024
#define CALLS 100
#define ROW_BYTES 1000000
#define COLUMN_BYTES 3000000
#define MOST_MIB 1024 /* for the usual side */

static int side = USUAL_SIDE, ranks;

static int add_group(struct ht_traffic *traffic, int first, int stride, int64_t bytes)
{
    int members[LONGEST_SIDE];

    for (int i = 0; i < side; i++)
        members[i] = first + i * stride;
    HT_TRY(ht_traffic_add_group(traffic, side, members));
    return ht_traffic_add_collective(
        traffic, (struct ht_collective){HT_ALLTOALL, 0, bytes, CALLS, false, 0});
}

/* As where the grid does not divide evenly: the first hundred peers get a little more. */
static int add_pairs(struct ht_traffic *traffic, int rank, int first, int stride, int64_t bytes)
{
    for (int i = 0; i < side; i++)
        HT_TRY(ht_traffic_add_pair(traffic, rank, first + i * stride,
                                   (struct ht_volume){bytes + (i < 100 ? bytes / 8 : 0), CALLS}));
    return HIERTOPO_SUCCESS;
}

static int add_halo(struct ht_traffic *traffic, int members[])
{
    for (int rank = 0; rank < ranks; rank++) {
        members[rank] = rank;
        for (int stride = 1; stride < ranks; stride *= side) {
            const int at = rank / stride % side;

            for (int to = at + side - 1; to <= at + side + 1; to += 2)
                HT_TRY(ht_traffic_add_pair(traffic, rank, rank + (to % side - at) * stride,
                                           (struct ht_volume){ROW_BYTES, CALLS}));
        }
    }
    HT_TRY(ht_traffic_add_group(traffic, ranks, members));
    return ht_traffic_add_collective(
        traffic, (struct ht_collective){.kind = HT_ALLREDUCE, .bytes = 8 * CALLS, .calls = CALLS});
}

static int add_pencils(bool is_uneven, struct ht_traffic *traffic)
{
    for (int i = 0; !is_uneven && i < side; i++) {
        HT_TRY(add_group(traffic, i * side, 1, ROW_BYTES));
        HT_TRY(add_group(traffic, i, side, COLUMN_BYTES));
    }
    for (int rank = 0; is_uneven && rank < ranks; rank++) {
        HT_TRY(add_pairs(traffic, rank, rank - rank % side, 1, ROW_BYTES));
        HT_TRY(add_pairs(traffic, rank, rank % side, side, COLUMN_BYTES));
    }
    return HIERTOPO_SUCCESS;
}

struct run {
    struct ht_memory_file file;
    struct ht_traffic traffic;
    struct ht_reader text;
    struct ht_traffic parsed;
    hiertopo_graph *graph;
    hiertopo_machine *written, *read;
    hiertopo_slots *slots;
    int *mapping;
};

static int write_recording(const char *kind, struct run *run)
{
    const hiertopo_layout layout = {.size = sizeof layout, .ranks = ranks};
    const char *const options[] = {"node=pack:2 core:32 pu:1", NULL};

    run->traffic.rank_count = ranks;
    HT_TRY(HT_ALLOC(run->mapping, ranks));
    HT_TRY(strcmp(kind, "halo") == 0 ? add_halo(&run->traffic, run->mapping)
                                     : add_pencils(strcmp(kind, "alltoallv") == 0, &run->traffic));
    for (int rank = 0; rank < ranks; rank++)
        HT_TRY(ht_traffic_add_time(&run->traffic,
                                   (struct ht_rank_time){rank, 1000000000, 3000000000, 0}));
    HT_TRY(hiertopo_machine_lay_out(&layout, options, &run->written));
    HT_TRY(ht_machine_export_nodes(run->written));
    HT_TRY(ht_memory_file_open(&run->file));
    ht_recording_write_start(ranks, run->file.file);
    HT_TRY(ht_machine_print(run->written, NULL, &run->traffic.machine));
    ht_recording_write_part(&run->traffic, run->file.file);
    ht_recording_write_end(run->file.file);
    return ht_memory_file_close(&run->file, HIERTOPO_SUCCESS);
}

/* Frees nothing, so that the peak is that of all steps together. */
static int measure(const char *kind, struct run *run)
{
    const hiertopo_map_options options = {.size = sizeof options,
                                          .objective = HIERTOPO_OBJECTIVE_TIME};
    hiertopo_map_report report = {.size = sizeof report};
    struct ht_level_sums before, after;

    HT_TRY(write_recording(kind, run));

    const clock_t start = clock();
    HT_TRY(ht_reader_open_text(&run->text, "fft", run->file.text, run->file.size));
    HT_TRY(ht_traffic_parse(&run->text, HT_INPUT_AUTO, false, &run->parsed));
    HT_TRY(ht_graph_of_traffic(&run->parsed, &run->graph));
    HT_TRY(ht_machine_restore(&run->graph->traffic->machine, &run->written->options, false,
                              &run->read));
    HT_TRY(hiertopo_machine_slots(run->read, &run->slots));

    const clock_t read = clock();
    HT_TRY(hiertopo_map(run->graph, run->slots, &options, run->mapping, &report));
    printf("%d ranks: %.1f s to read, %.1f s to map; the busiest link takes %.4f of its time\n",
           ranks, (double)(read - start) / CLOCKS_PER_SEC,
           (double)(clock() - read) / CLOCKS_PER_SEC, report.after.seconds / report.before.seconds);
    HT_TRY(ht_level_sums_count(run->graph, run->slots, NULL, &before));
    HT_TRY(ht_level_sums_count(run->graph, run->slots, run->mapping, &after));
    printf("file %.1f MB; between hosts %.1f TB before, %.1f TB after\n",
           (double)run->file.size / 1e6,
           (double)ht_level_sums_between_hosts(&before, run->slots) / 1e12,
           (double)ht_level_sums_between_hosts(&after, run->slots) / 1e12);
    return HIERTOPO_SUCCESS;
}

int main(int count, char *words[])
{
    static struct run run;
    struct rusage usage;

    side = count > 2 ? (int)strtol(words[2], NULL, 10) : side;
    if (count < 2 || side < 3 || side > LONGEST_SIDE) {
        fputs("usage: bench_large_recording alltoall|alltoallv|halo [SIDE]\n", stderr);
        return 2;
    }
    ranks = side * side * (strcmp(words[1], "halo") == 0 ? side : 1);
    if (measure(words[1], &run) != HIERTOPO_SUCCESS) {
        fprintf(stderr, "%s\n", hiertopo_last_error());
        return EXIT_FAILURE;
    }
    getrusage(RUSAGE_SELF, &usage);
    printf("peak memory %ld MiB\n", usage.ru_maxrss / 1024);
    return side != USUAL_SIDE || usage.ru_maxrss / 1024 < MOST_MIB ? EXIT_SUCCESS : EXIT_FAILURE;
}
