/* Recordings of version 2: written, read, and turned into pairs. */
#include "map/cost.h"
#include "support/support.h"
#include "traffic/read.h"
#include "traffic/recording.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define START "%%MatrixMarket matrix coordinate integer general\n% hiertopo recording, version 2\n"
#define MOST 64

struct matrix {
    struct ht_volume sent[MOST][MOST];
};

static int add_pair(void *matrix, int source, int destination, struct ht_volume volume)
{
    struct ht_volume *cell = &((struct matrix *)matrix)->sent[source][destination];

    cell->bytes += volume.bytes;
    cell->messages += volume.messages;
    return HIERTOPO_SUCCESS;
}

static int parse(const char *text, size_t size, struct ht_traffic *recording)
{
    struct ht_reader reader;

    assert_success(ht_reader_open_text(&reader, "f", text, size));
    int status = ht_traffic_parse(&reader, HT_INPUT_AUTO, false, recording);
    ht_reader_close(&reader);
    return status;
}

static const struct matrix *matrix_of(int ranks, const char *lines, int most_peers)
{
    static struct matrix matrix;
    struct ht_traffic recording;
    char text[1024];

    snprintf(text, sizeof text, "%sranks %d\n%s\nend\n", START, ranks, lines);
    memset(&matrix, 0, sizeof matrix);
    assert_success(parse(text, strlen(text), &recording));
    assert_success(ht_traffic_visit(
        &recording,
        (struct ht_visitors){.most_peers = most_peers, .context = &matrix, .pair = add_pair}));
    ht_traffic_free(&recording);
    return &matrix;
}

static void each_line_gives_its_pairs(void **state)
{
    static const struct {
        const char *lines;
        int64_t messages; /* in all */
        int64_t bytes[4][4];
    } cases[] = {
        {"send 1 0-3:3 5 2\nsend 1 0-1 1 1", 5, {{0}, {6, 0, 0, 5}}},
        {"group 3 0 2\nalltoall 7 2", 12, {{0, 0, 7, 7}, {0}, {7, 0, 0, 7}, {7, 0, 7}}},
        {"group 0-1\nallgather 7 1", 2, {{0, 7}, {7}}},
        {"group 3 0 2\ngather 0 7 1", 2, {{0, 0, 0, 7}, {0}, {0, 0, 0, 7}}},
        {"group 3 0 2\nscatter 2 7 1", 2, {{0}, {0}, {7, 0, 0, 7}}},
        {"group 0-3\nbcast 0 7 1", 3, {{0, 7, 7}, {0}, {0, 0, 0, 7}}},
        {"group 0-3\nbcast 3 7 1\nbcast 1 1 1", 6, {{0}, {0, 0, 8, 1}, {0}, {8, 7}}},
        {"group 0-3\nbcast 0 7 1\nbcast_tree doubling", 3, {{0, 7, 7}, {0, 0, 0, 7}}},
        {"bcast_tree doubling\ngroup 0-2\nbcast 2 7 1", 2, {{0}, {0}, {7, 7}}},
        {"bcast_tree doubling\ngroup 0-3\nreduce 0 7 1", 3, {{0}, {7}, {7}, {0, 7}}},
        {"group 0-3\nreduce 0 7 1", 3, {{0}, {7}, {7}, {0, 0, 7}}},
        {"group 0-3\nscan 7 1", 5, {{0, 7, 7}, {0, 0, 7, 7}, {0, 0, 0, 7}}},
        {"group 0-2\nbarrier 0 2", 12, {{0}}},
        {"group 0-3\nallreduce 8 1", 8, {{0, 8, 8}, {8, 0, 0, 8}, {8, 0, 0, 8}, {0, 8, 8}}},
        {"group 0-2\nallreduce 8 1", 4, {{0, 8}, {8, 0, 8}, {0, 8}}},
        {"group 0-1\nallreduce 8000 2", 4, {{0, 8000}, {8000}}},
        {"group 0-3\nallreduce 8000 1",
         16,
         {{0, 8000, 4000}, {8000, 0, 0, 4000}, {4000, 0, 0, 8000}, {0, 4000, 8000}}},
        {"group 0-3\nreduce_scatter 8 1", 8, {{0, 2, 4}, {2, 0, 0, 4}, {4, 0, 0, 2}, {0, 4, 2}}},
        {"group 2\nallreduce 8 1\nalltoall 8 1\nbcast 0 8 1", 0, {{0}}},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        const struct matrix *matrix = matrix_of(4, cases[i].lines, INT_MAX);
        int64_t messages = 0;

        for (int cell = 0; cell < 16; cell++) {
            struct ht_volume sent = matrix->sent[cell / 4][cell % 4];

            messages += sent.messages;
            if (sent.bytes != cases[i].bytes[cell / 4][cell % 4])
                stop_test("%s: %d sends %d %ld", cases[i].lines, cell / 4, cell % 4,
                          (long)sent.bytes);
        }
        if (messages != cases[i].messages)
            stop_test("%s: %ld messages", cases[i].lines, (long)messages);
    }
}

