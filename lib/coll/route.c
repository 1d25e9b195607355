#include "coll/route.h"

#include <string.h>

bool ht_takes_hierarchy(const hiertopo_hier *hier, enum ht_collective collective, int64_t bytes)
{
    if (hier->coll != HT_COLL_AUTO)
        return hier->coll == HT_COLL_HIER;
    return ht_hierarchy_pays(hier->layout, collective, bytes);
}

bool ht_takes_padded(const hiertopo_hier *hier, enum ht_collective collective, int64_t largest,
                     int64_t total)
{
    bool mostly_padding = total / hier->size < largest / 4;

    return ht_takes_hierarchy(hier, collective, largest) &&
           (hier->coll == HT_COLL_HIER || !mostly_padding);
}

int ht_head(const hiertopo_hier *hier, const struct ht_stage *stage, int root)
{
    if (!hier->even && stage != hier->top)
        return 0;
    return ht_layout_part_index(hier->layout, stage->level, ht_layout_vrank(hier->layout, root));
}

static struct ht_range members_of(const hiertopo_hier *hier, const struct ht_stage *stage, int part)
{
    return ht_layout_members(hier->layout, stage->level - 1, stage->parts.first + part);
}

int ht_stand_in(const hiertopo_hier *hier, int root)
{
    if (hier->even)
        return root;
    return ht_layout_rank(hier->layout,
                          members_of(hier, hier->top, ht_head(hier, hier->top, root)).first);
}

int ht_hand_over(const hiertopo_hier *hier, int sender, struct ht_data from, int receiver,
                 struct ht_data to)
{
    if (hier->rank == sender && hier->rank == receiver)
        return ht_transfer(hier, from, to);
    if (hier->rank == sender)
        return ht_mpi_status(MPI_Send(from.at, from.count, from.type.mpi, receiver, 0, hier->all));
    if (hier->rank == receiver)
        return ht_mpi_status(
            MPI_Recv(to.at, to.count, to.type.mpi, sender, 0, hier->all, MPI_STATUS_IGNORE));
    return HIERTOPO_SUCCESS;
}

void ht_deal_to_lanes(const hiertopo_hier *hier, const struct ht_stage *stage, int count)
{
    for (int lane = 0, dealt = 0; lane < stage->parts.count; lane++) {
        hier->displacements[lane] = dealt;
        hier->counts[lane] = lane < stage->lanes ? (count - dealt) / (stage->lanes - lane) : 0;
        dealt += hier->counts[lane];
    }
}

void ht_size_parts(const hiertopo_hier *hier, const struct ht_stage *stage, int unit)
{
    for (int part = 0, before = 0; part < stage->parts.count; part++) {
        hier->displacements[part] = before;
        hier->counts[part] = members_of(hier, stage, part).count * unit;
        before += hier->counts[part];
    }
}

bool ht_cargo_fits(int64_t slot, int64_t count)
{
    return slot <= HT_HALF / count;
}

struct ht_cargo ht_cargo_of(const hiertopo_hier *hier, int64_t slot)
{
    return (struct ht_cargo){hier, (int)slot, hier->scratch, hier->scratch + HT_HALF};
}

void ht_cargo_swap(struct ht_cargo *cargo)
{
    char *held = cargo->held;

    cargo->held = cargo->spare;
    cargo->spare = held;
}

static int move_blocks(const struct ht_cargo *cargo, const struct ht_blocks *blocks, bool packing)
{
    const hiertopo_hier *hier = cargo->hier;
    int status = HIERTOPO_SUCCESS;

    for (int vrank = 0; status == HIERTOPO_SUCCESS && vrank < hier->size; vrank++) {
        struct ht_data block = ht_block(blocks, ht_layout_rank(hier->layout, vrank));
        struct ht_data slot = ht_cargo_slot(cargo, vrank, block);

        status = packing ? ht_transfer(hier, block, slot) : ht_transfer(hier, slot, block);
    }
    return status;
}

int ht_cargo_pack(const struct ht_cargo *cargo, const struct ht_blocks *blocks)
{
    return move_blocks(cargo, blocks, true);
}

int ht_cargo_unpack(const struct ht_cargo *cargo, const struct ht_blocks *blocks)
{
    return move_blocks(cargo, blocks, false);
}

void ht_cargo_transpose(struct ht_cargo *cargo, int rows, int columns)
{
    size_t slot = (size_t)cargo->slot;

    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            memcpy(cargo->spare + (column * rows + row) * slot,
                   cargo->held + (row * columns + column) * slot, slot);
    ht_cargo_swap(cargo);
}

/* MPI's plain forms use trees, where its v forms are linear. */
static int step(struct ht_cargo *cargo, int unit, const struct ht_stage *stage, int head, bool up)
{
    const hiertopo_hier *hier = cargo->hier;
    bool plain = ht_layout_is_even(hier->layout, stage->level - 1);
    int mine = members_of(hier, stage, stage->rank).count * unit;
    char *from = cargo->held;
    char *to = cargo->spare;

    ht_cargo_swap(cargo);
    if (plain)
        return ht_mpi_status(
            up ? MPI_Gather(from, mine, MPI_BYTE, to, mine, MPI_BYTE, head, stage->comm)
               : MPI_Scatter(from, mine, MPI_BYTE, to, mine, MPI_BYTE, head, stage->comm));
    ht_size_parts(hier, stage, unit);
    return ht_mpi_status(up ? MPI_Gatherv(from, mine, MPI_BYTE, to, hier->counts,
                                          hier->displacements, MPI_BYTE, head, stage->comm)
                            : MPI_Scatterv(from, hier->counts, hier->displacements, MPI_BYTE, to,
                                           mine, MPI_BYTE, head, stage->comm));
}

/* One past the last stage that the caller takes part in. */
static const struct ht_stage *reach(const hiertopo_hier *hier, const struct ht_stage *end, int root)
{
    for (const struct ht_stage *stage = hier->stages; stage < end; stage++)
        if (stage->rank != ht_head(hier, stage, root))
            return stage + 1;
    return end;
}

int ht_climb(struct ht_cargo *cargo, int unit, const struct ht_stage *end, int root)
{
    const hiertopo_hier *hier = cargo->hier;
    int status = HIERTOPO_SUCCESS;

    end = reach(hier, end, root);
    for (const struct ht_stage *at = hier->stages; status == HIERTOPO_SUCCESS && at < end; at++)
        status = step(cargo, unit, at, ht_head(hier, at, root), true);
    return status;
}

int ht_descend(struct ht_cargo *cargo, int unit, const struct ht_stage *end, int root)
{
    const hiertopo_hier *hier = cargo->hier;
    int status = HIERTOPO_SUCCESS;

    end = reach(hier, end, root);
    while (status == HIERTOPO_SUCCESS && end > hier->stages) {
        end--;
        status = step(cargo, unit, end, ht_head(hier, end, root), false);
    }
    return status;
}

bool ht_is_top_leader(const hiertopo_hier *hier)
{
    return members_of(hier, hier->top, hier->top->rank).first == hier->vrank;
}

int ht_top_peer(const hiertopo_hier *hier, int part)
{
    int group = part;

    for (int level = hier->top->level - 1; level >= 0; level--)
        group = ht_layout_parts(hier->layout, level, group).first +
                ht_layout_part_index(hier->layout, level, hier->vrank);
    return ht_layout_rank(hier->layout, group);
}
