#include "map/greedy/gaps.h"

/* Weights are classed by their highest bit, and a gap is so many empty classes in a row. */
#define GAP_WIDTH 2

/* Above the noise, a class counts as empty if that weighs so many times more. */
#define NEARLY_EMPTY 16

/* Shares of the total weight: what may lie under a gap at all, and under that of the noise. */
#define MINOR (1.0 / 4)
#define NEGLIGIBLE (1.0 / 256)

/* Stray weights may fill a gap. A class with this share, and next to nothing under it, marks one.
 */
#define CLIFF (1.0 / 8)

int64_t ht_common_factor(const hiertopo_graph *input, int64_t floor)
{
    uint64_t factor = 0;

    for (size_t arc = 0; arc < input->first[input->vertex_count] && factor != 1; arc++)
        if ((uint64_t)input->weights[arc] != factor && input->weights[arc] >= floor)
            factor = ht_gcd((uint64_t)input->weights[arc], factor);
    return factor ? (int64_t)factor : 1;
}

/* The weight of the edges in each class, in units of `factor`. */
static void weigh_classes(const hiertopo_graph *input, int64_t factor, int64_t classes[])
{
    for (int v = 0; v < input->vertex_count; v++) {
        for (size_t arc = input->first[v]; arc < input->first[v + 1] && input->neighbors[arc] < v;
             arc++) {
            int64_t weight = factor > 1 ? input->weights[arc] / factor : input->weights[arc];
            classes[63 - __builtin_clzll((uint64_t)weight)] += weight;
        }
    }
}

void ht_gaps_find(const hiertopo_graph *input, struct ht_gaps *gaps)
{
    const int64_t factor = ht_common_factor(input, 0), total = input->total_weight / factor;
    int64_t classes[63] = {0}, under = 0;

    weigh_classes(input, factor, classes);
    *gaps = (struct ht_gaps){.count = 1};
    for (int bit = 0, last = 0; bit < 63 && (double)under <= MINOR * (double)total; bit++) {
        const bool is_wide = bit - last > GAP_WIDTH;
        const bool is_low = (double)under <= NEGLIGIBLE * (double)total;

        if (classes[bit] <= (is_low ? under / NEARLY_EMPTY : 0)) {
            under += classes[bit];
            continue;
        }
        if (under > 0 && (is_wide || (is_low && (double)classes[bit] >= CLIFF * (double)total))) {
            if (is_wide && is_low)
                gaps->noise = gaps->count;
            gaps->at[gaps->count++] = (struct ht_gap){factor << bit, factor * under};
        }
        under += classes[bit];
        last = bit;
    }
}
