/* Moving data through the stages of a hierarchy. */
#ifndef HT_COLL_ROUTE_H
#define HT_COLL_ROUTE_H

#include "coll/choice.h"
#include "coll/data.h"
#include "tree/tree.h"

#define HT_HALF (HT_SCRATCH_SIZE / 2)

/* Whether a call takes the hierarchical path, given that it could. The same on all ranks. */
bool ht_takes_hierarchy(const hiertopo_hier *hier, enum ht_collective collective, int64_t bytes);

/* Likewise for blocks that vary; `total` is what the busiest rank has. */
bool ht_takes_padded(const hiertopo_hier *hier, enum ht_collective collective, int64_t largest,
                     int64_t total);

/* Data for a root climbs through the head of each stage, and arrives at the root's stand-in. That
 * is the root, unless the groups are uneven and only the leaders' lane is sure to be complete. */
int ht_head(const hiertopo_hier *hier, const struct ht_stage *stage, int root);
int ht_stand_in(const hiertopo_hier *hier, int root);

/* Whether the caller is rank 0 in each stage below the top. */
bool ht_is_top_leader(const hiertopo_hier *hier);

/* The rank of a member of the caller's top stage, whose own communicator the user may receive on.
 */
int ht_top_peer(const hiertopo_hier *hier, int part);

/* The sender gives `from`, and the receiver `to`; they may be one rank. Others do nothing. */
int ht_hand_over(const hiertopo_hier *hier, int sender, struct ht_data from, int receiver,
                 struct ht_data to);

/* Cuts `count` elements into a share for each lane, in hier->counts and hier->displacements. */
void ht_deal_to_lanes(const hiertopo_hier *hier, const struct ht_stage *stage, int count);

/* Likewise gives each part of the stage `unit` bytes for each of its processes. */
void ht_size_parts(const hiertopo_hier *hier, const struct ht_stage *stage, int unit);

/* Blocks of any form travel packed in slots of one size, which is that of the largest. Each step
 * reads one half of the scratch memory and writes the other. */
struct ht_cargo {
    const hiertopo_hier *hier;
    int slot; /* bytes */
    char *held;
    char *spare;
};

/* Whether a half holds `count` slots of that size. */
bool ht_cargo_fits(int64_t slot, int64_t count);
struct ht_cargo ht_cargo_of(const hiertopo_hier *hier, int64_t slot);
void ht_cargo_swap(struct ht_cargo *cargo);

/* The bytes of a block in a slot; never more than the slot, though ranks' counts may not match. */
static inline struct ht_data ht_cargo_slot(const struct ht_cargo *cargo, int index,
                                           struct ht_data block)
{
    return ht_packed(cargo->held + index * cargo->slot, ht_lesser(ht_bytes(block), cargo->slot));
}

/* Between the blocks of all ranks and the slots held, which are in virtual order. */
int ht_cargo_pack(const struct ht_cargo *cargo, const struct ht_blocks *blocks);
int ht_cargo_unpack(const struct ht_cargo *cargo, const struct ht_blocks *blocks);

/* Turns the slots held from [row][column] to [column][row]. */
void ht_cargo_transpose(struct ht_cargo *cargo, int rows, int columns);

/* Gathers `unit` bytes of each process, in virtual order, through the stages before `end`; and the
 * reverse. Only the heads of all those stages hold the whole. */
int ht_climb(struct ht_cargo *cargo, int unit, const struct ht_stage *end, int root);
int ht_descend(struct ht_cargo *cargo, int unit, const struct ht_stage *end, int root);

int ht_bcast_in(const struct ht_stage *stage, struct ht_data data, int from);

/* Broadcasts from the root, starting at a stage, without cutting the message. */
int ht_spread(const hiertopo_hier *hier, const struct ht_stage *stage, struct ht_data data,
              int root);

/* As hiertopo_allreduce() in place with MPI_MAX, always on the hierarchy. */
int ht_maximize(hiertopo_hier *hier, int64_t values[], int count);

#endif
