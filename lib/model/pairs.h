/* From traffic to the pairs of ranks that its messages pass between. */
#ifndef HT_MODEL_PAIRS_H
#define HT_MODEL_PAIRS_H

#include "model/visitors.h"

/* The phase need not be the traffic's own. */
int ht_phase_visit(const struct ht_traffic *traffic, const struct ht_phase *phase,
                   struct ht_visitors visitors);
int ht_traffic_visit(const struct ht_traffic *traffic, struct ht_visitors visitors);

/* About the largest `most_peers` at which flows and all-to-alls make no more than `most_pairs`
 * pairs; INT_MAX if they need no sampling. */
int ht_traffic_most_peers(const struct ht_traffic *traffic, enum ht_rules rules,
                          int64_t most_pairs);

#endif
