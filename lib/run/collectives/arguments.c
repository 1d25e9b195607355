#include "run/collectives/arguments.h"

#include "base/integers.h"
#include "coll/data.h"
#include "coll/reduction.h"

#include <hiertopo/coll.h>

static bool has_counts(const struct ht_call *o)
{
    return o->collective == HT_REDUCE_SCATTER || o->collective == HT_ALLGATHERV;
}

static bool is_offered(enum ht_collective_kind kind)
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

struct ht_coll_call ht_offer_measure(const struct ht_call *o)
{
    struct ht_coll_call call = {.collective = o->collective};
    int is_inter = 1;
    int size = 0;

    if (o->comm != MPI_COMM_NULL && is_offered(o->collective))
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

int64_t ht_offer_shape(const struct ht_call *o, int64_t bytes)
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

/* MPI checks null and aliased buffers, and tolerates blocks that do not match in its own way. */
static bool has_plain_buffers(const struct ht_call *o, int rank)
{
    bool is_root = rank == o->peer;
    bool sends = o->collective != HT_BCAST && (is_root || o->collective != HT_SCATTER);
    bool receives = is_root || (o->collective != HT_REDUCE && o->collective != HT_GATHER);
    MPI_Count count = ht_block_count(&o->received, rank);

    if (!sends || !receives)
        return (sends ? o->from : o->to) && (sends ? o->from : o->to) != MPI_IN_PLACE;
    if (o->from == o->to || (o->collective == HT_ALLGATHERV && !o->displs))
        return false;
    if (o->from == MPI_IN_PLACE || o->to == MPI_IN_PLACE)
        return o->from && o->to && (o->to == MPI_IN_PLACE) == (o->collective == HT_SCATTER);
    if (ht_reduces(o->collective))
        return o->from && (o->to || count == 0);
    return (o->from || o->sent.count == 0) && o->to &&
           ht_bytes_of(o->sent.count, o->sent.type) == ht_bytes_of(count, o->received.type);
}

bool ht_offer_suits(struct ht_call *o, const hiertopo_hier *hier, int room[])
{
    if (ht_reduces(o->collective) && ht_check_op(hier, o->received.type, o->op) != HIERTOPO_SUCCESS)
        return false;
    return narrow(o, hier->size, room) && has_plain_buffers(o, hier->rank);
}

int ht_offer_perform(const struct ht_call *o, hiertopo_hier *hier)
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
