#include "run/collectives/arguments.h"

#include "base/integers.h"
#include "coll/data.h"
#include "coll/reduction.h"

#include <hiertopo/coll.h>

static bool has_counts(const struct ht_call *o)
{
    return o->collective == HT_REDUCE_SCATTER || o->collective == HT_ALLGATHERV;
}

static bool may_be_taken(enum ht_collective_kind kind)
{
    return kind != HT_BARRIER && kind != HT_GATHERV && kind != HT_SCATTERV && kind < HT_ALLTOALLV;
}

static void measure_blocks(const struct ht_call *o, int size, struct ht_coll_call *call)
{
    int64_t total = 0;
    int64_t largest = 0;

    for (int rank = 0; (o->received.counts || o->received.counts_c) && rank < size; rank++) {
        int64_t count = ht_block_count(&o->received, rank);

        if (count < 0 || __builtin_add_overflow(total, count, &total))
            return;
        largest = count > largest ? count : largest;
    }
    call->bytes = ht_bytes_of(total, o->received.type);
    call->largest = ht_bytes_of(largest, o->received.type);
}

struct ht_coll_call ht_call_measure(const struct ht_call *o)
{
    struct ht_coll_call call = {.collective = o->collective};
    int is_inter = 1;
    int size = 0;

    if (o->comm != MPI_COMM_NULL && may_be_taken(o->collective))
        PMPI_Comm_test_inter(o->comm, &is_inter);
    if (!is_inter)
        PMPI_Comm_size(o->comm, &size);
    if (size < 2 || o->peer < 0 || o->peer >= size ||
        (ht_reduces(o->collective) && o->op == MPI_OP_NULL))
        return call;

    if (has_counts(o)) {
        measure_blocks(o, size, &call);
    } else {
        call.bytes = ht_bytes_of(ht_own_blocks(o)->count, ht_own_blocks(o)->type);
        if (o->collective >= HT_REDUCE_SCATTER_BLOCK) {
            call.largest = call.bytes;
            call.bytes = ht_product(call.largest, size);
        }
    }
    call.bytes = call.bytes > 0 ? call.bytes : 0;
    return call;
}

int64_t ht_call_shape(const struct ht_call *o, int64_t bytes)
{
    MPI_Count shape[6] = {bytes};

    if (ht_reduces(o->collective)) {
        PMPI_Type_size_x(o->received.type, &shape[1]);
        PMPI_Type_get_extent_x(o->received.type, &shape[2], &shape[3]);
        PMPI_Type_get_true_extent_x(o->received.type, &shape[4], &shape[5]);
    }
    return (int64_t)(ht_hash_bytes(0, shape, sizeof shape) >> 1);
}

static bool fits_int(int64_t number)
{
    return number >= INT_MIN && number <= INT_MAX;
}

static bool narrow(struct ht_call *o, int size, int room[])
{
    for (int rank = 0; o->received.counts_c && rank < size; rank++) {
        int64_t displacement = o->displs_c ? o->displs_c[rank] : 0;

        if (!fits_int(o->received.counts_c[rank]) || !fits_int(displacement))
            return false;
        room[rank] = (int)o->received.counts_c[rank];
        room[size + rank] = (int)displacement;
    }
    o->received.counts = o->received.counts_c ? room : o->received.counts;
    o->displs = o->displs_c ? room + size : o->displs;
    return fits_int(o->received.count) && fits_int(o->sent.count);
}

static bool sends(const struct ht_call *o, int rank)
{
    return o->collective != HT_BCAST && (rank == o->peer || o->collective != HT_SCATTER);
}

static bool receives(const struct ht_call *o, int rank)
{
    return rank == o->peer || (o->collective != HT_REDUCE && o->collective != HT_GATHER);
}

static const char *block_at(const void *buffer, MPI_Count index, MPI_Datatype type)
{
    MPI_Count lower, extent = 0;

    if (type != MPI_DATATYPE_NULL)
        PMPI_Type_get_extent_x(type, &lower, &extent);
    return (const char *)((uintptr_t)buffer + (uintptr_t)index * (uintptr_t)extent);
}

/* Whether the rank's own block would be copied onto itself. */
static bool is_aliased(const struct ht_call *o, int rank)
{
    if (o->from == MPI_IN_PLACE || o->to == MPI_IN_PLACE)
        return false;
    if (o->collective == HT_SCATTER)
        return block_at(o->from, ht_product(rank, o->sent.count), o->sent.type) == o->to;
    if (o->collective == HT_GATHER || o->collective == HT_ALLGATHER)
        return block_at(o->to, ht_product(rank, o->received.count), o->received.type) == o->from;
    if (o->collective == HT_ALLGATHERV && (o->displs || o->displs_c))
        return o->sent.count > 0 && block_at(o->to, o->displs ? o->displs[rank] : o->displs_c[rank],
                                             o->received.type) == o->from;
    return o->from == o->to;
}

