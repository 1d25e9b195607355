/* The memory that it takes to write, read and map the recording of a pencil FFT of 256 x 256 ranks.
 *
 *   bench_large_recording alltoall|alltoallv
 */
#include "machine/save.h"
#include "map/cost.h"
#include "traffic/read.h"
#include "traffic/recording.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define SIDE 256
#define RANKS (SIDE * SIDE)
#define CALLS 100
#define ROW_BYTES 1000000
#define COLUMN_BYTES 3000000
#define MOST_MIB 1024

static int add_group(struct ht_traffic *traffic, int first, int stride, int64_t bytes)
{
    int members[SIDE];

    for (int i = 0; i < SIDE; i++)
        members[i] = first + i * stride;
    HT_TRY(ht_traffic_add_group(traffic, SIDE, members));
    return ht_traffic_add_collective(
        traffic, (struct ht_collective){HT_ALLTOALL, 0, bytes, CALLS, false, 0});
}

/* As where the grid does not divide evenly: the first hundred peers get a little more. */
static int add_pairs(struct ht_traffic *traffic, int rank, int first, int stride, int64_t bytes)
{
    for (int i = 0; i < SIDE; i++)
        HT_TRY(ht_traffic_add_pair(traffic, rank, first + i * stride,
                                   (struct ht_volume){bytes + (i < 100 ? bytes / 8 : 0), CALLS}));
    return HIERTOPO_SUCCESS;
}

static int add_traffic(bool is_uneven, struct ht_traffic *traffic)
{
    for (int i = 0; !is_uneven && i < SIDE; i++) {
        HT_TRY(add_group(traffic, i * SIDE, 1, ROW_BYTES));
        HT_TRY(add_group(traffic, i, SIDE, COLUMN_BYTES));
    }
    for (int rank = 0; is_uneven && rank < RANKS; rank++) {
        HT_TRY(add_pairs(traffic, rank, rank - rank % SIDE, 1, ROW_BYTES));
        HT_TRY(add_pairs(traffic, rank, rank % SIDE, SIDE, COLUMN_BYTES));
    }
    for (int rank = 0; rank < RANKS; rank++)
        HT_TRY(
            ht_traffic_add_time(traffic, (struct ht_rank_time){rank, 1000000000, 3000000000, 0}));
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
    int mapping[RANKS];
};

static int write_recording(bool is_uneven, struct run *run)
{
    const hiertopo_layout layout = {.size = sizeof layout, .ranks = RANKS};
    const char *const options[] = {"node=pack:2 core:32 pu:1", NULL};

    run->traffic.rank_count = RANKS;
    HT_TRY(add_traffic(is_uneven, &run->traffic));
    HT_TRY(hiertopo_machine_lay_out(&layout, options, &run->written));
    HT_TRY(ht_machine_export_nodes(run->written));
    HT_TRY(ht_memory_file_open(&run->file));
    ht_recording_write_start(RANKS, run->file.file);
    HT_TRY(ht_machine_print(run->written, &run->traffic.machine));
    ht_recording_write_part(&run->traffic, run->file.file);
    ht_recording_write_end(run->file.file);
    return ht_memory_file_close(&run->file, HIERTOPO_SUCCESS);
}

/* Frees nothing, so that the peak is that of all steps together. */
static int measure(bool is_uneven, struct run *run)
{
    const hiertopo_map_options options = {.size = sizeof options,
                                          .objective = HIERTOPO_OBJECTIVE_TIME};
    hiertopo_map_report report = {.size = sizeof report};
    struct ht_level_sums before, after;

    HT_TRY(write_recording(is_uneven, run));
    HT_TRY(ht_reader_open_text(&run->text, "fft", run->file.text, run->file.size));
    HT_TRY(ht_traffic_parse(&run->text, HT_INPUT_AUTO, false, &run->parsed));
    HT_TRY(ht_graph_of_traffic(&run->parsed, &run->graph));
    HT_TRY(ht_machine_restore(&run->graph->traffic->machine, &run->written->options, false,
                              &run->read));
    HT_TRY(hiertopo_machine_slots(run->read, &run->slots));
    HT_TRY(hiertopo_map(run->graph, run->slots, &options, run->mapping, &report));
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

    if (measure(count > 1 && strcmp(words[1], "alltoallv") == 0, &run) != HIERTOPO_SUCCESS) {
        fprintf(stderr, "%s\n", hiertopo_last_error());
        return EXIT_FAILURE;
    }
    getrusage(RUSAGE_SELF, &usage);
    printf("peak memory %ld MiB of %d\n", usage.ru_maxrss / 1024, MOST_MIB);
    return usage.ru_maxrss / 1024 < MOST_MIB ? EXIT_SUCCESS : EXIT_FAILURE;
}
