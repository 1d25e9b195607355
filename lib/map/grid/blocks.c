#include "map/grid/blocks.h"

#include <math.h>
#include <string.h>

int ht_blocks_find(const struct ht_grid *grid, const hiertopo_slots *slots, int first_level,
                   struct ht_cuts *blocks)
{
    struct ht_box box = {.ndims = grid->ndims};
    double weights[HT_MAX_DIMS];

    ht_grid_relative_weights(grid, weights);
    for (int d = 0; d < grid->ndims; d++) {
        int face = slots->count / grid->dims[d];

        box.sides[d] =
            (struct ht_box_side){weights[d] * face, grid->periods[d], grid->dims[d], grid->dims[d]};
    }
    return ht_cuts_search(&box, slots, first_level, blocks);
}

/* The position's digits, in the radices of the steps, are the digits of the coordinates. */
int ht_blocks_cell(const struct ht_grid *grid, const struct ht_cuts *blocks, int position)
{
    int strides[HT_MAX_DIMS];
    int cell = 0;

    ht_grid_strides(grid, strides);
    for (int i = blocks->count - 1; i >= 0; i--) {
        const struct ht_step *step = &blocks->steps[i];

        cell += position % step->factor * strides[step->dimension];
        position /= step->factor;
        strides[step->dimension] *= step->factor;
    }
    return cell;
}

void ht_blocks_sides(const struct ht_grid *grid, const struct ht_cuts *blocks, int level,
                     int sides[])
{
    memcpy(sides, grid->dims, (size_t)grid->ndims * sizeof *sides);
    for (int i = 0; i < blocks->count && blocks->steps[i].level <= level; i++)
        sides[blocks->steps[i].dimension] /= blocks->steps[i].factor;
}

void ht_blocks_measure(const struct ht_grid *grid, const hiertopo_slots *slots,
                       const struct ht_cuts *blocks, struct ht_level_sums *traffic)
{
    int sides[HT_MAX_DIMS];
    int64_t outside = 0;

    *traffic = (struct ht_level_sums){{0}};
    for (int level = 0; level <= slots->level_count; level++) {
        int64_t cut = 0;

        ht_blocks_sides(grid, blocks, level, sides);
        for (int d = 0; d < grid->ndims; d++) {
            int cuts = ht_cut_count(grid->dims[d] / sides[d], grid->periods[d]);
            cut += grid->weights[d] * (slots->count / grid->dims[d] * cuts);
        }
        traffic->at_level[level] = cut - outside;
        outside = cut;
    }
}

bool ht_blocks_are_compact(const struct ht_grid *grid, const hiertopo_slots *slots,
                           const struct ht_cuts *blocks)
{
    double weights[HT_MAX_DIMS];
    int sides[HT_MAX_DIMS];

    ht_grid_relative_weights(grid, weights);
    for (int level = 0; level < slots->level_count; level++) {
        double halving_adds = 1;
        double doubling_saves = 0;

        ht_blocks_sides(grid, blocks, level, sides);
        for (int d = 0; d < grid->ndims; d++) {
            bool whole = sides[d] == grid->dims[d];
            double cut = weights[d] / sides[d]; /* for each cell */

            if (sides[d] > 1)
                halving_adds = fmin(halving_adds, whole && grid->periods[d] ? 2 * cut : cut);
            if (!whole)
                doubling_saves = fmax(doubling_saves, cut / 2);
        }
        if (doubling_saves > halving_adds)
            return false;
    }
    return true;
}
