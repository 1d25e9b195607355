/* Allgather, plain and v. On each path a block enters each group once. */
#include "coll/pack.h"
#include "coll/pipeline.h"
#include "coll/plan.h"

#include <hiertopo/coll.h>

/* Even groups: every lane gathers across the outermost level first, while the data is least. */
static int gather_in_lanes(struct ht_pack *pack)
{
    const hiertopo_hier *hier = pack->hier;
    int held = 1;

    for (const struct ht_stage *stage = hier->top + 1; stage != hier->stages;) {
        int bytes = held * pack->stride;

        stage--;
        HT_TRY_MPI(
            MPI_Allgather(pack->held, bytes, MPI_BYTE, pack->spare, bytes, MPI_BYTE, stage->comm));
        ht_pack_swap(pack);
        ht_pack_transpose(pack, stage->parts.count, held);
        held *= stage->parts.count;
    }
    return HIERTOPO_SUCCESS;
}

static int gather_by_leaders(struct ht_pack *pack)
{
    const hiertopo_hier *hier = pack->hier;

    HT_TRY(ht_gather_stages(pack, pack->stride, hier->top, 0));
    if (ht_is_top_leader(hier)) {
        ht_size_parts(hier, hier->top, pack->stride);
        HT_TRY_MPI(MPI_Allgatherv(pack->held, hier->counts[hier->top->rank], MPI_BYTE, pack->spare,
                                  hier->counts, hier->displacements, MPI_BYTE, hier->top->comm));
    }
    ht_pack_swap(pack);

    const struct ht_stage *stage = hier->stages;
    while (stage->rank == 0 && stage + 1 < hier->top)
        stage++;
    for (stage++; stage != hier->stages; stage--)
        HT_TRY_MPI(MPI_Bcast(pack->held, hier->size * pack->stride, MPI_BYTE, 0, stage[-1].comm));
    return HIERTOPO_SUCCESS;
}

/* Each block is broadcast from its own rank, straight from and to its place. */
static int gather_in_pipeline(const hiertopo_hier *hier, const struct ht_coll_blocks *blocks,
                              struct ht_coll_choice choice)
{
    int length = (int)ht_lesser(choice.segment / blocks->each.type.size, INT_MAX);
    struct ht_block_cursor cursor = ht_first_segments(hier, blocks, length);
    struct ht_segment segment = {0};
    struct ht_pipeline p;

    ht_pipeline_open(&p, hier, MPI_OP_NULL, true, choice.depth);
    for (int64_t at; ht_next_segment(&cursor, &segment.data, &at);) {
        struct ht_route route = {choice.chain_level, cursor.vrank, cursor.vrank};

        HT_TRY(ht_pipeline_start(&p, segment, &route));
    }
    return ht_pipeline_finish(&p);
}

static int gather_packed(const hiertopo_hier *hier, const struct ht_coll_blocks *blocks,
                         struct ht_coll_choice choice)
{
    struct ht_coll_blocks packed = {.each = ht_raw(hier->scratch, 0),
                                    .counts = hier->counts,
                                    .displacements = hier->displacements,
                                    .largest = blocks->largest};

    for (int rank = 0; rank < hier->size; rank++) {
        hier->counts[rank] = (int)ht_bytes(ht_block(blocks, rank));
        hier->displacements[rank] = (int)packed.total;
        packed.total += hier->counts[rank];
    }
    HT_TRY(ht_copy_data(hier, ht_block(blocks, hier->rank), ht_block(&packed, hier->rank)));
    HT_TRY(gather_in_pipeline(hier, &packed, choice));
    for (int rank = 0; rank < hier->size; rank++)
        HT_TRY(ht_copy_data(hier, ht_block(&packed, rank), ht_block(blocks, rank)));
    return HIERTOPO_SUCCESS;
}

static int plan(hiertopo_hier *hier, const struct ht_coll_blocks *blocks,
                struct ht_coll_choice *choice)
{
    struct ht_coll_call call = {
        HT_ALLGATHER, HT_PATH_PIPELINE, blocks->total, blocks->largest, 0, 0};

    if (ht_pack_fits(blocks->largest, hier->size))
        call.paths |= HT_PATH_STAGES;
    return ht_coll_plan_for_type(hier, call, blocks->each.type, choice);
}

static int allgather(const hiertopo_hier *hier, struct ht_data own,
                     const struct ht_coll_blocks *blocks, struct ht_coll_choice choice)
{
    if (blocks->largest == 0)
        return HIERTOPO_SUCCESS;
    if (choice.path == HT_PATH_PIPELINE) {
        HT_TRY(ht_copy_data(hier, own, ht_block(blocks, hier->rank)));
        return ht_cuts_elements(choice, blocks->each.type)
                   ? gather_packed(hier, blocks, choice)
                   : gather_in_pipeline(hier, blocks, choice);
    }

    struct ht_pack pack = ht_pack_of(hier, blocks->largest);
    HT_TRY(ht_copy_data(hier, own, ht_pack_entry(&pack, 0, own)));
    HT_TRY(hier->even ? gather_in_lanes(&pack) : gather_by_leaders(&pack));
    return ht_unpack_blocks(&pack, blocks);
}

int hiertopo_allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                       int recvcount, MPI_Datatype recvtype, hiertopo_hier *hier)
{
    struct ht_coll_choice choice;
    struct ht_coll_blocks blocks;
    struct ht_data own;

    HT_TRY(ht_check_hier(hier));
    HT_TRY(ht_blocks_of(hier, recvbuf, recvcount, recvtype, &blocks));
    HT_TRY(ht_own_data(hier, sendbuf, sendcount, sendtype, &blocks, &own));
    HT_TRY(plan(hier, &blocks, &choice));
    if (choice.path == HT_PATH_MPI)
        return ht_mpi_status(
            MPI_Allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, hier->all));
    return allgather(hier, own, &blocks, choice);
}

int hiertopo_allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                        const int recvcounts[], const int displs[], MPI_Datatype recvtype,
                        hiertopo_hier *hier)
{
    struct ht_coll_choice choice;
    struct ht_coll_blocks blocks;
    struct ht_data own;

    HT_TRY(ht_check_hier(hier));
    HT_TRY(ht_blocks_of_v(hier, recvbuf, recvcounts, displs, recvtype, &blocks));
    HT_TRY(ht_own_data(hier, sendbuf, sendcount, sendtype, &blocks, &own));
    HT_TRY(plan(hier, &blocks, &choice));
    if (choice.path == HT_PATH_MPI)
        return ht_mpi_status(MPI_Allgatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                                            displs, recvtype, hier->all));
    return allgather(hier, own, &blocks, choice);
}
