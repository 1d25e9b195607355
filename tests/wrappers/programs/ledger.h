/* Messages of every kind among 4 ranks, with a ledger of what the recording must show. */
#ifndef TEST_LEDGER_H
#define TEST_LEDGER_H

#include "support/mpi_support.h"

#define SIZE 4

/* This process has sent that many bytes to that rank of the world. */
void expect_sent(int world_rank, int64_t bytes);

void send_in_every_mode(void **state);
void start_persistent_requests(void **state);
void send_between_groups(void **state);
void send_from_threads(void **state);
void exchange_with_neighbors(void **state);

#endif
