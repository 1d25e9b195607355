#include "coll/plan.h"

#include "base/alloc.h"
#include "base/integers.h"
#include "base/log.h"
#include "coll/stages.h"

/* Two, for programs that alternate between two exchanges; and a prime, to miss no step of a loop.
 */
#define TRIES_IN_VAIN 2
#define CALLS_BETWEEN_TRIES 61

static bool needs_scratch(struct ht_coll_call call, enum ht_path path)
{
    if (path == HT_PATH_MPI || path == HT_PATH_DIRECT || call.collective == HT_BARRIER)
        return false;
    if (path != HT_PATH_PIPELINE)
        return call.collective != HT_BCAST && call.collective != HT_ALLREDUCE;
    return call.bytes <= HT_SCRATCH_SIZE ||
           (call.collective != HT_BCAST && call.collective != HT_ALLGATHER);
}

static int allocate_scratch(hiertopo_hier *hier)
{
    size_t capacity = 0;

    HT_TRY(HT_ALLOC(hier->counts, hier->size));
    HT_TRY(HT_ALLOC(hier->displacements, hier->size));
    /* Not zeroed, so that only the pages in use take real memory. */
    return HT_RESERVE(hier->scratch, capacity, HT_SCRATCH_SIZE);
}

static int reserve_scratch(hiertopo_hier *hier)
{
    int64_t failed = allocate_scratch(hier) != HIERTOPO_SUCCESS;

    HT_TRY(ht_combine_numbers(hier, &failed, 1, MPI_MAX));
    if (failed) {
        ht_log("a rank has no scratch memory: collectives on this hierarchy are now MPI's own");
        hier->coll = HT_COLL_FLAT;
        free(hier->scratch);
        hier->scratch = NULL;
    }
    return HIERTOPO_SUCCESS;
}

int ht_coll_plan(hiertopo_hier *hier, struct ht_coll_call call, struct ht_coll_choice *choice)
{
    *choice = (struct ht_coll_choice){.path = HT_PATH_MPI};
    if (hier->coll == HT_COLL_FLAT)
        return HIERTOPO_SUCCESS;
    if (hier->coll == HT_COLL_AUTO)
        call.paths |= HT_PATH_MPI;
    else if (call.paths != HT_PATH_DIRECT) /* which is no hierarchical path */
        call.paths &= ~HT_PATH_DIRECT;

    struct ht_coll_choice best = ht_choose_path(hier->grouping, call);
    if (!hier->scratch && needs_scratch(call, best.path))
        HT_TRY(reserve_scratch(hier));
    if (hier->coll != HT_COLL_FLAT)
        *choice = best;
    return HIERTOPO_SUCCESS;
}

bool ht_sizes_are_worth_learning(hiertopo_hier *hier, enum ht_collective_kind kind)
{
    const unsigned in_vain = hier->calls_in_vain[kind]++;

    return in_vain < TRIES_IN_VAIN || in_vain % CALLS_BETWEEN_TRIES == 0;
}

static void common_multiple(void *in, void *inout, int *count, MPI_Datatype *type)
{
    const uint64_t *a = in;
    uint64_t *b = inout;

    (void)type;
    for (int i = 0; i < *count; i++)
        b[i] *= a[i] / ht_gcd(a[i], b[i]);
}

int ht_coll_plan_for_type(hiertopo_hier *hier, struct ht_coll_call call, struct ht_type type,
                          struct ht_coll_choice *choice)
{
    MPI_Op op;

    HT_TRY(ht_coll_plan(hier, call, choice));
    if (choice->path != HT_PATH_PIPELINE || call.bytes <= HT_SCRATCH_SIZE)
        return HIERTOPO_SUCCESS;

    call.grain = type.size;
    HT_TRY_MPI(MPI_Op_create(common_multiple, true, &op));
    int status = ht_combine_numbers(hier, &call.grain, 1, op);
    MPI_Op_free(&op);
    HT_TRY(status);
    if (call.grain > choice->segment)
        HT_TRY(ht_coll_plan(hier, call, choice));
    choice->segment -= choice->segment % call.grain;
    return HIERTOPO_SUCCESS;
}