/* That depends on the MPI, its settings and the collective. */
static bool refuses_aliases(enum ht_collective_kind kind, MPI_Comm self)
{
    int both[2] = {0};

    switch (kind) {
    case HT_REDUCE:
        return PMPI_Reduce(both, both, 2, MPI_INT, MPI_SUM, 0, self);
    case HT_GATHER:
        return PMPI_Gather(both, 2, MPI_INT, both, 2, MPI_INT, 0, self);
    case HT_SCATTER:
        return PMPI_Scatter(both, 2, MPI_INT, both, 2, MPI_INT, 0, self);
    default: /* every rank has both buffers, and MPICH judges all of these alike */
        return PMPI_Allgather(both, 2, MPI_INT, both, 2, MPI_INT, self);
    }
}

/* A null buffer is MPI_BOTTOM only for a datatype of addresses. */
static bool is_null(const void *buffer, MPI_Count count, MPI_Datatype type)
{
    MPI_Count lower = 0, extent;

    if (buffer || ht_bytes_of(count, type) <= 0)
        return false;
    PMPI_Type_get_true_extent_x(type, &lower, &extent);
    return lower == 0;
}

bool ht_call_is_refused(const struct ht_call *o, MPI_Comm self)
{
    const bool is_scatter = o->collective == HT_SCATTER;
    const struct ht_blocks *sent = ht_reduces(o->collective) ? &o->received : &o->sent;
    int rank;

    PMPI_Comm_rank(o->comm, &rank);

    const bool has_both = sends(o, rank) && receives(o, rank);
    if (sends(o, rank) &&
        (o->from == MPI_IN_PLACE ? !has_both || is_scatter
                                 : is_null(o->from, ht_block_count(sent, rank), sent->type)))
        return true;
    if (receives(o, rank) &&
        (o->to == MPI_IN_PLACE
             ? !has_both || !is_scatter
             : is_null(o->to, ht_block_count(&o->received, rank), o->received.type)))
        return true;
    return has_both && o->from && is_aliased(o, rank) && self != MPI_COMM_NULL &&
           refuses_aliases(o->collective, self);
}

/* MPI takes MPI_BOTTOM, aliases and blocks that do not match in its own way. */
static bool has_plain_buffers(const struct ht_call *o, int rank)
{
    MPI_Count count = ht_block_count(&o->received, rank);

    if (!sends(o, rank) || !receives(o, rank))
        return sends(o, rank) ? o->from : o->to;
    if (o->from == o->to || (o->collective == HT_ALLGATHERV && !o->displs))
        return false;
    if (o->from == MPI_IN_PLACE || o->to == MPI_IN_PLACE)
        return o->from && o->to;
    if (ht_reduces(o->collective))
        return o->from && (o->to || count == 0);
    return (o->from || o->sent.count == 0) && o->to &&
           ht_bytes_of(o->sent.count, o->sent.type) == ht_bytes_of(count, o->received.type);
}

bool ht_call_suits(struct ht_call *o, const hiertopo_hier *hier, int room[])
{
    if (ht_reduces(o->collective) && ht_check_op(hier, o->received.type, o->op) != HIERTOPO_SUCCESS)
        return false;
    return narrow(o, hier->size, room) && has_plain_buffers(o, hier->rank);
}

int ht_call_perform(const struct ht_call *o, hiertopo_hier *hier)
{
    const int sent = (int)o->sent.count;
    const int *counts = o->received.counts;
    MPI_Datatype type = o->received.type;
    const int count = (int)o->received.count;

    switch (o->collective) {
    case HT_REDUCE:
        return hiertopo_reduce(o->from, o->to, count, type, o->op, o->peer, hier);
    case HT_ALLREDUCE:
        return hiertopo_allreduce(o->from, o->to, count, type, o->op, hier);
    case HT_SCAN:
        return hiertopo_scan(o->from, o->to, count, type, o->op, hier);
    case HT_EXSCAN:
        return hiertopo_exscan(o->from, o->to, count, type, o->op, hier);
    case HT_REDUCE_SCATTER:
        return hiertopo_reduce_scatter(o->from, o->to, counts, type, o->op, hier);
    case HT_REDUCE_SCATTER_BLOCK:
        return hiertopo_reduce_scatter_block(o->from, o->to, count, type, o->op, hier);
    case HT_BCAST:
        return hiertopo_bcast(o->to, count, type, o->peer, hier);
    case HT_GATHER:
        return hiertopo_gather(o->from, sent, o->sent.type, o->to, count, type, o->peer, hier);
    case HT_SCATTER:
        return hiertopo_scatter(o->from, sent, o->sent.type, o->to, count, type, o->peer, hier);
    case HT_ALLGATHER:
        return hiertopo_allgather(o->from, sent, o->sent.type, o->to, count, type, hier);
    case HT_ALLGATHERV:
        return hiertopo_allgatherv(o->from, sent, o->sent.type, o->to, counts, o->displs, type,
                                   hier);
    default:
        return hiertopo_alltoall(o->from, sent, o->sent.type, o->to, count, type, hier);
    }
}
