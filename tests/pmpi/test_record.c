/* Sends all the traffic, ends MPI, and compares the recording with the ledger. */
#include "capture.h"
#include "traffic.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#define BUFFER_SIZE (1 << 20)

static const char *path;
static int64_t ledger[SIZE];
static int64_t ledgers[SIZE][SIZE];

void expect_sent(int world_rank, int64_t bytes)
{
    ledger[world_rank] += bytes;
}

static void the_recording_is_the_ledger(void **state)
{
    char expected[1000];
    FILE *text = fmemopen(expected, sizeof expected, "w");
    char *recording = read_file(path);
    (void)state;

    fprintf(text, "%s%d %d %d\n",
            "%%MatrixMarket matrix coordinate integer general\n% hiertopo recording, version 1\n",
            SIZE, SIZE, SIZE * SIZE);
    for (int sender = 0; sender < SIZE; sender++)
        for (int receiver = 0; receiver < SIZE; receiver++)
            fprintf(text, "%d %d %" PRId64 "\n", sender + 1, receiver + 1,
                    ledgers[sender][receiver]);
    fclose(text);
    assert_string_equal(recording, expected);
    free(recording);
}

/* The name is relative, and the program then leaves its folder. */
static void start_recording(void)
{
    char folder[PATH_MAX];
    int level;

    path = scratch_file("recording", "old");
    snprintf(folder, sizeof folder, "%s", path);
    setenv("HIERTOPO_RECORD", "recording", 1);
    if (chdir(dirname(folder)) != 0)
        abort();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    if (chdir("..") != 0 || (rank_in(MPI_COMM_WORLD) != 0 && !freopen("/dev/null", "w", stdout)))
        abort();
}

int main(void)
{
    static char buffer[BUFFER_SIZE];
    const struct CMUnitTest traffic[] = {
        cmocka_unit_test(send_in_every_mode),      cmocka_unit_test(start_persistent_requests),
        cmocka_unit_test(send_between_groups),     cmocka_unit_test(send_from_threads),
        cmocka_unit_test(exchange_with_neighbors),
    };
    const struct CMUnitTest verdict[] = {cmocka_unit_test(the_recording_is_the_ledger)};

    start_recording();
    MPI_Buffer_attach(buffer, sizeof buffer);

    int rank = rank_in(MPI_COMM_WORLD);
    int failures = cmocka_run_group_tests(traffic, NULL, NULL);
    MPI_Gather(ledger, SIZE, MPI_INT64_T, ledgers, SIZE, MPI_INT64_T, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return failures || (rank == 0 && cmocka_run_group_tests(verdict, NULL, NULL));
}
