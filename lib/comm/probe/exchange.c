#include "comm/probe/exchange.h"

#include "base/alloc.h"
#include "base/log.h"
#include "network/probe/probe.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

#define NAP_NANOSECONDS 2000000
#define SHORT_MESSAGE 8
#define ENOUGH_TRIPS 8

/* In place of a partner, or of a rank's number among the active ones. */
#define STOP (-2)
#define INACTIVE (-1)

struct ht_probe_order {
    int partner;
    struct ht_probe_round round;
};

/* Some MPIs spin in MPI_Wait, which would starve ranks that share the processor. Returns the time
 * that others held it for beyond `stall` at a stretch. */
static double wait_and_watch(const struct ht_exchange *exchange, MPI_Request *request, double stall)
{
    const struct ht_probe_request *asked = exchange->request;
    const double start = ht_now();
    double stalled = 0;

    for (int done; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;) {
        const double now = ht_now();

        sched_yield();
        stalled += fmax(0, ht_now() - now - stall);
        if (asked->on_wait)
            asked->on_wait(exchange->world, now - start, asked->seconds);
    }
    return stalled;
}

static void wait_for(const struct ht_exchange *exchange, MPI_Request *request)
{
    wait_and_watch(exchange, request, 0);
}

/* Messages both ways between two ranks. Swap i uses the buffers and requests i % depth. */
struct stream {
    const struct ht_exchange *exchange;
    int partner, size, depth;
    int started, finished;
    double stall, stalled;
    MPI_Request requests[HT_MAX_DEPTH][2];
};

static char *sent_in(const struct stream *stream, int swap)
{
    return stream->exchange->buffers + (size_t)(swap % stream->depth) * (size_t)stream->size;
}

/* The first byte says whether the sender wants to stop. */
static void start_swap(struct stream *stream, bool is_last)
{
    MPI_Comm comm = stream->exchange->active;
    MPI_Request *requests = stream->requests[stream->started % stream->depth];
    char *out = sent_in(stream, stream->started++);

    *out = (char)is_last;
    MPI_Irecv(out + HT_MAX_MESSAGE, stream->size, MPI_BYTE, stream->partner, 0, comm, &requests[0]);
    MPI_Isend(out, stream->size, MPI_BYTE, stream->partner, 0, comm, &requests[1]);
}

/* Returns whether either side wants to stop. */
static bool finish_swap(struct stream *stream)
{
    MPI_Request *requests = stream->requests[stream->finished % stream->depth];
    const char *out = sent_in(stream, stream->finished++);

    for (int way = 0; way < 2; way++)
        stream->stalled += wait_and_watch(stream->exchange, &requests[way], stream->stall);
    return out[0] || out[HT_MAX_MESSAGE];
}

/* All pairs run for the same time, not for the same bytes, so that slow ones meet the same load
 * throughout. The first message does not count, since idle links let a burst through; nor does one
 * that ends late, when the other pairs may have stopped. But if the first took longer than the
 * rest, this rank may have slept while the next arrived, so then it does count. MPICH interleaves
 * the messages in flight, which then arrive together: so with several, longer than their mean is
 * enough. */
static struct ht_pair_timing time_stream(const struct ht_exchange *exchange, int partner,
                                         struct ht_probe_round round)
{
    struct stream stream = {.exchange = exchange,
                            .partner = partner,
                            .size = round.message_size,
                            .depth = round.depth,
                            .stall = round.stall};
    const double begin = ht_now();
    const double end = begin + round.seconds;
    double rate = 0;

    while (stream.started < stream.depth)
        start_swap(&stream, false);
    finish_swap(&stream);

    double start = ht_now();
    double now = start;
    for (int count = 0, is_over = false; !is_over; count++) {
        start_swap(&stream, now + (count ? stream.depth * (now - start) / count : 0) >= end);
        is_over = finish_swap(&stream);
        now = ht_now();
        if (count == 0 || now <= end)
            rate = start - begin > (now - start) / (stream.depth > 1 ? count + 1 : 1)
                       ? (count + 2.0) / (now - begin)
                       : (count + 1.0) / (now - start);
    }
    while (stream.finished < stream.started)
        finish_swap(&stream);
    return (struct ht_pair_timing){rate * round.message_size, stream.stalled / (ht_now() - begin)};
}

