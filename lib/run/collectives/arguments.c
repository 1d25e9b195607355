#include "run/collectives/arguments.h"

#include "base/integers.h"
#include "coll/data.h"
#include "coll/reduction.h"

#include <hiertopo/coll.h>

static const struct {
    enum ht_collective_kind collective;
    bool has_blocks;
    bool has_counts;
} kinds[] = {
    [HT_OFFER_REDUCE] = {HT_REDUCE, false, false},
    [HT_OFFER_ALLREDUCE] = {HT_ALLREDUCE, false, false},
    [HT_OFFER_SCAN] = {HT_SCAN, false, false},
    [HT_OFFER_EXSCAN] = {HT_SCAN, false, false},
    [HT_OFFER_REDUCE_SCATTER] = {HT_REDUCE_SCATTER, true, true},
    [HT_OFFER_REDUCE_SCATTER_BLOCK] = {HT_REDUCE_SCATTER, true, false},
    [HT_OFFER_BCAST] = {HT_BCAST, false, false},
    [HT_OFFER_GATHER] = {HT_GATHER, true, false},
    [HT_OFFER_SCATTER] = {HT_GATHER, true, false},
    [HT_OFFER_ALLGATHER] = {HT_ALLGATHER, true, false},
    [HT_OFFER_ALLGATHERV] = {HT_ALLGATHER, true, true},
    [HT_OFFER_ALLTOALL] = {HT_ALLTOALL, true, false},
};

static bool reduces(const struct ht_offer *o)
{
    return o->kind <= HT_OFFER_REDUCE_SCATTER_BLOCK;
}

/* Negative for bad arguments. */
static int64_t bytes_of(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0;

    if (count < 0 || type == MPI_DATATYPE_NULL)
        return -1;
    PMPI_Type_size_x(type, &size);
    return ht_product(count, size);
}

/* Only the root has the other side of a gather or scatter. */
static int64_t own_bytes(const struct ht_offer *o)
{
    bool by_sent = o->kind == HT_OFFER_GATHER
                       ? o->from != MPI_IN_PLACE
                       : o->kind == HT_OFFER_SCATTER && o->to == MPI_IN_PLACE;

    return by_sent ? bytes_of(o->send_count, o->send_type) : bytes_of(o->count, o->type);
}

static void measure_blocks(const struct ht_offer *o, int size, struct ht_coll_call *call)
{
    int64_t total = 0;
    int64_t largest = 0;

    for (int rank = 0; (o->counts || o->counts_c) && rank < size; rank++) {
        int64_t count = o->counts ? o->counts[rank] : o->counts_c[rank];

        if (count < 0 || __builtin_add_overflow(total, count, &total))
            return;
        largest = count > largest ? count : largest;
    }
    call->bytes = bytes_of(total, o->type);
    call->largest = bytes_of(largest, o->type);
}

struct ht_coll_call ht_offer_measure(const struct ht_offer *o)
{
    struct ht_coll_call call = {.collective = kinds[o->kind].collective};
    int is_inter = 1;
    int size = 0;

    if (o->comm != MPI_COMM_NULL)
        PMPI_Comm_test_inter(o->comm, &is_inter);
    if (!is_inter)
        PMPI_Comm_size(o->comm, &size);
    if (size < 2 || o->root < 0 || o->root >= size || (reduces(o) && o->op == MPI_OP_NULL))
        return call;

    if (kinds[o->kind].has_counts) {
        measure_blocks(o, size, &call);
    } else if (kinds[o->kind].has_blocks) {
        call.largest = own_bytes(o);
        call.bytes = ht_product(call.largest, size);
    } else {
        call.bytes = own_bytes(o);
    }
    call.bytes = call.bytes > 0 ? call.bytes : 0;
    return call;
}

int64_t ht_offer_shape(const struct ht_offer *o, int64_t bytes)
{
    MPI_Count shape[6] = {bytes};

    if (reduces(o)) {
        PMPI_Type_size_x(o->type, &shape[1]);
        PMPI_Type_get_extent_x(o->type, &shape[2], &shape[3]);
        PMPI_Type_get_true_extent_x(o->type, &shape[4], &shape[5]);
    }
    return (int64_t)(ht_hash_bytes(0, shape, sizeof shape) >> 1);
}

