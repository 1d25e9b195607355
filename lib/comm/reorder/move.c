#include "comm/reorder/move.h"

#include "base/alloc.h"
#include "comm/reorder/exchange.h"
#include "comm/tags.h"

/* Sent in place of a size, so that the receiver does not blame itself. */
#define FAILED (-1)

/* Where the data of a type's first item lies, and how far apart items are. */
struct type_shape {
    MPI_Count size;
    MPI_Aint first_byte;
    MPI_Aint length;
    MPI_Aint stride;
};

static int find_shape(MPI_Datatype type, struct type_shape *shape)
{
    MPI_Aint lower_bound;

    HT_TRY_MPI(MPI_Type_size_x(type, &shape->size));
    HT_TRY_MPI(MPI_Type_get_true_extent(type, &shape->first_byte, &shape->length));
    return ht_mpi_status(MPI_Type_get_extent(type, &lower_bound, &shape->stride));
}

/* `side` is "send" or "recv", as in the arguments' names. */
static int check_buffer(const struct ht_mpi_buffer *buffer, const char *side, int64_t *bytes)
{
    struct type_shape shape;

    if (buffer->count < 0)
        return ht_fail(HIERTOPO_ERR_ARG, "%scount is negative: %lld", side,
                       (long long)buffer->count);
    if (buffer->type == MPI_DATATYPE_NULL)
        return ht_fail(HIERTOPO_ERR_ARG, "the type of %sbuf is MPI_DATATYPE_NULL", side);
    if (buffer->start == MPI_IN_PLACE)
        return ht_fail(HIERTOPO_ERR_ARG, "%sbuf cannot be MPI_IN_PLACE here", side);

    HT_TRY(find_shape(buffer->type, &shape));
    if (__builtin_mul_overflow(buffer->count, shape.size, bytes) || *bytes >= HT_MAX_MESSAGE ||
        buffer->count >= HT_MAX_MESSAGE)
        return ht_fail(HIERTOPO_ERR_LIMIT, "%scount is too large: %lld items of %lld bytes", side,
                       (long long)buffer->count, (long long)shape.size);
    /* With a type of absolute addresses, NULL is MPI_BOTTOM. */
    if (!buffer->start && *bytes > 0 && shape.first_byte == 0)
        return ht_fail(HIERTOPO_ERR_ARG, "%sbuf is NULL, but %scount is %lld", side, side,
                       (long long)buffer->count);
    return HIERTOPO_SUCCESS;
}

/* Passes `status`, this rank's own, on to exchange_data(), which agrees on it. */
static int exchange_sizes(const struct ht_comm *comm, int status, struct ht_peers peers,
                          int64_t leaving, int64_t *arriving)
{
    if (status != HIERTOPO_SUCCESS)
        leaving = FAILED;
    HT_TRY_MPI(MPI_Sendrecv(&leaving, 1, MPI_INT64_T, peers.to, HT_TAG_MOVE_SIZE, arriving, 1,
                            MPI_INT64_T, peers.from, HT_TAG_MOVE_SIZE, comm->mpi,
                            MPI_STATUS_IGNORE));
    return status;
}

static int exchange_data(const struct ht_comm *comm, int status, struct ht_peers peers,
                         const struct ht_mpi_buffer *sent, const struct ht_mpi_buffer *received)
{
    HT_AUTO(ht_span_free) struct ht_span out = {0};
    HT_AUTO(ht_span_free) struct ht_span in = {0};
    int code = MPI_SUCCESS;

    if (status == HIERTOPO_SUCCESS)
        status = ht_span_make(sent->count, sent->type, &out);
    HT_TRY(ht_agree(comm, status ? status : ht_span_make(received->count, received->type, &in)));
    if (sent != received)
        code =
            MPI_Sendrecv(sent->start, out.count, out.type, peers.to, HT_TAG_MOVE, received->start,
                         in.count, in.type, peers.from, HT_TAG_MOVE, comm->mpi, MPI_STATUS_IGNORE);
    else if (peers.to != comm->rank)
        code = MPI_Sendrecv_replace(received->start, in.count, in.type, peers.to, HT_TAG_MOVE,
                                    peers.from, HT_TAG_MOVE, comm->mpi, MPI_STATUS_IGNORE);
    return ht_agree(comm, ht_mpi_status(code));
}

