#include "plan/picture/heat.h"

#include "base/alloc.h"

int ht_axis_create(const hiertopo_slots *slots, int host_level, struct ht_axis *axis)
{
    *axis = (struct ht_axis){.slots = slots,
                             .host_count = host_level < 0 ? 1 : slots->group_counts[host_level]};
    HT_TRY(HT_ALLOC(axis->position_of, slots->count));
    HT_TRY(HT_ALLOC(axis->host_of, slots->count));
    HT_TRY(HT_ALLOC(axis->host_start, axis->host_count + 1));

    for (int position = 0; position < slots->count; position++) {
        int slot = slots->order[position];
        int host = host_level < 0 ? 0 : ht_slots_path(slots, slot)[host_level];

        axis->position_of[slot] = position;
        axis->host_of[position] = host;
        axis->host_start[host + 1] = position + 1;
    }
    return HIERTOPO_SUCCESS;
}

void ht_axis_free(struct ht_axis *axis)
{
    free(axis->position_of);
    free(axis->host_of);
    free(axis->host_start);
}

/* Where hosts are alike, cells should not lie across their boundaries. */
static int positions_per_cell(int span, int host_size)
{
    int least = (span + HT_HEAT_CELLS - 1) / HT_HEAT_CELLS;

    for (int size = least; size < 2 * least; size++)
        if (size % host_size == 0 || host_size % size == 0)
            return size;
    return least;
}

void ht_heat_measure(const hiertopo_graph *graph, const int mapping[], const struct ht_axis *axis,
                     int span, struct ht_heat *heat)
{
    heat->span = span;
    heat->per_cell = positions_per_cell(span, axis->host_start[1]);
    heat->side = (span + heat->per_cell - 1) / heat->per_cell;

    for (int u = 0; u < graph->vertex_count; u++) {
        int row = axis->position_of[mapping ? mapping[u] : u];

        for (size_t arc = graph->first[u]; arc < graph->first[u + 1]; arc++) {
            int v = graph->neighbors[arc];
            int column = axis->position_of[mapping ? mapping[v] : v];
            bool leaves = axis->host_of[row] != axis->host_of[column];

            if (row >= span || column >= span)
                continue;

            struct ht_cell *cell = &heat->cells[row / heat->per_cell][column / heat->per_cell];
            *(leaves ? &cell->between : &cell->within) += (double)graph->weights[arc];
        }
    }
}