static bool fits_int(int64_t number)
{
    return number >= INT_MIN && number <= INT_MAX;
}

static bool narrow(struct ht_offer *o, int size, int room[])
{
    for (int rank = 0; o->counts_c && rank < size; rank++) {
        int64_t displacement = o->displs_c ? o->displs_c[rank] : 0;

        if (!fits_int(o->counts_c[rank]) || !fits_int(displacement))
            return false;
        room[rank] = (int)o->counts_c[rank];
        room[size + rank] = (int)displacement;
    }
    o->counts = o->counts_c ? room : o->counts;
    o->displs = o->displs_c ? room + size : o->displs;
    return fits_int(o->count) && fits_int(o->send_count);
}

/* MPI checks null and aliased buffers, and tolerates blocks that do not match in its own way. */
static bool has_plain_buffers(const struct ht_offer *o, int rank)
{
    bool is_root = rank == o->root;
    bool sends = o->kind != HT_OFFER_BCAST && (is_root || o->kind != HT_OFFER_SCATTER);
    bool receives = is_root || (o->kind != HT_OFFER_REDUCE && o->kind != HT_OFFER_GATHER);
    MPI_Count count = kinds[o->kind].has_counts ? o->counts[rank] : o->count;

    if (!sends || !receives)
        return (sends ? o->from : o->to) && (sends ? o->from : o->to) != MPI_IN_PLACE;
    if (o->from == o->to || (o->kind == HT_OFFER_ALLGATHERV && !o->displs))
        return false;
    if (o->from == MPI_IN_PLACE || o->to == MPI_IN_PLACE)
        return o->from && o->to && (o->to == MPI_IN_PLACE) == (o->kind == HT_OFFER_SCATTER);
    if (reduces(o))
        return o->from && (o->to || count == 0);
    return (o->from || o->send_count == 0) && o->to &&
           bytes_of(o->send_count, o->send_type) == bytes_of(count, o->type);
}

bool ht_offer_suits(struct ht_offer *o, const hiertopo_hier *hier, int room[])
{
    if (reduces(o) && ht_check_op(hier, o->type, o->op) != HIERTOPO_SUCCESS)
        return false;
    return narrow(o, hier->size, room) && has_plain_buffers(o, hier->rank);
}

int ht_offer_perform(const struct ht_offer *o, hiertopo_hier *hier)
{
    const int sent = (int)o->send_count;
    const int count = (int)o->count;

    switch (o->kind) {
    case HT_OFFER_REDUCE:
        return hiertopo_reduce(o->from, o->to, count, o->type, o->op, o->root, hier);
    case HT_OFFER_ALLREDUCE:
        return hiertopo_allreduce(o->from, o->to, count, o->type, o->op, hier);
    case HT_OFFER_SCAN:
        return hiertopo_scan(o->from, o->to, count, o->type, o->op, hier);
    case HT_OFFER_EXSCAN:
        return hiertopo_exscan(o->from, o->to, count, o->type, o->op, hier);
    case HT_OFFER_REDUCE_SCATTER:
        return hiertopo_reduce_scatter(o->from, o->to, o->counts, o->type, o->op, hier);
    case HT_OFFER_REDUCE_SCATTER_BLOCK:
        return hiertopo_reduce_scatter_block(o->from, o->to, count, o->type, o->op, hier);
    case HT_OFFER_BCAST:
        return hiertopo_bcast(o->to, count, o->type, o->root, hier);
    case HT_OFFER_GATHER:
        return hiertopo_gather(o->from, sent, o->send_type, o->to, count, o->type, o->root, hier);
    case HT_OFFER_SCATTER:
        return hiertopo_scatter(o->from, sent, o->send_type, o->to, count, o->type, o->root, hier);
    case HT_OFFER_ALLGATHER:
        return hiertopo_allgather(o->from, sent, o->send_type, o->to, count, o->type, hier);
    case HT_OFFER_ALLGATHERV:
        return hiertopo_allgatherv(o->from, sent, o->send_type, o->to, o->counts, o->displs,
                                   o->type, hier);
    default:
        return hiertopo_alltoall(o->from, sent, o->send_type, o->to, count, o->type, hier);
    }
}
