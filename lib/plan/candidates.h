/* Finds several orders, since a graph shows the mapper only a part of the model, and lets the judge
 * choose. */
#ifndef HT_PLAN_CANDIDATES_H
#define HT_PLAN_CANDIDATES_H

#include "plan/judge.h"

/* The best order so far that does no harm; at first the launcher's. */
struct ht_contest {
    struct ht_judge *judge;
    hiertopo_map_options options;
    bool whole_hosts, with_ours;

    struct ht_rating old, rating;
    int *best;
    double cost;
    bool held_back; /* an order has been turned down for its harm */
};

/* Set the first four members before. The caller frees contest->best, also on failure. */
int ht_contest_open(struct ht_contest *contest);

/* The mapping wins if its cost, times `handicap`, is the least so far. */
int ht_contest_enter(struct ht_contest *contest, const int mapping[], double handicap);

/* `first` is the mapper's order for the judge's own graph. */
int ht_contest_search(struct ht_contest *contest, const int first[]);

#endif
