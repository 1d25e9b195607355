#include "comm/reorder/post.h"

#include "base/alloc.h"
#include "comm/reorder/message.h"
#include "map/divide/edges.h"

/* Takes in an announcement if there is one, and makes room for its letter. It probes, since some
 * MPIs hang in a receive from MPI_ANY_SOURCE. A rank that is out of memory must still listen. */
static int listen_once(const struct ht_comm *comm, struct ht_mail *inbox, bool *has_room)
{
    MPI_Status probed;
    uint64_t size;
    int found;

    int code = MPI_Iprobe(MPI_ANY_SOURCE, HT_TAG_LETTER_SIZE, comm->mpi, &found, &probed);
    if (code != MPI_SUCCESS || !found)
        return code;
    code = MPI_Recv(&size, 1, MPI_UINT64_T, probed.MPI_SOURCE, HT_TAG_LETTER_SIZE, comm->mpi,
                    MPI_STATUS_IGNORE);
    if (code == MPI_SUCCESS && *has_room)
        *has_room = ht_mail_add(inbox, probed.MPI_SOURCE, size) != NULL;
    return code;
}

static int listen_until(const struct ht_comm *comm, MPI_Request *request, struct ht_mail *inbox,
                        bool *has_room)
{
    int code = MPI_SUCCESS;

    for (int done = 0; code == MPI_SUCCESS && !done;) {
        code = listen_once(comm, inbox, has_room);
        if (code == MPI_SUCCESS)
            code = MPI_Test(request, &done, MPI_STATUS_IGNORE);
    }
    return code;
}

/* A synchronous send ends only once it is received, so when every rank has reached the barrier,
 * no announcement is still on its way. */
static int announce(const struct ht_comm *comm, const struct ht_mail *outbox, struct ht_mail *inbox)
{
    MPI_Request request;
    bool has_room = true;
    int code = MPI_SUCCESS;

    for (size_t i = 0; code == MPI_SUCCESS && i < outbox->count; i++) {
        uint64_t size = outbox->letters[i].size;

        code = MPI_Issend(&size, 1, MPI_UINT64_T, outbox->letters[i].peer, HT_TAG_LETTER_SIZE,
                          comm->mpi, &request);
        if (code == MPI_SUCCESS)
            code = listen_until(comm, &request, inbox, &has_room);
    }
    if (code == MPI_SUCCESS)
        code = MPI_Ibarrier(comm->mpi, &request);
    if (code == MPI_SUCCESS)
        code = listen_until(comm, &request, inbox, &has_room);
    if (code == MPI_SUCCESS && !has_room)
        return HIERTOPO_ERR_NOMEM;
    return ht_mpi_status(code);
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
    MPI_Request *requests = NULL;

    *inbox = (struct ht_mail){0};

    int status = announce(comm, outbox, inbox);
    if (status == HIERTOPO_SUCCESS)
        status = HT_ALLOC(requests, inbox->count);
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(comm, deliver(comm, outbox, inbox, requests));
    if (inbox->count > 1)
        qsort(inbox->letters, inbox->count, sizeof *inbox->letters, compare_peers);
    free(requests);
    return status;
}
