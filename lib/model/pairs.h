/* From traffic to pairs of ranks: exact where a call defines them, else by the usual algorithm.
 */
#ifndef HT_MODEL_PAIRS_H
#define HT_MODEL_PAIRS_H

#include "traffic/traffic.h"

/* Returns a status. A pair may come several times, and then adds up. */
typedef int ht_pair_visitor(void *context, int source, int destination, struct ht_volume volume);

/* Each of `count` members sends that volume to each other. */
typedef void ht_all_pairs_visitor(void *context, const int members[], int count,
                                  struct ht_volume volume);

struct ht_visitors {
    /* Where one rank exchanges equal volumes with more others than this, in a flow or in a
     * collective, a sample of so many stands for them and carries their whole volume. */
    int most_peers;
    const int *mapping; /* if given, the visitors get slots in place of ranks */
    void *context;
    ht_pair_visitor *pair;
    ht_all_pairs_visitor *all_pairs; /* if given, it takes allgathers and all-to-alls whole */
};

int ht_traffic_visit(const struct ht_traffic *traffic, struct ht_visitors visitors);

/* About the largest `most_peers` at which flows, gathers, scatters and all-to-alls make no more
 * than `most_pairs` pairs; INT_MAX if they need no sampling. */
int ht_traffic_most_peers(const struct ht_traffic *traffic, int64_t most_pairs);

#endif