static int check_buffers(const struct ht_mpi_buffer *sent, const struct ht_mpi_buffer *received,
                         int64_t *leaving, int64_t *expected)
{
    HT_TRY(check_buffer(received, "recv", expected));
    HT_TRY(check_buffer(sent, "send", leaving));
    if (sent != received && sent->start && sent->start == received->start &&
        sent->type == received->type && *leaving && *expected)
        return ht_fail(HIERTOPO_ERR_ARG, "sendbuf is recvbuf; pass MPI_IN_PLACE for that");
    return HIERTOPO_SUCCESS;
}

int ht_move(const struct ht_comm *comm, struct ht_peers peers, const struct ht_mpi_buffer *sent,
            const struct ht_mpi_buffer *received)
{
    int64_t leaving = 0;
    int64_t expected = 0;
    int64_t arriving = 0;

    int status = check_buffers(sent, received, &leaving, &expected);
    status = exchange_sizes(comm, status, peers, leaving, &arriving);
    if (status == HIERTOPO_SUCCESS && arriving != expected && arriving != FAILED)
        status = ht_fail(HIERTOPO_ERR_ARG, "recvcount is for %lld bytes, but rank %d sends %lld",
                         (long long)expected, peers.from, (long long)arriving);
    return exchange_data(comm, status, peers, sent, received);
}

static int make_room(int64_t bytes, int from, struct ht_mpi_buffer *buffer)
{
    struct type_shape shape;
    size_t room = 0;

    HT_TRY(find_shape(buffer->type, &shape));
    if (bytes > 0 && (shape.size == 0 || bytes % shape.size != 0))
        return ht_fail(HIERTOPO_ERR_ARG, "items here have %lld bytes, but rank %d sends %lld",
                       (long long)shape.size, from, (long long)bytes);

    buffer->count = bytes > 0 ? bytes / shape.size : 0;
    if (buffer->count > 0 && (shape.first_byte < 0 || shape.stride < 0))
        return ht_fail(HIERTOPO_ERR_ARG, "the type reaches below its buffer's address, so no "
                                         "buffer can be made for it; use hiertopo_migrate()");
    /* The last item gets its padding too, so that it can be copied as a C struct. */
    MPI_Aint reach = shape.first_byte + shape.length;
    if (buffer->count > 0 &&
        (__builtin_mul_overflow(buffer->count - 1, shape.stride, &room) ||
         __builtin_add_overflow(room, reach > shape.stride ? reach : shape.stride, &room)))
        room = SIZE_MAX;
    buffer->start = ht_alloc(room, 1);
    return buffer->start ? HIERTOPO_SUCCESS : HIERTOPO_ERR_NOMEM;
}

int ht_move_alloc(const struct ht_comm *comm, struct ht_peers peers,
                  const struct ht_mpi_buffer *sent, struct ht_mpi_buffer *received)
{
    int64_t leaving = 0;
    int64_t arriving = 0;

    *received = (struct ht_mpi_buffer){.type = sent->type};

    int status = check_buffer(sent, "send", &leaving);
    status = exchange_sizes(comm, status, peers, leaving, &arriving);
    if (status == HIERTOPO_SUCCESS)
        status = make_room(arriving, peers.from, received);
    status = exchange_data(comm, status, peers, sent, received);
    if (status != HIERTOPO_SUCCESS) {
        free(received->start);
        *received = (struct ht_mpi_buffer){.type = sent->type};
    }
    return status;
}
