/* Alltoall: plain, v and w. Small blocks share messages between groups. Those too large for the
 * scratch memory would gain nothing from that, and go straight between their two ends. */
#include "coll/route.h"

#include <hiertopo/coll.h>
#include <string.h>

/* All that one group has for another goes as one message up to this size. Lanes pay once each of
 * their messages reaches it. */
#define MESSAGE (8 << 10)

enum path {
    FLAT,
    BY_LEADERS,
    IN_LANES,
    IN_PAIRS
};

struct exchange {
    hiertopo_hier *hier;
    struct ht_blocks out;
    struct ht_blocks in;
    bool in_place;
    int64_t largest; /* block, of any rank */
    enum path path;
};

/* Even groups: a virtual rank is a number with one digit for each stage. Each stage trades the
 * leading digit of the slots' destinations for that of their sources, and moves it to the end. */
static int trade_in_lanes(struct ht_cargo *cargo)
{
    const hiertopo_hier *hier = cargo->hier;

    for (const struct ht_stage *stage = hier->top + 1; stage != hier->stages;) {
        stage--;

        int slots = hier->size / stage->parts.count;
        int status =
            ht_mpi_status(MPI_Alltoall(cargo->held, slots * cargo->slot, MPI_BYTE, cargo->spare,
                                       slots * cargo->slot, MPI_BYTE, stage->comm));
        if (status != HIERTOPO_SUCCESS)
            return status;
        ht_cargo_swap(cargo);
        ht_cargo_transpose(cargo, stage->parts.count, slots);
    }
    return HIERTOPO_SUCCESS;
}

/* A leader holds [source][destination] for its own sources, and ends with [destination][source]
 * for its own destinations. Each other leader sends it a strip of columns of that. */
static int trade_at_top(struct ht_cargo *cargo)
{
    const hiertopo_hier *hier = cargo->hier;
    const struct ht_stage *top = hier->top;
    int rows = ht_layout_members(hier->layout, top->level - 1, top->rank).count;

    ht_cargo_transpose(cargo, rows, hier->size);
    ht_size_parts(hier, top, rows * cargo->slot);

    int status = ht_mpi_status(MPI_Alltoallv(cargo->held, hier->counts, hier->displacements,
                                             MPI_BYTE, cargo->spare, hier->counts,
                                             hier->displacements, MPI_BYTE, top->comm));
    for (int part = 0; status == HIERTOPO_SUCCESS && part < top->parts.count; part++) {
        int width = hier->counts[part] / rows;
        int start = hier->displacements[part];

        for (int row = 0; row < rows; row++)
            memcpy(cargo->held + row * hier->size * cargo->slot + start / rows,
                   cargo->spare + start + row * width, (size_t)width);
    }
    return status;
}

static int trade_by_leaders(struct ht_cargo *cargo)
{
    const hiertopo_hier *hier = cargo->hier;
    int row = hier->size * cargo->slot;

    int status = ht_climb(cargo, row, hier->top, 0);
    if (status == HIERTOPO_SUCCESS && ht_is_top_leader(hier))
        status = trade_at_top(cargo);
    return status == HIERTOPO_SUCCESS ? ht_descend(cargo, row, hier->top, 0) : status;
}

/* In each step the two virtual ranks that add up to it meet, so a group talks to few others. */
static int trade_in_pairs(const struct exchange *x)
{
    const hiertopo_hier *hier = x->hier;
    int status = HIERTOPO_SUCCESS;

    for (int step = 0; status == HIERTOPO_SUCCESS && step < hier->size; step++) {
        int peer = ht_layout_rank(hier->layout, ht_position_from(hier->vrank, hier->size, step));
        struct ht_data out = ht_block(&x->out, peer);
        struct ht_data in = ht_block(&x->in, peer);

        if (peer == hier->rank || (ht_bytes(out) == 0 && ht_bytes(in) == 0))
            status = ht_transfer(hier, out, in);
        else if (x->in_place)
            status = ht_mpi_status(MPI_Sendrecv_replace(in.at, in.count, in.type.mpi, peer, 0, peer,
                                                        0, hier->all, MPI_STATUS_IGNORE));
        else
            status = ht_sendrecv(hier, out, peer, in, peer);
    }
    return status;
}

static enum path choose(const hiertopo_hier *hier, int64_t largest, int64_t total)
{
    if (!ht_takes_padded(hier, HT_ALLTOALL, largest, total))
        return FLAT;

