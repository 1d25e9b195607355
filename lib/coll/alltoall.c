/* Alltoall: plain, v and w. Short blocks share messages between groups. Long ones gain nothing from
 * that, and go straight between their two ends. */
#include "coll/pack.h"
#include "coll/pipeline.h"
#include "coll/plan.h"

#include <hiertopo/coll.h>
#include <string.h>

#define FEWEST_IN_FLIGHT 4 /* two receives and two sends */

struct exchange {
    hiertopo_hier *hier;
    enum ht_collective_kind kind;
    struct ht_coll_blocks out;
    struct ht_coll_blocks in;
    bool in_place;
    int64_t largest; /* block, of any rank */
    struct ht_coll_choice choice;
};

/* Even groups: a virtual rank is a number with one digit for each stage. Each stage exchanges the
 * leading digit of the entries' destinations for that of their sources, and moves it to the end. */
static int exchange_in_lanes(struct ht_pack *pack)
{
    const hiertopo_hier *hier = pack->hier;

    for (const struct ht_stage *stage = hier->top + 1; stage != hier->stages;) {
        stage--;

        int entries = hier->size / stage->parts.count;
        HT_TRY_MPI(MPI_Alltoall(pack->held, entries * pack->stride, MPI_BYTE, pack->spare,
                                entries * pack->stride, MPI_BYTE, stage->comm));
        ht_pack_swap(pack);
        ht_pack_transpose(pack, stage->parts.count, entries);
    }
    return HIERTOPO_SUCCESS;
}

/* A leader holds [source][destination] for its own sources, and ends with [destination][source]
 * for its own destinations. Each other leader sends it a strip of columns of that. */
static int exchange_at_top(struct ht_pack *pack)
{
    const hiertopo_hier *hier = pack->hier;
    const struct ht_stage *top = hier->top;
    int rows = ht_grouping_members(hier->grouping, top->level - 1, top->rank).count;

    ht_pack_transpose(pack, rows, hier->size);
    ht_size_parts(hier, top, rows * pack->stride);

    HT_TRY_MPI(MPI_Alltoallv(pack->held, hier->counts, hier->displacements, MPI_BYTE, pack->spare,
                             hier->counts, hier->displacements, MPI_BYTE, top->comm));
    for (int part = 0; part < top->parts.count; part++) {
        int width = hier->counts[part] / rows;
        int start = hier->displacements[part];

        for (int row = 0; row < rows; row++)
            memcpy(pack->held + row * hier->size * pack->stride + start / rows,
                   pack->spare + start + row * width, (size_t)width);
    }
    return HIERTOPO_SUCCESS;
}

static int exchange_by_leaders(struct ht_pack *pack)
{
    const hiertopo_hier *hier = pack->hier;
    int row = hier->size * pack->stride;

    HT_TRY(ht_gather_stages(pack, row, hier->top, 0));
    if (ht_is_top_leader(hier))
        HT_TRY(exchange_at_top(pack));
    return ht_scatter_stages(pack, row, hier->top, 0);
}

/* In each step the two virtual ranks that add up to it swap their blocks. */
static int exchange_in_place(const struct exchange *x)
{
    const hiertopo_hier *hier = x->hier;

    for (int step = 0; step < hier->size; step++) {
        int peer =
            ht_grouping_rank(hier->grouping, ht_position_from(hier->vrank, hier->size, step));
        struct ht_data block = ht_block(&x->in, peer);

        if (peer != hier->rank && ht_bytes(block) > 0)
            HT_TRY_MPI(MPI_Sendrecv_replace(block.at, block.count, block.type.mpi, peer,
                                            HT_TAG_COLLECTIVE, peer, HT_TAG_COLLECTIVE,
                                            hier->messages, MPI_STATUS_IGNORE));
    }
    return HIERTOPO_SUCCESS;
}

/* Near and far peers are in flight together, so that the slowest link never waits. */
static int exchange_directly(const struct exchange *x)
{
    const hiertopo_hier *hier = x->hier;
    int stride = ht_spreading_stride(hier->size);
    int depth = (int)ht_lesser(HT_EXCHANGE_WINDOW / x->largest, HT_IN_FLIGHT);
    struct ht_pipeline p;

    ht_pipeline_open(&p, hier, MPI_OP_NULL, false,
                     depth > FEWEST_IN_FLIGHT ? depth : FEWEST_IN_FLIGHT);
    for (int i = 1, ahead = hier->vrank, behind = ahead; i < hier->size; i++) {
        ahead = ht_rank_from(ahead, hier->size, stride);
        behind = ht_position_from(stride, hier->size, behind);

        int receiver = ht_grouping_rank(hier->grouping, ahead);
        int sender = ht_grouping_rank(hier->grouping, behind);
        HT_TRY(ht_pipeline_receive(&p, ht_block(&x->in, sender), sender));
        HT_TRY(ht_pipeline_send(&p, ht_block(&x->out, receiver), receiver));
    }
    HT_TRY(ht_copy_data(hier, ht_block(&x->out, hier->rank), ht_block(&x->in, hier->rank)));
    return ht_pipeline_finish(&p);
}

