/* Gather and scatter, plain and v. Small blocks are collected stage by stage. Those too large for
 * the scratch memory would gain nothing from that, and go straight between their two ends. */
#include "coll/route.h"

#include <hiertopo/coll.h>

struct rooted {
    const hiertopo_hier *hier;
    int root;
    struct ht_data own;
    struct ht_blocks blocks; /* on the root */
    int64_t largest;         /* block, of any rank */
    bool flat;
};

/* `status` is that of describing the root's blocks. */
static int plan(struct rooted *r, int status, const void *buffer, int count, MPI_Datatype type,
                bool varying)
{
    const hiertopo_hier *hier = r->hier;

    if (status == HIERTOPO_SUCCESS)
        status = ht_own_data(hier, buffer, count, type, hier->rank == r->root ? &r->blocks : NULL,
                             &r->own);
    if (status != HIERTOPO_SUCCESS)
        return status;

    /* Where not even the smallest blocks take the hierarchy, nobody need learn the largest. */
    r->flat = !ht_takes_hierarchy(hier, HT_GATHER, 0);
    if (r->flat)
        return HIERTOPO_SUCCESS;

    r->largest = varying ? r->blocks.largest : ht_bytes(r->own);
    if (varying)
        status = ht_spread(hier, hier->stages, ht_packed(&r->largest, sizeof r->largest), r->root);
    r->flat = !ht_takes_hierarchy(hier, HT_GATHER, r->largest) ||
              (hier->coll == HT_COLL_AUTO && !ht_cargo_fits(r->largest, hier->size));
    return status;
}

static int go_straight(const struct rooted *r, bool gathering)
{
    const hiertopo_hier *hier = r->hier;
    bool is_root = hier->rank == r->root;
    int status = HIERTOPO_SUCCESS;

    for (int vrank = 0; status == HIERTOPO_SUCCESS && vrank < (is_root ? hier->size : 1); vrank++) {
        int rank = is_root ? ht_layout_rank(hier->layout, vrank) : hier->rank;
        struct ht_data block = is_root ? ht_block(&r->blocks, rank) : r->own;

        if (ht_bytes(block) > 0)
            status = gathering ? ht_hand_over(hier, rank, r->own, r->root, block)
                               : ht_hand_over(hier, r->root, block, rank, r->own);
    }
    return status;
}

static int pass_cargo(const struct ht_cargo *cargo, int sender, int receiver)
{
    struct ht_data all = ht_packed(cargo->held, cargo->hier->size * cargo->slot);

    return ht_hand_over(cargo->hier, sender, all, receiver, all);
}

static int gather(const struct rooted *r)
{
    const hiertopo_hier *hier = r->hier;

    if (r->largest == 0 || !ht_cargo_fits(r->largest, hier->size))
        return go_straight(r, true);

    struct ht_cargo cargo = ht_cargo_of(hier, r->largest);
    int status = ht_transfer(hier, r->own, ht_cargo_slot(&cargo, 0, r->own));
    if (status == HIERTOPO_SUCCESS)
        status = ht_climb(&cargo, cargo.slot, hier->top + 1, r->root);
    if (status == HIERTOPO_SUCCESS)
        status = pass_cargo(&cargo, ht_stand_in(hier, r->root), r->root);
    if (status == HIERTOPO_SUCCESS && hier->rank == r->root)
        status = ht_cargo_unpack(&cargo, &r->blocks);
    return status;
}

static int scatter(const struct rooted *r)
{
    const hiertopo_hier *hier = r->hier;
    bool is_root = hier->rank == r->root;

    if (r->largest == 0 || !ht_cargo_fits(r->largest, hier->size))
        return go_straight(r, false);

    struct ht_cargo cargo = ht_cargo_of(hier, r->largest);
    int status = is_root ? ht_cargo_pack(&cargo, &r->blocks) : HIERTOPO_SUCCESS;
    if (status == HIERTOPO_SUCCESS)
        status = pass_cargo(&cargo, r->root, ht_stand_in(hier, r->root));
    if (status == HIERTOPO_SUCCESS)
        status = ht_descend(&cargo, cargo.slot, hier->top + 1, r->root);
    if (status != HIERTOPO_SUCCESS)
        return status;
    /* From the block itself, which in place leaves the root's constant buffer alone. */
    return ht_transfer(
        hier, is_root ? ht_block(&r->blocks, r->root) : ht_cargo_slot(&cargo, 0, r->own), r->own);
}

int hiertopo_gather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                    int recvcount, MPI_Datatype recvtype, int root, hiertopo_hier *hier)
{
    struct rooted r = {.hier = hier, .root = root};

    int status = ht_check_root(hier, root);
    if (status == HIERTOPO_SUCCESS && hier->rank == root)
        status = ht_blocks_of(hier, recvbuf, recvcount, recvtype, &r.blocks);
    status = plan(&r, status, sendbuf, sendcount, sendtype, false);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (r.flat)
        return ht_mpi_status(MPI_Gather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                                        root, hier->all));
    return gather(&r);
}

int hiertopo_gatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                     const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
                     hiertopo_hier *hier)
{
    struct rooted r = {.hier = hier, .root = root};

    int status = ht_check_root(hier, root);
    if (status == HIERTOPO_SUCCESS && hier->rank == root)
        status = ht_blocks_of_v(hier, recvbuf, recvcounts, displs, recvtype, &r.blocks);
    status = plan(&r, status, sendbuf, sendcount, sendtype, true);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (r.flat)
        return ht_mpi_status(MPI_Gatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs,
                                         recvtype, root, hier->all));
    return gather(&r);
}

int hiertopo_scatter(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                     int recvcount, MPI_Datatype recvtype, int root, hiertopo_hier *hier)
{
    struct rooted r = {.hier = hier, .root = root};

    int status = ht_check_root(hier, root);
    if (status == HIERTOPO_SUCCESS && hier->rank == root)
        status = ht_blocks_of(hier, sendbuf, sendcount, sendtype, &r.blocks);
    status = plan(&r, status, recvbuf, recvcount, recvtype, false);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (r.flat)
        return ht_mpi_status(MPI_Scatter(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                                         root, hier->all));
    return scatter(&r);
}

int hiertopo_scatterv(const void *sendbuf, const int sendcounts[], const int displs[],
                      MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype,
                      int root, hiertopo_hier *hier)
{
    struct rooted r = {.hier = hier, .root = root};

    int status = ht_check_root(hier, root);
    if (status == HIERTOPO_SUCCESS && hier->rank == root)
        status = ht_blocks_of_v(hier, sendbuf, sendcounts, displs, sendtype, &r.blocks);
    status = plan(&r, status, recvbuf, recvcount, recvtype, true);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (r.flat)
        return ht_mpi_status(MPI_Scatterv(sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount,
                                          recvtype, root, hier->all));
    return scatter(&r);
}
