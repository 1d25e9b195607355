/* Timing messages between pairs of ranks. Rank 0 gives the orders, and the others serve. An MPI
 * error ends the job. */
#ifndef HT_COMM_PROBE_EXCHANGE_H
#define HT_COMM_PROBE_EXCHANGE_H

#include "comm/comm.h"

#define HT_MAX_MESSAGE (4 << 20)
#define HT_MAX_DEPTH 64

struct ht_probe_request {
    double seconds; /* the limit; rank 0's counts */

    /* For the start of a job: takes few rounds, stays out of the hosts, keeps the switches that the
     * machine knows, and leaves out of the network whatever is not sure. */
    bool is_quick;

    /* Either may be NULL. The first is called on rank 0 after each round, and the second on any
     * rank while it waits for another. */
    void (*on_round)(int rounds, double seconds, double limit);
    void (*on_wait)(MPI_Comm comm, double seconds, double limit);
};

/* What the pairs of one round do. */
struct ht_probe_round {
    int message_size; /* times `depth`, at most HT_MAX_MESSAGE */
    int depth;        /* the messages in flight each way */
    int burst; /* unless 0, no streams but round trips: so many short messages, and an answer */
    double seconds;
    double stall; /* a wait for the processor that is longer than this leaves the links idle */
};

/* What one rank has measured. */
struct ht_pair_timing {
    double value;   /* bytes a second; or, on the lower of a pair, the shortest round trip */
    double stalled; /* the share of a stream's time that it lost to waits for the processor */
};

struct ht_probe_order;

struct ht_exchange {
    MPI_Comm world;
    MPI_Comm active; /* the ranks that take part; the rest sleep, to leave them the processors */
    const struct ht_probe_request *request;
    char *buffers;

    /* On rank 0 alone. */
    int *keys;
    struct ht_probe_order *orders;
};

/* Collective; agreed. Safe to close on failure too. */
int ht_exchange_open(const struct ht_comm *world, const struct ht_probe_request *request,
                     struct ht_exchange *exchange);

/* Collective. The other ranks call it at once, and serve in it until rank 0 does. */
void ht_exchange_finish(struct ht_exchange *exchange);

void ht_exchange_close(struct ht_exchange *exchange);

/* Makes these ranks the active ones, and numbers them in this order. The first is rank 0. */
void ht_exchange_choose(struct ht_exchange *exchange, int count, const int ranks[]);

/* All active ranks with a partner exchange messages at once. */
void ht_exchange_measure(struct ht_exchange *exchange, struct ht_probe_round round,
                         const int partners[], struct ht_pair_timing results[]);

#endif
