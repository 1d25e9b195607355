/* From traffic to pairs of ranks: exact where a call defines them, else by the usual algorithm.
 */
#ifndef HT_MODEL_PAIRS_H
#define HT_MODEL_PAIRS_H

#include "traffic/traffic.h"

/* Returns a status. A pair may come several times, and then adds up. */
typedef int ht_pair_visitor(void *context, int source, int destination, struct ht_volume volume);

/* Where one rank exchanges equal volumes with more than `most_peers` others, in a flow or in a
 * collective, a sample of that many stands for them and carries their whole volume. */
int ht_traffic_visit(const struct ht_traffic *traffic, int most_peers, ht_pair_visitor *visitor,
                     void *context);

/* All pairs but those of HT_ALLGATHER and HT_ALLTOALL, which can be too many even to go through. */
int ht_traffic_visit_sparse(const struct ht_traffic *traffic, ht_pair_visitor *visitor,
                            void *context);

/* What that leaves out: each member sends this to each other. The total is known not to overflow.
 */
struct ht_volume ht_all_pairs_volume(const struct ht_rank_group *group);

/* About the largest `most_peers` at which flows, gathers, scatters and all-to-alls make no more
 * than `most_pairs` pairs; INT_MAX if they need no sampling. */
int ht_traffic_most_peers(const struct ht_traffic *traffic, int64_t most_pairs);

#endif
