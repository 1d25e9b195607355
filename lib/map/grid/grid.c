#include "map/grid/grid.h"

#include "base/status.h"

int ht_grid_cell_count(const struct ht_grid *grid)
{
    int count = 1;

    for (int d = 0; d < grid->ndims; d++)
        count *= grid->dims[d];
    return count;
}

void ht_grid_strides(const struct ht_grid *grid, int strides[])
{
    for (int d = grid->ndims - 1, stride = 1; d >= 0; stride *= grid->dims[d--])
        strides[d] = stride;
}

int ht_grid_edges(const struct ht_grid *grid, int cell, struct ht_edge edges[])
{
    int count = 0;

    for (int d = grid->ndims - 1, stride = 1; d >= 0; stride *= grid->dims[d--]) {
        const int last = grid->dims[d] - 1;
        const int x = cell / stride % grid->dims[d];
        const bool wraps = grid->periods[d] && last > 0;
        const int64_t half = grid->weights[d] / 2;

        if (x < last || wraps)
            edges[count++] = (struct ht_edge){cell, cell + (x < last ? 1 : -last) * stride,
                                              grid->weights[d] - half};
        if (x > 0 || wraps)
            edges[count++] = (struct ht_edge){cell, cell + (x > 0 ? -1 : last) * stride, half};
    }
    return count;
}

int ht_grid_total_weight(const struct ht_grid *grid, int64_t *total)
{
    int cells = ht_grid_cell_count(grid);

    *total = 0;
    for (int d = 0; d < grid->ndims; d++) {
        int edges = cells / grid->dims[d] * ht_cut_count(grid->dims[d], grid->periods[d]);
        int64_t weight;

        if (__builtin_mul_overflow(grid->weights[d], edges, &weight) ||
            __builtin_add_overflow(*total, weight, total))
            return ht_fail(HIERTOPO_ERR_LIMIT,
                           "the grid's edges weigh more than 2^63 - 1; scale the weights down");
    }
    return HIERTOPO_SUCCESS;
}

void ht_grid_relative_weights(const struct ht_grid *grid, double weights[])
{
    int64_t largest = 0;

    for (int d = 0; d < grid->ndims; d++)
        if (grid->weights[d] > largest)
            largest = grid->weights[d];
    for (int d = 0; d < grid->ndims; d++)
        weights[d] = largest ? (double)grid->weights[d] / (double)largest : 0;
}

void ht_grid_measure(const struct ht_grid *grid, const hiertopo_slots *slots, const int mapping[],
                     struct ht_level_sums *traffic)
{
    *traffic = (struct ht_level_sums){{0}};
    for (int cell = 0; cell < slots->count; cell++) {
        for (int d = grid->ndims - 1, stride = 1; d >= 0; stride *= grid->dims[d--]) {
            const int last = grid->dims[d] - 1;
            const int next = cell + (cell / stride % grid->dims[d] < last ? 1 : -last) * stride;

            if (next > cell || (next < cell && grid->periods[d]))
                traffic->at_level[mapping ? ht_slots_lca(slots, mapping[cell], mapping[next])
                                          : ht_slots_lca(slots, cell, next)] += grid->weights[d];
        }
    }
}
