/* Mapping a stencil by its coordinates. */
#ifndef HT_MAP_GREEDY_LAYOUT_H
#define HT_MAP_GREEDY_LAYOUT_H

#include "map/greedy/stencil.h"

struct ht_layout {
    const struct ht_stencil *stencil;
    const hiertopo_slots *all_slots;
    const hiertopo_slots *slots; /* one for each cell */
    hiertopo_slots *subset;      /* those, unless they are all */
    int first_spare;             /* the position from which the vertices in no cell follow */
};

int ht_layout_open(const struct ht_stencil *stencil, const hiertopo_slots *slots,
                   struct ht_layout *layout);

/* Also after a failed opening. */
void ht_layout_close(struct ht_layout *layout);

/* Whether ht_layout_map() gives runs or compact blocks of an even grid, which a search seldom
 * beats. */
int ht_layout_fits(const struct ht_layout *layout, bool *fits);

/* Attempt 0 takes the grid's weights as they are, and the others vary them. */
int ht_layout_map(struct ht_worker *worker, const struct ht_layout *layout, int attempt,
                  int mapping[]);

/* As ht_grid_map_blocks(), for layout->slots. */
int ht_layout_map_blocks(struct ht_arena arena, const struct ht_layout *layout, int mapping[]);

#endif