    int64_t rows = ht_layout_largest(hier->layout, hier->top->level - 1);
    if (ht_cargo_fits(largest, rows * hier->size) &&
        (!hier->even || largest <= MESSAGE / (rows * rows)))
        return BY_LEADERS;
    if (hier->even && ht_cargo_fits(largest, hier->size))
        return hier->coll == HT_COLL_HIER || largest * rows >= MESSAGE ? IN_LANES : FLAT;
    return hier->coll == HT_COLL_HIER ? IN_PAIRS : FLAT;
}

static int trade(const struct exchange *x)
{
    if (x->largest == 0)
        return HIERTOPO_SUCCESS;
    if (x->path == IN_PAIRS)
        return trade_in_pairs(x);

    struct ht_cargo cargo = ht_cargo_of(x->hier, x->largest);
    int status = ht_cargo_pack(&cargo, &x->out);
    if (status == HIERTOPO_SUCCESS)
        status = x->path == BY_LEADERS ? trade_by_leaders(&cargo) : trade_in_lanes(&cargo);
    return status == HIERTOPO_SUCCESS ? ht_cargo_unpack(&cargo, &x->in) : status;
}

/* `status` is that of describing the blocks. Where they vary, no rank knows the slot size alone. */
static int plan(struct exchange *x, int status)
{
    hiertopo_hier *hier = x->hier;

    if (status != HIERTOPO_SUCCESS)
        return status;
    if (x->in_place)
        x->out = x->in;

    int64_t most[] = {x->out.largest, x->out.total};
    status = ht_check_match(ht_block(&x->out, hier->rank), ht_block(&x->in, hier->rank));
    if (status == HIERTOPO_SUCCESS && x->in.counts && hier->coll != HT_COLL_FLAT)
        status = ht_maximize(hier, most, HT_COUNT(most));
    x->largest = most[0];
    x->path = choose(hier, most[0], most[1]);
    return status;
}

int hiertopo_alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                      int recvcount, MPI_Datatype recvtype, hiertopo_hier *hier)
{
    struct exchange x = {.hier = hier, .in_place = sendbuf == MPI_IN_PLACE};

    int status = ht_check_hier(hier);
    if (status == HIERTOPO_SUCCESS)
        status = ht_blocks_of(hier, recvbuf, recvcount, recvtype, &x.in);
    if (status == HIERTOPO_SUCCESS && !x.in_place)
        status = ht_blocks_of(hier, sendbuf, sendcount, sendtype, &x.out);
    status = plan(&x, status);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (x.path == FLAT)
        return ht_mpi_status(
            MPI_Alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, hier->all));
    return trade(&x);
}

int hiertopo_alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                       MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                       const int rdispls[], MPI_Datatype recvtype, hiertopo_hier *hier)
{
    struct exchange x = {.hier = hier, .in_place = sendbuf == MPI_IN_PLACE};

    int status = ht_check_hier(hier);
    if (status == HIERTOPO_SUCCESS)
        status = ht_blocks_of_v(hier, recvbuf, recvcounts, rdispls, recvtype, &x.in);
    if (status == HIERTOPO_SUCCESS && !x.in_place)
        status = ht_blocks_of_v(hier, sendbuf, sendcounts, sdispls, sendtype, &x.out);
    status = plan(&x, status);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (x.path == FLAT)
        return ht_mpi_status(MPI_Alltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                                           recvcounts, rdispls, recvtype, hier->all));
    return trade(&x);
}

int hiertopo_alltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                       const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                       const int rdispls[], const MPI_Datatype recvtypes[], hiertopo_hier *hier)
{
    struct exchange x = {.hier = hier, .in_place = sendbuf == MPI_IN_PLACE};

    int status = ht_check_hier(hier);
    if (status == HIERTOPO_SUCCESS)
        status = ht_blocks_of_w(hier, recvbuf, recvcounts, rdispls, recvtypes, &x.in);
    if (status == HIERTOPO_SUCCESS && !x.in_place)
        status = ht_blocks_of_w(hier, sendbuf, sendcounts, sdispls, sendtypes, &x.out);
    status = plan(&x, status);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (x.path == FLAT)
        return ht_mpi_status(MPI_Alltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf,
                                           recvcounts, rdispls, recvtypes, hier->all));
    return trade(&x);
}
