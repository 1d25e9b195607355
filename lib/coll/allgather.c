/* Allgather, plain and v. On each path a block enters each group once. */
#include "coll/route.h"

#include <hiertopo/coll.h>

#define IN_FLIGHT 32

/* Even groups: every lane gathers across the outermost level first, while the data is least. */
static int gather_in_lanes(struct ht_cargo *cargo)
{
    const hiertopo_hier *hier = cargo->hier;
    int held = 1;

    for (const struct ht_stage *stage = hier->top + 1; stage != hier->stages;) {
        int bytes = held * cargo->slot;

        stage--;
        int status = ht_mpi_status(MPI_Allgather(cargo->held, bytes, MPI_BYTE, cargo->spare, bytes,
                                                 MPI_BYTE, stage->comm));
        if (status != HIERTOPO_SUCCESS)
            return status;
        ht_cargo_swap(cargo);
        ht_cargo_transpose(cargo, stage->parts.count, held);
        held *= stage->parts.count;
    }
    return HIERTOPO_SUCCESS;
}

static int gather_by_leaders(struct ht_cargo *cargo)
{
    const hiertopo_hier *hier = cargo->hier;

    int status = ht_climb(cargo, cargo->slot, hier->top, 0);
    if (status == HIERTOPO_SUCCESS && ht_is_top_leader(hier)) {
        ht_size_parts(hier, hier->top, cargo->slot);
        status = ht_mpi_status(MPI_Allgatherv(cargo->held, hier->counts[hier->top->rank], MPI_BYTE,
                                              cargo->spare, hier->counts, hier->displacements,
                                              MPI_BYTE, hier->top->comm));
    }
    ht_cargo_swap(cargo);

    const struct ht_stage *stage = hier->stages;
    while (stage->rank == 0 && stage + 1 < hier->top)
        stage++;
    for (stage++; status == HIERTOPO_SUCCESS && stage != hier->stages; stage--)
        status = ht_mpi_status(
            MPI_Bcast(cargo->held, hier->size * cargo->slot, MPI_BYTE, 0, stage[-1].comm));
    return status;
}

static int rank_behind(const hiertopo_hier *hier, int steps)
{
    return ht_layout_rank(hier->layout, ht_position_from(steps, hier->size, hier->vrank));
}

/* Large blocks go round the virtual ranks, straight from and to their places. In step s a rank
 * passes on the block from s behind it. Many are in flight, or each would wait out the latency of
 * the slowest link. */
static int pass_round(const hiertopo_hier *hier, struct ht_data own, const struct ht_blocks *blocks)
{
    int previous = rank_behind(hier, 1 % hier->size);
    int next = rank_behind(hier, hier->size - 1);
    MPI_Request receives[IN_FLIGHT];
    MPI_Request sends[IN_FLIGHT];
    int posted = 0;

    for (int slot = 0; slot < IN_FLIGHT; slot++)
        receives[slot] = sends[slot] = MPI_REQUEST_NULL;

    int status = ht_transfer(hier, own, ht_block(blocks, hier->rank));
    for (int step = 0; status == HIERTOPO_SUCCESS && step < hier->size - 1; step++) {
        struct ht_data out = ht_block(blocks, rank_behind(hier, step));
        int slot = step % IN_FLIGHT;

        status = ht_mpi_status(MPI_Wait(&receives[slot], MPI_STATUS_IGNORE));
        while (status == HIERTOPO_SUCCESS && posted < hier->size - 1 && posted - step < IN_FLIGHT) {
            struct ht_data in = ht_block(blocks, rank_behind(hier, ++posted));
            status = ht_mpi_status(MPI_Irecv(in.at, in.count, in.type.mpi, previous, 0, hier->all,
                                             &receives[posted % IN_FLIGHT]));
        }
        if (status == HIERTOPO_SUCCESS)
            status = ht_mpi_status(MPI_Wait(&sends[slot], MPI_STATUS_IGNORE));
        if (status == HIERTOPO_SUCCESS)
            status = ht_mpi_status(
                MPI_Isend(out.at, out.count, out.type.mpi, next, 0, hier->all, &sends[slot]));
    }
    for (int slot = 0; status == HIERTOPO_SUCCESS && slot < 2 * IN_FLIGHT; slot++)
        status =
            ht_mpi_status(MPI_Wait(&(slot % 2 ? sends : receives)[slot / 2], MPI_STATUS_IGNORE));
    return status;
}

static int allgather(const hiertopo_hier *hier, struct ht_data own, const struct ht_blocks *blocks)
{
    if (blocks->largest == 0)
        return HIERTOPO_SUCCESS;
    if (!ht_cargo_fits(blocks->largest, hier->size))
        return pass_round(hier, own, blocks);

    struct ht_cargo cargo = ht_cargo_of(hier, blocks->largest);
    int status = ht_transfer(hier, own, ht_cargo_slot(&cargo, 0, own));
    if (status == HIERTOPO_SUCCESS)
        status = hier->even ? gather_in_lanes(&cargo) : gather_by_leaders(&cargo);
    return status == HIERTOPO_SUCCESS ? ht_cargo_unpack(&cargo, blocks) : status;
}

int hiertopo_allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                       int recvcount, MPI_Datatype recvtype, hiertopo_hier *hier)
{
    struct ht_blocks blocks;
    struct ht_data own;

    int status = ht_check_hier(hier);
    if (status == HIERTOPO_SUCCESS)
        status = ht_blocks_of(hier, recvbuf, recvcount, recvtype, &blocks);
    if (status == HIERTOPO_SUCCESS)
        status = ht_own_data(hier, sendbuf, sendcount, sendtype, &blocks, &own);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (!ht_takes_hierarchy(hier, HT_ALLGATHER, blocks.largest))
        return ht_mpi_status(
            MPI_Allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, hier->all));
    return allgather(hier, own, &blocks);
}

int hiertopo_allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                        const int recvcounts[], const int displs[], MPI_Datatype recvtype,
                        hiertopo_hier *hier)
{
    struct ht_blocks blocks;
    struct ht_data own;

    int status = ht_check_hier(hier);
    if (status == HIERTOPO_SUCCESS)
        status = ht_blocks_of_v(hier, recvbuf, recvcounts, displs, recvtype, &blocks);
    if (status == HIERTOPO_SUCCESS)
        status = ht_own_data(hier, sendbuf, sendcount, sendtype, &blocks, &own);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (!ht_takes_padded(hier, HT_ALLGATHER, blocks.largest, blocks.total))
        return ht_mpi_status(MPI_Allgatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                                            displs, recvtype, hier->all));
    return allgather(hier, own, &blocks);
}
