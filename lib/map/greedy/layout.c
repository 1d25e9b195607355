/* The vertices that are in no cell get the slots that spoil an even machine, and the grid mapper
 * does the rest. */
#include "map/greedy/layout.h"

#include "base/alloc.h"
#include "map/grid/blocks.h"

#include <math.h>

/* Shaking multiplies a weight by up to this: enough to break ties in an even grid, and to try quite
 * other shapes in one that its weights describe only roughly. */
#define GENTLE_SHAKE 1.25
#define HARD_SHAKE 32

/* The first of `count` positions that end with the smallest (sign -1) or largest (1) group, and
 * with such a subgroup of that. */
static int find_spares(const hiertopo_slots *slots, int count, int sign)
{
    int begin = 0, end = slots->count;

    for (int level = 0; level < slots->level_count && end - begin > count; level++) {
        const int first = begin, last = end;

        for (int at = first, next; at < last; at = next) {
            next = ht_slots_group_end(slots, level, at);
            if (at == first || sign * (next - at) >= sign * (end - begin)) {
                begin = at;
                end = next;
            }
        }
    }
    return end > count ? end - count : 0;
}

static int spare_count(const struct ht_layout *layout)
{
    return layout->all_slots->count - ht_grid_cell_count(&layout->stencil->grid);
}

static int set_spares_aside(struct ht_layout *layout, int sign)
{
    const hiertopo_slots *all = layout->all_slots;
    const int spares = spare_count(layout), count = all->count - spares;
    int *list;

    ht_layout_close(layout);
    layout->first_spare = find_spares(all, spares, sign);
    HT_TRY(HT_ALLOC(list, count));
    for (int i = 0; i < count; i++)
        list[i] = all->order[i < layout->first_spare ? i : i + spares];

    int status = ht_slots_select(all, count, list, all->level_count, &layout->subset);
    layout->slots = layout->subset;
    if (status == HIERTOPO_SUCCESS)
        layout->subset->host_levels = all->host_levels;
    free(list);
    return status;
}

int ht_layout_open(const struct ht_stencil *stencil, const hiertopo_slots *slots,
                   struct ht_layout *layout)
{
    *layout = (struct ht_layout){.stencil = stencil, .all_slots = slots, .slots = slots};
    if (spare_count(layout) == 0)
        return HIERTOPO_SUCCESS;

    /* An extra rank crowds one host, or else has a small one to itself. */
    HT_TRY(set_spares_aside(layout, 1));
    return ht_slots_are_even(layout->slots) ? HIERTOPO_SUCCESS : set_spares_aside(layout, -1);
}

void ht_layout_close(struct ht_layout *layout)
{
    hiertopo_slots_free(layout->subset);
    layout->subset = NULL;
}

int ht_layout_fits(const struct ht_layout *layout, bool *fits)
{
    const struct ht_stencil *stencil = layout->stencil;
    struct ht_cuts blocks;

    *fits = stencil->even && stencil->grid.ndims == 1;
    if (*fits || !stencil->even || !ht_slots_are_even(layout->slots))
        return HIERTOPO_SUCCESS;

    HT_TRY(ht_blocks_find(&stencil->grid, layout->slots, 0, &blocks));
    *fits = ht_blocks_are_compact(&stencil->grid, layout->slots, &blocks);
    return HIERTOPO_SUCCESS;
}

/* An uneven grid first tries to keep each dimension whole in turn. */
static void vary_weights(struct ht_grid *grid, bool even, int attempt, uint64_t *random)
{
    if (!even && attempt <= grid->ndims) {
        grid->weights[attempt - 1] *= HARD_SHAKE;
        return;
    }
    for (int d = 0; d < grid->ndims; d++)
        grid->weights[d] =
            llround((double)grid->weights[d] *
                    pow(even ? GENTLE_SHAKE : HARD_SHAKE, ht_random_below(random, 1024) / 1024.0));
}

static void place_vertices(const struct ht_layout *layout, const int slot_of_cell[], int mapping[])
{
    const int *cells = layout->stencil->cells, *order = layout->all_slots->order;
    const int count = layout->slots->count, spares = spare_count(layout);

    for (int cell = 0; cell < count; cell++) {
        int slot = slot_of_cell[cell];
        mapping[cells[cell]] =
            spares == 0 ? slot : order[slot < layout->first_spare ? slot : slot + spares];
    }
    for (int i = 0; i < spares; i++)
        mapping[cells[count + i]] = order[layout->first_spare + i];
}

int ht_layout_map(struct ht_worker *worker, const struct ht_layout *layout, int attempt,
                  int mapping[])
{
    struct ht_arena arena = worker->arena; /* a copy, so that all is released on return */
    struct ht_grid grid = layout->stencil->grid;
    int *slot_of_cell;

    if (attempt > 0)
        vary_weights(&grid, layout->stencil->even, attempt, &worker->random);
    HT_TRY(HT_TAKE(&arena, slot_of_cell, layout->slots->count));
    HT_TRY(ht_grid_map(&grid, layout->slots, slot_of_cell));
    place_vertices(layout, slot_of_cell, mapping);
    return HIERTOPO_SUCCESS;
}

int ht_layout_map_blocks(struct ht_arena arena, const struct ht_layout *layout, int mapping[])
{
    int *slot_of_cell;

    HT_TRY(HT_TAKE(&arena, slot_of_cell, layout->slots->count));
    HT_TRY(ht_grid_map_blocks(&layout->stencil->grid, layout->slots, slot_of_cell));
    place_vertices(layout, slot_of_cell, mapping);
    return HIERTOPO_SUCCESS;
}
