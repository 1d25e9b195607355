/* Choosing the order of a grid from the slots of its processes. Needs no MPI. */
#ifndef HT_COMM_CART_CHOICE_H
#define HT_COMM_CART_CHOICE_H

#include "map/grid/blocks.h"

#include <hiertopo/reorder.h>

/* Unless report.kept says that the order stays, `by_slot` gives each slot its cell; or, if
 * `in_blocks`, its position, from which ht_blocks_cell() gives the cell. */
struct ht_cart_choice {
    hiertopo_reorder_report report;
    bool in_blocks;
    struct ht_cuts blocks;
};

int ht_cart_choose(const struct ht_grid *grid, const hiertopo_slots *slots,
                   const hiertopo_map_options *options, struct ht_cart_choice *choice,
                   int by_slot[]);

#endif
