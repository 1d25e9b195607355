/* Sends all the traffic, and prints each sender, receiver and the bytes between them. */
#include "ledger.h"

#include <inttypes.h>
#include <stdio.h>

#define BUFFER_SIZE (1 << 20)

static int64_t ledger[SIZE];

void expect_sent(int world_rank, int64_t bytes)
{
    ledger[world_rank] += bytes;
}

/* With an argument, MPI is told that there are several threads. */
int main(int argc, char **argv)
{
    static char buffer[BUFFER_SIZE];
    const struct CMUnitTest traffic[] = {
        cmocka_unit_test(send_in_every_mode),      cmocka_unit_test(start_persistent_requests),
        cmocka_unit_test(send_between_groups),     cmocka_unit_test(send_from_threads),
        cmocka_unit_test(exchange_with_neighbors),
    };
    int level;

    MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Buffer_attach(buffer, sizeof buffer);

    int failures = cmocka_run_group_tests(traffic, NULL, NULL);
    for (int receiver = 0; receiver < SIZE; receiver++) {
        printf("ledger %d %d %" PRId64 "\n", rank_in(MPI_COMM_WORLD), receiver, ledger[receiver]);
        fflush(stdout);
    }
    MPI_Finalize();
    return failures;
}
