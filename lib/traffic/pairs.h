/* From a profile to pairs of ranks: exact where a call defines them, else by the usual algorithm.
 */
#ifndef HT_TRAFFIC_PAIRS_H
#define HT_TRAFFIC_PAIRS_H

#include "traffic/profile.h"

/* Returns a status. A pair may come several times, and then adds up. */
typedef int ht_pair_visitor(void *context, int source, int destination, struct ht_volume volume);

/* Where one rank exchanges equal volumes with more than `most_peers` others, in a flow or in a
 * collective, a sample of that many stands for them and carries their whole volume. */
int ht_profile_visit(const struct ht_profile *profile, int most_peers, ht_pair_visitor *visitor,
                     void *context);

/* All pairs but those of HT_ALLGATHER and HT_ALLTOALL, which can be too many even to go through. */
int ht_profile_visit_sparse(const struct ht_profile *profile, ht_pair_visitor *visitor,
                            void *context);

/* About the largest `most_peers` at which flows, gathers, scatters and all-to-alls make no more
 * than `most_pairs` pairs; INT_MAX if they need no sampling. */
int ht_profile_most_peers(const struct ht_profile *profile, int64_t most_pairs);

#endif
