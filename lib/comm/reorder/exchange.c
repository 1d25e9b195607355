#include "comm/reorder/exchange.h"

#include "base/alloc.h"
#include "comm/arguments.h"
#include "comm/tags.h"
#include "map/divide/edges.h"

/* Takes in the announcements that have arrived, and makes room for their messages. It probes, since
 * some MPIs hang in a receive from MPI_ANY_SOURCE. A rank that is out of memory must still listen.
 */
static int take_announcements(const struct ht_comm *comm, struct ht_messages *incoming,
                              bool *has_room, int64_t *balance)
{
    for (;; --*balance) {
        MPI_Status probed;
        size_t size;
        int found;

        int code = MPI_Iprobe(MPI_ANY_SOURCE, HT_TAG_EXCHANGE_SIZE, comm->mpi, &found, &probed);
        if (code == MPI_SUCCESS && found)
            code = MPI_Recv(&size, sizeof size, MPI_BYTE, probed.MPI_SOURCE, HT_TAG_EXCHANGE_SIZE,
                            comm->mpi, MPI_STATUS_IGNORE);
        if (code != MPI_SUCCESS || !found)
            return code;
        if (*has_room)
            *has_room = ht_messages_add(incoming, probed.MPI_SOURCE, size) != NULL;
    }
}

/* All listen until as many announcements have been received as sent. Synchronous sends and
 * MPI_Ibarrier() could tell that too, but SimGrid lets ranks out of that barrier early. */
static int announce(const struct ht_comm *comm, const struct ht_messages *outgoing,
                    struct ht_messages *incoming, MPI_Request requests[])
{
    int64_t balance = (int64_t)outgoing->count; /* sent less received, on this rank */
    bool has_room = true;
    int code = MPI_SUCCESS;

    for (size_t i = 0; code == MPI_SUCCESS && i < outgoing->count; i++)
        code = MPI_Isend(&outgoing->items[i].size, sizeof(size_t), MPI_BYTE,
                         outgoing->items[i].peer, HT_TAG_EXCHANGE_SIZE, comm->mpi, &requests[i]);
    for (int64_t under_way = 1; code == MPI_SUCCESS && under_way > 0;) {
        code = take_announcements(comm, incoming, &has_room, &balance);
        if (code == MPI_SUCCESS)
            code = MPI_Allreduce(&balance, &under_way, 1, MPI_INT64_T, MPI_SUM, comm->mpi);
    }
    for (size_t i = 0; code == MPI_SUCCESS && i < outgoing->count; i++)
        code = MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    return code == MPI_SUCCESS && !has_room ? HIERTOPO_ERR_NOMEM : ht_mpi_status(code);
}

/* Receives the message if there is a request for that, and else sends it. */
static int carry(const struct ht_comm *comm, const struct ht_message *message, MPI_Request *request)
{
    HT_AUTO(ht_span_free) struct ht_span span = {0};

    HT_TRY(ht_span_make((MPI_Count)message->size, MPI_BYTE, &span));
    if (request)
        return ht_mpi_status(MPI_Irecv(message->bytes, span.count, span.type, message->peer,
                                       HT_TAG_EXCHANGE, comm->mpi, request));
    return ht_mpi_status(
        MPI_Send(message->bytes, span.count, span.type, message->peer, HT_TAG_EXCHANGE, comm->mpi));
}

static int deliver(const struct ht_comm *comm, const struct ht_messages *outgoing,
                   const struct ht_messages *incoming, MPI_Request requests[])
{
    for (size_t i = 0; i < incoming->count; i++)
        HT_TRY(carry(comm, &incoming->items[i], &requests[i]));
    for (size_t i = 0; i < outgoing->count; i++)
        HT_TRY(carry(comm, &outgoing->items[i], NULL));
    for (size_t i = 0; i < incoming->count; i++)
        HT_TRY_MPI(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    return HIERTOPO_SUCCESS;
}

int ht_exchange(const struct ht_comm *comm, int status, const struct ht_messages *outgoing,
                struct ht_messages *incoming, bool *any_sent)
{
    struct ht_argument messages = {.is_absent = outgoing->count == 0};
    HT_AUTO_FREE MPI_Request *sends = NULL;
    HT_AUTO_FREE MPI_Request *receives = NULL;

    *incoming = (struct ht_messages){0};
    status = ht_agree_on_arguments(comm, status ? status : HT_ALLOC(sends, outgoing->count),
                                   &messages, 1);
    *any_sent = status == HIERTOPO_SUCCESS && !messages.is_absent;
    if (!*any_sent)
        return status;

    status = announce(comm, outgoing, incoming, sends);
    HT_TRY(ht_agree(comm, status ? status : HT_ALLOC(receives, incoming->count)));
    if (incoming->count > 1)
        qsort(incoming->items, incoming->count, sizeof *incoming->items, ht_compare_ints);
    return deliver(comm, outgoing, incoming, receives);
}
