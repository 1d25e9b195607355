/* What a walk over some traffic shows, and to whom. */
#ifndef HT_MODEL_VISITORS_H
#define HT_MODEL_VISITORS_H

#include "model/collectives/rules.h"
#include "model/links/links.h"

/* Returns a status. A pair may come several times, and then adds up. */
typedef int ht_pair_visitor(void *context, int source, int destination, struct ht_volume volume);

/* Each of `count` members sends that volume to each other. */
typedef void ht_all_pairs_visitor(void *context, const int members[], int count,
                                  struct ht_volume volume);

struct ht_wide_flows;

/* How the collectives are sent. */
struct ht_sending {
    enum ht_rules rules;

    /* If given, ours send the calls that `--collectives` takes, and know these links. */
    const struct ht_links *ours_know;

    /* Without these, each rank counts as a host of its own. */
    const struct ht_links *links;

    /* The order is still to be found. A call that goes by host then only shows that its members
     * should be near each other. */
    bool is_for_search;
};

struct ht_visitors {
    /* Where one rank exchanges equal volumes with more others than this, in a flow or in an
     * all-to-all, a sample of so many stands for them and carries their whole volume. */
    int most_peers;
    const int *mapping; /* if given, the visitors get slots in place of ranks */
    void *context;
    ht_pair_visitor *pair;

    /* The rest may be left out. These two take many pairs at once, and then nothing is sampled. */
    ht_all_pairs_visitor *all_pairs;
    int (*wide_flows)(void *context, const struct ht_wide_flows *flows);

    /* The messages of a round are sent at once. In a relay, each is several that are passed on
     * round a ring. A phase's flows are one round, and one call of all ranks, without `members`. */
    void (*end_round)(void *context, bool is_relay);
    void (*end_call)(void *context, const int members[], int count);

    struct ht_sending sending;
};

#endif