static int exchange(const struct exchange *x)
{
    if (x->largest == 0)
        return HIERTOPO_SUCCESS;
    if (x->choice.path == HT_PATH_DIRECT)
        return x->in_place ? exchange_in_place(x) : exchange_directly(x);

    struct ht_pack pack = ht_pack_of(x->hier, x->largest);
    HT_TRY(ht_pack_blocks(&pack, &x->out));
    HT_TRY(x->choice.path == HT_PATH_LANES ? exchange_in_lanes(&pack) : exchange_by_leaders(&pack));
    return ht_unpack_blocks(&pack, &x->in);
}

static int possible_paths(const struct exchange *x)
{
    const hiertopo_hier *hier = x->hier;
    int64_t rows = ht_grouping_largest(hier->grouping, hier->top->level - 1);
    int paths = x->in_place && hier->coll == HT_COLL_AUTO ? 0 : HT_PATH_DIRECT;

    if (ht_pack_fits(x->largest, rows * hier->size))
        paths |= HT_PATH_STAGES;
    if (hier->even && ht_pack_fits(x->largest, hier->size))
        paths |= HT_PATH_LANES;
    return paths;
}

/* Where blocks vary, no rank knows the largest alone. Finding out must pay for the shortest. */
static bool may_learn_sizes(hiertopo_hier *hier, enum ht_collective_kind kind)
{
    struct ht_coll_call shortest = {.collective = kind, .bytes = hier->size, .largest = 1};

    return hier->coll == HT_COLL_HIER ||
           (ht_sizes_are_worth_learning(hier, kind) && ht_gain(hier->grouping, shortest) > 0);
}

static int plan(struct exchange *x)
{
    hiertopo_hier *hier = x->hier;

    if (x->in_place)
        x->out = x->in;
    HT_TRY(ht_check_match(ht_block(&x->out, hier->rank), ht_block(&x->in, hier->rank)));
    x->choice.path = HT_PATH_MPI;
    if (hier->coll == HT_COLL_FLAT || (x->in.counts && !may_learn_sizes(hier, x->kind)))
        return HIERTOPO_SUCCESS;

    int64_t most[] = {x->out.largest, x->out.total, x->out.filled};
    if (x->in.counts)
        HT_TRY(ht_combine_numbers(hier, most, HT_COUNT(most), MPI_MAX));
    x->largest = most[0];

    struct ht_coll_call call = {x->kind, possible_paths(x),   most[1], most[0],
                                0,       hier->size - most[2]};
    if (x->in.counts && ht_gain(hier->grouping, call) > 0)
        ht_sizes_have_paid(hier, x->kind);
    return ht_coll_plan(hier, call, &x->choice);
}

int hiertopo_alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                      int recvcount, MPI_Datatype recvtype, hiertopo_hier *hier)
{
    struct exchange x = {.hier = hier, .kind = HT_ALLTOALL, .in_place = sendbuf == MPI_IN_PLACE};

    HT_TRY(ht_check_hier(hier));
    HT_TRY(ht_blocks_of(hier, recvbuf, recvcount, recvtype, &x.in));
    if (!x.in_place)
        HT_TRY(ht_blocks_of(hier, sendbuf, sendcount, sendtype, &x.out));
    HT_TRY(plan(&x));
    if (x.choice.path == HT_PATH_MPI)
        return ht_mpi_status(
            MPI_Alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, hier->all));
    return exchange(&x);
}

int hiertopo_alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                       MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                       const int rdispls[], MPI_Datatype recvtype, hiertopo_hier *hier)
{
    struct exchange x = {.hier = hier, .kind = HT_ALLTOALLV, .in_place = sendbuf == MPI_IN_PLACE};

    HT_TRY(ht_check_hier(hier));
    HT_TRY(ht_blocks_of_v(hier, recvbuf, recvcounts, rdispls, recvtype, &x.in));
    if (!x.in_place)
        HT_TRY(ht_blocks_of_v(hier, sendbuf, sendcounts, sdispls, sendtype, &x.out));
    HT_TRY(plan(&x));
    if (x.choice.path == HT_PATH_MPI)
        return ht_mpi_status(MPI_Alltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                                           recvcounts, rdispls, recvtype, hier->all));
    return exchange(&x);
}

int hiertopo_alltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                       const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                       const int rdispls[], const MPI_Datatype recvtypes[], hiertopo_hier *hier)
{
    struct exchange x = {.hier = hier, .kind = HT_ALLTOALLW, .in_place = sendbuf == MPI_IN_PLACE};

    HT_TRY(ht_check_hier(hier));
    HT_TRY(ht_blocks_of_w(hier, recvbuf, recvcounts, rdispls, recvtypes, &x.in));
    if (!x.in_place)
        HT_TRY(ht_blocks_of_w(hier, sendbuf, sendcounts, sdispls, sendtypes, &x.out));
    HT_TRY(plan(&x));
    if (x.choice.path == HT_PATH_MPI)
        return ht_mpi_status(MPI_Alltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf,
                                           recvcounts, rdispls, recvtypes, hier->all));
    return exchange(&x);
}
