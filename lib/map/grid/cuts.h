/* Cutting a box regularly, so that each level of an even machine gets equal blocks. */
#ifndef HT_MAP_GRID_CUTS_H
#define HT_MAP_GRID_CUTS_H

#include "map/grid/grid.h"

#define HT_MAX_STEPS 30 /* an int has no more prime factors */

struct ht_box_side {
    double area; /* the weight of one cut across the whole box */
    bool periodic;
    int pieces;    /* how many it must end up in; 0 leaves that to the search */
    int64_t limit; /* and how many at most */
};

struct ht_box {
    int ndims;
    struct ht_box_side sides[HT_MAX_DIMS];
};

/* Each step cuts every block into `factor` along one dimension, outermost level first. */
struct ht_cuts {
    int count;
    struct ht_step {
        int level; /* level_count for a step among slots at distance 0 */
        int factor;
        int dimension;
    } steps[HT_MAX_STEPS];
};

/* How many groups a level has if it is even, with groups of one size; else 0. At level_count, each
 * slot is a group. */
int ht_even_group_count(const hiertopo_slots *slots, int level);

bool ht_slots_are_even(const hiertopo_slots *slots);

/* Cuts the box into one piece a slot, at the least cost over the even levels from `first_level`
 * inwards. The fixed numbers of pieces must divide the number of slots, or multiply to it if all
 * are fixed. Fails with HIERTOPO_ERR_ARG only if the limits leave no way. */
int ht_cuts_search(const struct ht_box *box, const hiertopo_slots *slots, int first_level,
                   struct ht_cuts *cuts);

#endif
