/* Choosing the order of a grid from the slots of its processes. */
#ifndef HT_MAP_GRID_CHOICE_H
#define HT_MAP_GRID_CHOICE_H

#include "map/grid/blocks.h"

/* Unless report.kept says that the order stays, `by_slot` gives each slot its cell; or, if
 * `in_blocks`, its position, from which ht_blocks_cell() gives the cell. */
struct ht_grid_choice {
    hiertopo_map_report report;
    int64_t between_hosts_before;
    int64_t between_hosts_after;
    bool by_mapper; /* a mapper's order won */
    bool in_blocks;
    struct ht_cuts blocks;
};

/* The options have their defaults filled in. */
int ht_grid_choose(const struct ht_grid *grid, const hiertopo_slots *slots,
                   const hiertopo_map_options *options, struct ht_grid_choice *choice,
                   int by_slot[]);

#endif
