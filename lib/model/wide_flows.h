/* Flows to many ranks, counted without listing their pairs. */
#ifndef HT_MODEL_WIDE_FLOWS_H
#define HT_MODEL_WIDE_FLOWS_H

#include "traffic/traffic.h"

/* All have one stride. */
struct ht_wide_flows {
    const struct ht_flow *flows;
    size_t count;
    int rank_count;
    const int *mapping; /* may be NULL */
};

static inline int ht_wide_slot(const struct ht_wide_flows *wide, int rank)
{
    return wide->mapping ? wide->mapping[rank] : rank;
}

/* inside[f] is how many of flow f's destinations are in its source's part, the source included. A
 * slot's part is parts[slot * stride]. */
int ht_wide_flows_count_inside(const struct ht_wide_flows *wide, const int parts[], size_t stride,
                               int inside[]);

#endif
