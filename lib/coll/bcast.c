/* Barrier and broadcast. */
#include "coll/pipeline.h"
#include "coll/plan.h"
#include "coll/stages.h"

#include <hiertopo/coll.h>

/* In even groups every process goes through all stages, and nobody needs releasing. */
static int barrier_in_stages(const hiertopo_hier *hier, const struct ht_stage *stage)
{
    HT_TRY_MPI(MPI_Barrier(stage->comm));
    if (stage == hier->top)
        return HIERTOPO_SUCCESS;
    if (hier->even || stage->rank == 0)
        HT_TRY(barrier_in_stages(hier, stage + 1));
    if (!hier->even)
        HT_TRY_MPI(MPI_Barrier(stage->comm));
    return HIERTOPO_SUCCESS;
}

int hiertopo_barrier(hiertopo_hier *hier)
{
    struct ht_coll_choice choice;

    HT_TRY(ht_check_hier(hier));
    HT_TRY(ht_coll_plan(
        hier, (struct ht_coll_call){.collective = HT_BARRIER, .paths = HT_PATH_STAGES}, &choice));
    if (choice.path == HT_PATH_MPI)
        return ht_mpi_status(MPI_Barrier(hier->all));
    return barrier_in_stages(hier, hier->stages);
}

static int bcast_in_pipeline(const hiertopo_hier *hier, struct ht_data data, int root,
                             struct ht_coll_choice choice)
{
    int length = (int)ht_lesser(choice.segment / data.type.size, INT_MAX);
    int vrank = ht_grouping_vrank(hier->grouping, root);
    struct ht_pipeline p;

    ht_pipeline_open(&p, hier, MPI_OP_NULL, true, choice.depth);
    for (int64_t at = 0, turn = 0; at < data.count; at += length, turn++) {
        struct ht_route route = {choice.chain_level, vrank,
                                 ht_route_entry(hier->grouping, choice.entry_level, vrank, turn)};

        HT_TRY(ht_pipeline_start(&p, (struct ht_segment){.data = ht_part_of(data, at, length)},
                                 &route));
    }
    return ht_pipeline_finish(&p);
}

static int bcast_packed(const hiertopo_hier *hier, struct ht_data data, int root,
                        struct ht_coll_choice choice)
{
    struct ht_data packed = ht_raw(hier->scratch, ht_bytes(data));

    if (hier->rank == root)
        HT_TRY(ht_copy_data(hier, data, packed));
    HT_TRY(bcast_in_pipeline(hier, packed, root, choice));
    return hier->rank == root ? HIERTOPO_SUCCESS : ht_copy_data(hier, packed, data);
}

int hiertopo_bcast(void *buffer, int count, MPI_Datatype type, int root, hiertopo_hier *hier)
{
    struct ht_coll_call call = {.collective = HT_BCAST, .paths = HT_PATH_STAGES | HT_PATH_PIPELINE};
    struct ht_coll_choice choice;
    struct ht_data data;

    HT_TRY(ht_check_root(hier, root));
    HT_TRY(ht_data_of(buffer, count, type, &data));
    call.bytes = ht_bytes(data);
    if (call.bytes == 0)
        return HIERTOPO_SUCCESS;

    HT_TRY(ht_coll_plan_for_type(hier, call, data.type, &choice));
    if (choice.path == HT_PATH_MPI)
        return ht_mpi_status(MPI_Bcast(buffer, count, type, root, hier->all));
    if (choice.path == HT_PATH_STAGES)
        return ht_bcast_stages(hier, hier->stages, data, root);
    return ht_cuts_elements(choice, data.type) ? bcast_packed(hier, data, root, choice)
                                               : bcast_in_pipeline(hier, data, root, choice);
}
