/* Choosing the path of one call, and getting what that path needs. Both are collective. */
#ifndef HT_COLL_PLAN_H
#define HT_COLL_PLAN_H

#include "coll/data.h"
#include "model/collective_time.h"

/* Adds MPI's own path to those of the call, as the option `coll` says. The first call that needs
 * the scratch memory allocates it; if any rank has none, that call and all later are MPI's own. */
int ht_coll_plan(hiertopo_hier *hier, struct ht_coll_call call, struct ht_coll_choice *choice);

/* For a broadcast or an allgather, whose ranks may pass different datatypes. Where the data would
 * not fit the scratch memory, they agree on segments that are whole elements of them all. */
int ht_coll_plan_for_type(hiertopo_hier *hier, struct ht_coll_call call, struct ht_type type,
                          struct ht_coll_choice *choice);

/* Where blocks vary, the ranks must first learn each other's sizes, which may take longer than
 * MPI's own call. Whether they should: once it was in vain, only now and then. */
bool ht_sizes_are_worth_learning(hiertopo_hier *hier, enum ht_collective_kind kind);

/* The call for which they have learnt them has gained more than that took. */
static inline void ht_sizes_have_paid(hiertopo_hier *hier, enum ht_collective_kind kind)
{
    hier->calls_in_vain[kind] = 0;
}

/* Whether the caller must then send and receive a packed copy, since segments would cut elements.
 */
static inline bool ht_cuts_elements(struct ht_coll_choice choice, struct ht_type type)
{
    return choice.segment % type.size != 0;
}

#endif