static void pass_short(const struct ht_exchange *exchange, int partner, bool is_sender, int count)
{
    for (MPI_Request request; count > 0; count--) {
        if (is_sender)
            MPI_Isend(exchange->buffers, SHORT_MESSAGE, MPI_BYTE, partner, 0, exchange->active,
                      &request);
        else
            MPI_Irecv(exchange->buffers, SHORT_MESSAGE, MPI_BYTE, partner, 0, exchange->active,
                      &request);
        wait_for(exchange, &request);
    }
}

/* The lower rank asks, and says in the first byte whether for the last time. */
static struct ht_pair_timing time_trips(const struct ht_exchange *exchange, int partner,
                                        struct ht_probe_round round)
{
    const double begin = ht_now();
    double least = INFINITY;
    int rank;

    MPI_Comm_rank(exchange->active, &rank);
    for (int count = 1, is_over = false; !is_over; count++, is_over = *exchange->buffers != 0) {
        const double start = ht_now();

        *exchange->buffers =
            (char)(start - begin >= round.seconds / (count < ENOUGH_TRIPS ? 1 : 4));
        pass_short(exchange, partner, rank < partner, round.burst);
        pass_short(exchange, partner, rank > partner, 1);
        least = fmin(least, ht_now() - start);
    }
    return (struct ht_pair_timing){least, 0};
}

/* MPI may connect two ranks only at their first message. */
static void connect_to(const struct ht_exchange *exchange, int partner)
{
    struct stream stream = {.exchange = exchange, .partner = partner, .size = 1, .depth = 1};

    start_swap(&stream, false);
    finish_swap(&stream);
}

/* Collective over the active ranks; the arrays are rank 0's. Returns false for the order to stop.
 */
static bool run_round(const struct ht_exchange *exchange, struct ht_pair_timing results[])
{
    struct ht_probe_order order;
    MPI_Request request;
    struct ht_pair_timing result = {0};

    MPI_Iscatter(exchange->orders, sizeof order, MPI_BYTE, &order, sizeof order, MPI_BYTE, 0,
                 exchange->active, &request);
    wait_for(exchange, &request);
    if (order.partner == STOP)
        return false;

    if (order.partner != HT_NO_PARTNER)
        connect_to(exchange, order.partner);
    MPI_Ibarrier(exchange->active, &request);
    wait_for(exchange, &request);
    if (order.partner != HT_NO_PARTNER)
        result =
            (order.round.burst ? time_trips : time_stream)(exchange, order.partner, order.round);
    MPI_Igather(&result, 2, MPI_DOUBLE, results, 2, MPI_DOUBLE, 0, exchange->active, &request);
    wait_for(exchange, &request);
    return true;
}

/* Rank 0 passes NULL to stop the active ranks. */
void ht_exchange_measure(struct ht_exchange *exchange, struct ht_probe_round round,
                         const int partners[], struct ht_pair_timing results[])
{
    int count;

    MPI_Comm_size(exchange->active, &count);
    for (int i = 0; i < count; i++)
        exchange->orders[i] = (struct ht_probe_order){partners ? partners[i] : STOP, round};
    run_round(exchange, results);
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
        ht_exchange_measure(exchange, (struct ht_probe_round){0}, NULL, NULL);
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

int ht_exchange_open(const struct ht_comm *world, const struct ht_probe_request *request,
                     struct ht_exchange *exchange)
{
    *exchange =
        (struct ht_exchange){.world = world->mpi, .active = MPI_COMM_NULL, .request = request};
    return ht_agree(world, allocate(world, exchange));
}

void ht_exchange_close(struct ht_exchange *exchange)
{
    free(exchange->buffers);
    free(exchange->keys);
    free(exchange->orders);
}