static void a_sample_carries_all_of_a_ranks_traffic(void **state)
{
    const struct matrix *matrix =
        matrix_of(MOST, "group 1-63:2\nalltoall 10 3\nsend 4 0-62:2 10 3", 5);
    (void)state;

    for (int rank = 0; rank < MOST; rank++) {
        struct ht_volume total = {0};
        int sends = rank % 2 || rank == 4;
        int peers = 0;

        for (int peer = 0; peer < MOST; peer++) {
            total.bytes += matrix->sent[rank][peer].bytes;
            total.messages += matrix->sent[rank][peer].messages;
            peers += matrix->sent[rank][peer].bytes > 0;
            if (peer == rank || (peer - rank) % 2)
                assert_int_equal(matrix->sent[rank][peer].bytes, 0);
        }
        assert_int_equal(total.bytes, sends * 31 * 10);
        assert_int_equal(total.messages, sends * 31 * 3);
        assert_in_range(peers, sends, sends * 10);
    }
}

/* 2,048 ranks on 32 hosts: each sends 10 bytes to every other, and rank 0 another 7. */
static void totals_stay_true_where_the_graph_is_a_sample(void **state)
{
    enum {
        RANKS = 2048,
        EACH = 64
    };
    static const char text[] =
        START "ranks 2048\ngroup 0-2047\nalltoall 10 1\nscatter 0 7 1\nend\n";
    const hiertopo_map_options options = {.size = sizeof options, .effort = HIERTOPO_EFFORT_FAST};
    const int64_t between_hosts = (10 * RANKS + 7) * (int64_t)(RANKS - EACH);
    hiertopo_map_report report = {.size = sizeof report};
    struct ht_traffic recording;
    struct ht_level_sums traffic;
    hiertopo_graph *graph;
    hiertopo_slots *slots;
    int numbers[RANKS];
    uint64_t seed = 1;
    (void)state;

    for (int slot = 0; slot < RANKS; slot++)
        numbers[slot] = slot / EACH;
    assert_success(hiertopo_slots_create(RANKS, 1, (int64_t[]){3}, numbers, &slots));
    assert_success(parse(text, strlen(text), &recording));
    assert_success(ht_graph_of_traffic(&recording, &graph));
    assert_true(graph->is_sample);
    assert_int_equal(graph->total_weight, (10 * RANKS + 7) * (RANKS - 1));

    random_permutation(&seed, RANKS, numbers);
    assert_success(ht_level_sums_count(graph, slots, numbers, &traffic));
    assert_int_equal(traffic.at_level[0], between_hosts);
    assert_int_equal(traffic.at_level[1], (10 * RANKS + 7) * (EACH - 1));

    assert_success(hiertopo_map(graph, slots, &options, numbers, &report));
    assert_int_equal(report.cost_before, 3 * between_hosts);
    assert_int_equal(report.cost_after, 3 * between_hosts);
    assert_int_equal(report.kept, HIERTOPO_KEPT_NO_GAIN);
    for (int rank = 0; rank < RANKS; rank++)
        assert_int_equal(numbers[rank], rank);
    hiertopo_slots_free(slots);
    hiertopo_graph_free(graph);
}

static const char written[] = "%%MatrixMarket matrix coordinate integer general\n"
                              "% hiertopo recording, version 3\n"
                              "ranks 9\n"
                              "program app 00000000000000ff\n"
                              "mpi Open MPI 4.1\n"
                              "process 4 5 2 7000\n"
                              "phase 0\n"
                              "send 4 1-7:3 10 2\n"
                              "send 4 8 10 2\n"
                              "phase 1 marked\n"
                              "time 4 1500 9000 20\n"
                              "call MPI_Bcast 448 28 900\n"
                              "sizes 3 40 8\n"
                              "group 5 0-4:2 8 6-7\n"
                              "bcast 2 64 4 300\n"
                              "ialltoall 5000000000 1 0\n"
                              "end\n";

