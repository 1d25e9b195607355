#include "probe/exchange.h"

#include "base/alloc.h"
#include "base/drain.h"
#include "base/log.h"
#include "network/probe/probe.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

#define NAP_NANOSECONDS 2000000

/* In place of a partner, or of a rank's number among the active ones. */
#define STOP (-2)
#define INACTIVE (-1)

struct ht_order {
    int partner;
    int message_size;
    double seconds;
};

/* Some MPIs spin in MPI_Wait, which would starve ranks that share the processor. */
static void wait_for(const struct ht_exchange *exchange, MPI_Request *request)
{
    double start = ht_now();

    for (int done; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done; sched_yield()) {
        if (ht_now() - start > exchange->patience) {
            int rank;

            MPI_Comm_rank(exchange->world, &rank);
            fprintf(stderr, "hiertopo: rank %d has had no answer for %.0f s; is a link down?\n",
                    rank, exchange->patience);
            ht_drain_stderr();
            MPI_Abort(exchange->world, 1);
            _Exit(1); /* MPICH 5's may return */
        }
    }
}

/* The first byte says whether the sender wants to stop. Returns whether either does. */
static bool swap_messages(const struct ht_exchange *exchange, int partner, int size, bool is_last)
{
    char *out = exchange->buffers;
    char *in = out + HT_MAX_MESSAGE;
    MPI_Request requests[2];

    *out = (char)is_last;
    MPI_Irecv(in, size, MPI_BYTE, partner, 0, exchange->active, &requests[0]);
    MPI_Isend(out, size, MPI_BYTE, partner, 0, exchange->active, &requests[1]);
    wait_for(exchange, &requests[0]);
    wait_for(exchange, &requests[1]);
    return is_last || *in;
}

/* All pairs run for the same time, not for the same bytes, so that slow ones meet the same load
 * throughout. The first message does not count, since idle links let a burst through; nor does one
 * that ends late, when the other pairs may have stopped. But if the first took longer than the
 * rest, this rank may have slept while the next arrived, so then it does count. */
static double time_messages(const struct ht_exchange *exchange, const struct ht_order *order)
{
    const double begin = ht_now();
    const double end = begin + order->seconds;
    double rate = 0;

    swap_messages(exchange, order->partner, order->message_size, false);

    double start = ht_now();
    double now = start;
    for (int count = 0, is_over = false; !is_over; count++) {
        bool is_last = now + (count ? (now - start) / count : 0) >= end;

        is_over = swap_messages(exchange, order->partner, order->message_size, is_last);
        now = ht_now();
        if (count == 0 || now <= end)
            rate = start - begin > now - start ? (count + 2.0) / (now - begin)
                                               : (count + 1.0) / (now - start);
    }
    return rate * order->message_size;
}

/* Collective over the active ranks; the arrays are rank 0's. Returns false for the order to stop.
 */
static bool run_round(const struct ht_exchange *exchange, double rates[])
{
    struct ht_order order;
    MPI_Request request;
    double rate = 0;

    MPI_Iscatter(exchange->orders, sizeof order, MPI_BYTE, &order, sizeof order, MPI_BYTE, 0,
                 exchange->active, &request);
    wait_for(exchange, &request);
    if (order.partner == STOP)
        return false;

    /* MPI may connect two ranks only at their first message. */
    if (order.partner != HT_NO_PARTNER)
        swap_messages(exchange, order.partner, 1, false);
    MPI_Ibarrier(exchange->active, &request);
    wait_for(exchange, &request);
    if (order.partner != HT_NO_PARTNER)
        rate = time_messages(exchange, &order);
    MPI_Igather(&rate, 1, MPI_DOUBLE, rates, 1, MPI_DOUBLE, 0, exchange->active, &request);
    wait_for(exchange, &request);
    return true;
}

/* Rank 0 passes NULL to stop the active ranks. */
void ht_exchange_measure(struct ht_exchange *exchange, const int partners[], double rates[])
{
    int count;

    MPI_Comm_size(exchange->active, &count);
    for (int i = 0; i < count; i++)
        exchange->orders[i] = (struct ht_order){partners ? partners[i] : STOP,
                                                exchange->message_size, exchange->seconds};
    run_round(exchange, rates);
}

/* Collective. Returns false for the order to stop. */
static bool regroup(struct ht_exchange *exchange)
{
    MPI_Request request;
    int key;

    ht_comm_release(&exchange->active);
    MPI_Iscatter(exchange->keys, 1, MPI_INT, &key, 1, MPI_INT, 0, exchange->world, &request);
    for (int done; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    if (key == STOP)
        return false;

    MPI_Comm_split(exchange->world, key == INACTIVE ? MPI_UNDEFINED : 0, key, &exchange->active);
    /* Pages that were never written are all one page, which would never leave the cache. */
    if (key != INACTIVE)
        memset(exchange->buffers, 1, 2 * (size_t)HT_MAX_MESSAGE);
    return true;
}

static void reset_keys(struct ht_exchange *exchange, int key)
{
    int size;

    if (exchange->active != MPI_COMM_NULL)
        ht_exchange_measure(exchange, NULL, NULL);
    MPI_Comm_size(exchange->world, &size);
    for (int rank = 0; rank < size; rank++)
        exchange->keys[rank] = key;
}

void ht_exchange_choose(struct ht_exchange *exchange, int count, const int ranks[])
{
    reset_keys(exchange, INACTIVE);
    for (int i = 0; i < count; i++)
        exchange->keys[ranks[i]] = i;
    regroup(exchange);
}

void ht_exchange_finish(struct ht_exchange *exchange)
{
    if (exchange->keys)
        reset_keys(exchange, STOP);
    while (regroup(exchange))
        while (exchange->active != MPI_COMM_NULL && run_round(exchange, NULL))
            continue;
}

static int allocate(const struct ht_comm *world, struct ht_exchange *exchange)
{
    if (world->rank == 0) {
        HT_TRY(HT_ALLOC(exchange->keys, world->size));
        HT_TRY(HT_ALLOC(exchange->orders, world->size));
    }
    return HT_ALLOC(exchange->buffers, 2 * (size_t)HT_MAX_MESSAGE);
}

int ht_exchange_open(const struct ht_comm *world, double patience, struct ht_exchange *exchange)
{
    *exchange =
        (struct ht_exchange){.world = world->mpi, .active = MPI_COMM_NULL, .patience = patience};
    return ht_agree(world, allocate(world, exchange));
}

void ht_exchange_close(struct ht_exchange *exchange)
{
    free(exchange->buffers);
    free(exchange->keys);
    free(exchange->orders);
}
