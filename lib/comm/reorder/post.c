#include "comm/reorder/post.h"

#include "base/alloc.h"
#include "comm/reorder/message.h"
#include "map/divide/edges.h"

/* Takes in the announcements that have arrived, and makes room for their letters. It probes, since
 * some MPIs hang in a receive from MPI_ANY_SOURCE. A rank that is out of memory must still listen.
 */
static int take_announcements(const struct ht_comm *comm, struct ht_mail *inbox, bool *has_room,
                              int64_t *balance)
{
    for (;; --*balance) {
        MPI_Status probed;
        size_t size;
        int found;

        int code = MPI_Iprobe(MPI_ANY_SOURCE, HT_TAG_LETTER_SIZE, comm->mpi, &found, &probed);
        if (code == MPI_SUCCESS && found)
            code = MPI_Recv(&size, sizeof size, MPI_BYTE, probed.MPI_SOURCE, HT_TAG_LETTER_SIZE,
                            comm->mpi, MPI_STATUS_IGNORE);
        if (code != MPI_SUCCESS || !found)
            return code;
        if (*has_room)
            *has_room = ht_mail_add(inbox, probed.MPI_SOURCE, size) != NULL;
    }
}

/* All listen until as many announcements have been received as sent. Synchronous sends and
 * MPI_Ibarrier() could tell that too, but SimGrid lets ranks out of that barrier early. */
static int announce(const struct ht_comm *comm, const struct ht_mail *outbox, struct ht_mail *inbox,
                    MPI_Request requests[])
{
    int64_t balance = (int64_t)outbox->count; /* sent less received, on this rank */
    bool has_room = true;
    int code = MPI_SUCCESS;

    for (size_t i = 0; code == MPI_SUCCESS && i < outbox->count; i++)
        code = MPI_Isend(&outbox->letters[i].size, sizeof(size_t), MPI_BYTE,
                         outbox->letters[i].peer, HT_TAG_LETTER_SIZE, comm->mpi, &requests[i]);
    for (int64_t under_way = 1; code == MPI_SUCCESS && under_way > 0;) {
        code = take_announcements(comm, inbox, &has_room, &balance);
        if (code == MPI_SUCCESS)
            code = MPI_Allreduce(&balance, &under_way, 1, MPI_INT64_T, MPI_SUM, comm->mpi);
    }
    for (size_t i = 0; code == MPI_SUCCESS && i < outbox->count; i++)
        code = MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    return code == MPI_SUCCESS && !has_room ? HIERTOPO_ERR_NOMEM : ht_mpi_status(code);
}

/* Receives the letter if there is a request for that, and else sends it. */
static int carry(const struct ht_comm *comm, const struct ht_letter *letter, MPI_Request *request)
{
    struct ht_span span;

    int status = ht_span_make((MPI_Count)letter->size, MPI_BYTE, &span);
    if (status == HIERTOPO_SUCCESS && request)
        status = ht_mpi_status(MPI_Irecv(letter->bytes, span.count, span.type, letter->peer,
                                         HT_TAG_LETTER, comm->mpi, request));
    else if (status == HIERTOPO_SUCCESS)
        status = ht_mpi_status(
            MPI_Send(letter->bytes, span.count, span.type, letter->peer, HT_TAG_LETTER, comm->mpi));
    ht_span_free(&span);
    return status;
}

static int deliver(const struct ht_comm *comm, const struct ht_mail *outbox,
                   const struct ht_mail *inbox, MPI_Request requests[])
{
    int status = HIERTOPO_SUCCESS;

    for (size_t i = 0; status == HIERTOPO_SUCCESS && i < inbox->count; i++)
        status = carry(comm, &inbox->letters[i], &requests[i]);
    for (size_t i = 0; status == HIERTOPO_SUCCESS && i < outbox->count; i++)
        status = carry(comm, &outbox->letters[i], NULL);
    for (size_t i = 0; status == HIERTOPO_SUCCESS && i < inbox->count; i++)
        status = ht_mpi_status(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    return status;
}

static int compare_peers(const void *left, const void *right)
{
    return ht_compare_ranks(&((const struct ht_letter *)left)->peer,
                            &((const struct ht_letter *)right)->peer);
}

int ht_post(const struct ht_comm *comm, const struct ht_mail *outbox, struct ht_mail *inbox)
{
    MPI_Request *sends;
    MPI_Request *receives = NULL;

    *inbox = (struct ht_mail){0};

    int status = ht_agree(comm, HT_ALLOC(sends, outbox->count));
    if (status == HIERTOPO_SUCCESS)
        status = announce(comm, outbox, inbox, sends);
    if (status == HIERTOPO_SUCCESS)
        status = HT_ALLOC(receives, inbox->count);
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(comm, deliver(comm, outbox, inbox, receives));
    if (inbox->count > 1)
        qsort(inbox->letters, inbox->count, sizeof *inbox->letters, compare_peers);
    free(sends);
    free(receives);
    return status;
}
