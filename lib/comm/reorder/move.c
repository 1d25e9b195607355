#include "comm/reorder/move.h"

#include "base/alloc.h"
#include "comm/reorder/message.h"

/* Where the data of a type's first item lies, and how far apart items are. */
struct layout {
    MPI_Count size;
    MPI_Aint first_byte;
    MPI_Aint length;
    MPI_Aint stride;
};

static int find_layout(MPI_Datatype type, struct layout *layout)
{
    MPI_Aint lower_bound;

    int code = MPI_Type_size_x(type, &layout->size);
    if (code == MPI_SUCCESS)
        code = MPI_Type_get_true_extent(type, &layout->first_byte, &layout->length);
    if (code == MPI_SUCCESS)
        code = MPI_Type_get_extent(type, &lower_bound, &layout->stride);
    return ht_mpi_status(code);
}

/* `side` is "send" or "recv", as in the arguments' names. */
static int check_buffer(const struct ht_buffer *buffer, const char *side, int64_t *bytes)
{
    struct layout layout;

    if (buffer->count < 0)
        return ht_fail(HIERTOPO_ERR_ARG, "%scount is negative: %lld", side,
                       (long long)buffer->count);
    if (buffer->type == MPI_DATATYPE_NULL)
        return ht_fail(HIERTOPO_ERR_ARG, "the type of %sbuf is MPI_DATATYPE_NULL", side);
    if (buffer->start == MPI_IN_PLACE)
        return ht_fail(HIERTOPO_ERR_ARG, "%sbuf cannot be MPI_IN_PLACE here", side);

    int status = find_layout(buffer->type, &layout);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (__builtin_mul_overflow(buffer->count, layout.size, bytes) || *bytes >= HT_MAX_MESSAGE ||
        buffer->count >= HT_MAX_MESSAGE)
        return ht_fail(HIERTOPO_ERR_LIMIT, "%scount is too large: %lld items of %lld bytes", side,
                       (long long)buffer->count, (long long)layout.size);
    /* With a type of absolute addresses, NULL is MPI_BOTTOM. */
    if (!buffer->start && *bytes > 0 && layout.first_byte == 0)
        return ht_fail(HIERTOPO_ERR_ARG, "%sbuf is NULL, but %scount is %lld", side, side,
                       (long long)buffer->count);
    return HIERTOPO_SUCCESS;
}

/* `status` is this rank's so far. */
static int trade_sizes(const struct ht_comm *comm, int status, struct ht_route route,
                       int64_t leaving, int64_t *arriving)
{
    status = ht_agree(comm, status);
    if (status != HIERTOPO_SUCCESS)
        return status;
    return ht_mpi_status(MPI_Sendrecv(&leaving, 1, MPI_INT64_T, route.to, HT_TAG_MOVE_SIZE,
                                      arriving, 1, MPI_INT64_T, route.from, HT_TAG_MOVE_SIZE,
                                      comm->mpi, MPI_STATUS_IGNORE));
}

static int trade_data(const struct ht_comm *comm, int status, struct ht_route route,
                      const struct ht_buffer *sent, const struct ht_buffer *received)
{
    struct ht_span out = {0};
    struct ht_span in = {0};

    if (status == HIERTOPO_SUCCESS)
        status = ht_span_make(sent->count, sent->type, &out);
    if (status == HIERTOPO_SUCCESS)
        status = ht_span_make(received->count, received->type, &in);
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS) {
        int code = MPI_SUCCESS;
        if (sent != received)
            code = MPI_Sendrecv(sent->start, out.count, out.type, route.to, HT_TAG_MOVE,
                                received->start, in.count, in.type, route.from, HT_TAG_MOVE,
                                comm->mpi, MPI_STATUS_IGNORE);
        else if (route.to != comm->rank)
            code = MPI_Sendrecv_replace(received->start, in.count, in.type, route.to, HT_TAG_MOVE,
                                        route.from, HT_TAG_MOVE, comm->mpi, MPI_STATUS_IGNORE);
        status = ht_agree(comm, ht_mpi_status(code));
    }
    ht_span_free(&out);
    ht_span_free(&in);
    return status;
}

int ht_move(const struct ht_comm *comm, struct ht_route route, const struct ht_buffer *sent,
            const struct ht_buffer *received)
{
    int64_t leaving = 0;
    int64_t expected = 0;
    int64_t arriving = 0;

    int status = check_buffer(received, "recv", &expected);
    if (status == HIERTOPO_SUCCESS)
        status = check_buffer(sent, "send", &leaving);
    if (status == HIERTOPO_SUCCESS && sent != received && sent->start &&
        sent->start == received->start && sent->type == received->type && leaving && expected)
        status = ht_fail(HIERTOPO_ERR_ARG, "sendbuf is recvbuf; pass MPI_IN_PLACE for that");
    status = trade_sizes(comm, status, route, leaving, &arriving);
    if (status == HIERTOPO_SUCCESS && arriving != expected)
        status = ht_fail(HIERTOPO_ERR_ARG, "recvcount is for %lld bytes, but rank %d sends %lld",
                         (long long)expected, route.from, (long long)arriving);
    return trade_data(comm, status, route, sent, received);
}

static int make_room(int64_t bytes, int from, struct ht_buffer *buffer)
{
    struct layout layout;
    size_t room = 0;

    int status = find_layout(buffer->type, &layout);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (bytes > 0 && (layout.size == 0 || bytes % layout.size != 0))
        return ht_fail(HIERTOPO_ERR_ARG, "items here have %lld bytes, but rank %d sends %lld",
                       (long long)layout.size, from, (long long)bytes);

    buffer->count = bytes > 0 ? bytes / layout.size : 0;
    if (buffer->count > 0 && (layout.first_byte < 0 || layout.stride < 0))
        return ht_fail(HIERTOPO_ERR_ARG, "the type reaches below its buffer's address, so no "
                                         "buffer can be made for it; use hiertopo_migrate()");
    /* The last item gets its padding too, so that it can be copied as a C struct. */
    MPI_Aint reach = layout.first_byte + layout.length;
    if (buffer->count > 0 &&
        (__builtin_mul_overflow(buffer->count - 1, layout.stride, &room) ||
         __builtin_add_overflow(room, reach > layout.stride ? reach : layout.stride, &room)))
        room = SIZE_MAX;
    buffer->start = ht_alloc(room, 1);
    return buffer->start ? HIERTOPO_SUCCESS : HIERTOPO_ERR_NOMEM;
}

int ht_move_alloc(const struct ht_comm *comm, struct ht_route route, const struct ht_buffer *sent,
                  struct ht_buffer *received)
{
    int64_t leaving = 0;
    int64_t arriving = 0;

    *received = (struct ht_buffer){.type = sent->type};

    int status = check_buffer(sent, "send", &leaving);
    status = trade_sizes(comm, status, route, leaving, &arriving);
    if (status == HIERTOPO_SUCCESS)
        status = make_room(arriving, route.from, received);
    status = trade_data(comm, status, route, sent, received);
    if (status != HIERTOPO_SUCCESS) {
        free(received->start);
        *received = (struct ht_buffer){.type = sent->type};
    }
    return status;
}