static void check_written(const struct ht_traffic *traffic)
{
    char text[1024] = "";
    FILE *file = fmemopen(text, sizeof text, "w");

    ht_recording_write_start(traffic->rank_count, file);
    ht_recording_write_part(traffic, file);
    ht_recording_write_end(file);
    fclose(file);
    assert_string_equal(text, written);
}

static void traffic_is_written_and_read_back(void **state)
{
    static const int peers[] = {1, 4, 7, 8};
    struct ht_traffic traffic = {.rank_count = 9,
                                 .identity = {"app", 255, "Open MPI 4.1", false, false}};
    hiertopo_graph *graph;
    struct ht_traffic recording;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(peers); i++)
        assert_success(ht_traffic_add_pair(&traffic, 4, peers[i], (struct ht_volume){10, 2}));
    assert_success(ht_traffic_add_process(&traffic, (struct ht_process_facts){4, 5, 2, 7000}));
    ht_traffic_open_phase(&traffic, 1)->is_marked = true;
    traffic.phases[1].sizes[3] = (struct ht_volume){40, 8};
    assert_success(
        ht_traffic_add_calls(&traffic, &(struct ht_call_total){"MPI_Bcast", 28, 448, 900}));
    assert_success(ht_traffic_add_group(&traffic, 7, (int[]){5, 0, 2, 4, 8, 6, 7}));
    assert_success(ht_traffic_add_collective(
        &traffic, (struct ht_collective){HT_BCAST, 2, 64, 4, false, 300}));
    assert_success(ht_traffic_add_collective(
        &traffic, (struct ht_collective){HT_ALLTOALL, 0, 5000000000, 1, true, 0}));
    assert_success(ht_traffic_add_time(&traffic, (struct ht_rank_time){4, 1500, 9000, 20}));
    check_written(&traffic);
    ht_traffic_free(&traffic);

    assert_success(parse(written, strlen(written), &recording));
    check_written(&recording);
    assert_true(recording.in_bytes);
    assert_success(ht_graph_of_traffic(&recording, &graph));
    assert_false(graph->is_sample);
    hiertopo_graph_free(graph);
}

/* Only the last newline may be missing. */
static void a_file_cut_anywhere_is_refused(void **state)
{
    struct ht_traffic recording;
    (void)state;

    for (size_t size = 0; size < strlen(written) - 1; size++) {
        assert_int_equal(parse(written, size, &recording), HIERTOPO_ERR_FILE);
        if (size >= strlen(START))
            assert_non_null(strstr(hiertopo_last_error(), "cut short"));
    }
}

static void a_bad_line_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"", "f:3: a recording of version 2 starts with 'ranks N'"},
        {"ranks 16000000\n", "f:3: the file claims 16000000 ranks"},
        {"ranks 2\nsend 2 0 1 1\n", "f:4: the sender is '2'"},
        {"ranks 2\nsend 0\n", "f:4: a rank is missing"},
        {"ranks 2\nsend 0 1-0 1 1\n", "a range's end is '0'"},
        {"ranks 2\nsend 0 0-1:0 1 1\n", "a range's stride is '0'"},
        {"ranks 2\nsend 0 1 -1 1\n", "the number of bytes is '-1'"},
        {"ranks 2\nsend 0 1 1 1 1\n", "should end before '1'"},
        {"ranks 2\ngroup\n", "a rank is missing"},
        {"ranks 2\ngroup 0-1 1\n", "rank 1 twice"},
        {"ranks 2\nalltoall 1 1\n", "before any group"},
        {"ranks 2\nbcast_tree chain\n", "bcast_tree is"},
        {"ranks 2\nbcast_tree\n", "bcast_tree is"},
        {"ranks 2\ngroup 1\nbcast 1 8 1\n", "f:5: the root is '1'"},
        {"ranks 2\ngroup 1\nallreduce 8 0\n", "the number of calls is '0'"},
        {"ranks 2\nsent 0 1 1 1\n", "starts with 'sent'"},
        {"ranks 2\nend\n", "goes on after its end"},
    };
    struct ht_traffic recording;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        char text[256];

        snprintf(text, sizeof text, "%s%send\n", START, cases[i][0]);
        check_failure(text, parse(text, strlen(text), &recording), HIERTOPO_ERR_FILE, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_line_gives_its_pairs),
        cmocka_unit_test(a_sample_carries_all_of_a_ranks_traffic),
        cmocka_unit_test(totals_stay_true_where_the_graph_is_a_sample),
        cmocka_unit_test(traffic_is_written_and_read_back),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(a_bad_line_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
