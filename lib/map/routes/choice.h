/* Which of several orders an objective prefers. */
#ifndef HT_MAP_ROUTES_CHOICE_H
#define HT_MAP_ROUTES_CHOICE_H

#include "map/cost.h"

struct ht_outcome {
    struct ht_score score;
    int64_t cost; /* J; INT64_MAX if that overflows */
};

/* Starts with the old order as `best`. */
struct ht_choice {
    int objective;
    struct ht_outcome old, best;
    bool has_moved; /* `best` is a new order */
    bool held_back; /* `auto` has turned down a lower J for its time */
};

/* Makes the outcome the best, and returns true, if the objective prefers it. */
bool ht_choice_consider(struct ht_choice *choice, const struct ht_outcome *outcome);

/* Whether `a` comes before `b` under the objective `hops`, or else `time`. */
bool ht_outcome_is_better(int objective, const struct ht_outcome *a, const struct ht_outcome *b);

/* Completes a report for J. */
void ht_choice_report(const struct ht_choice *choice, const hiertopo_slots *slots,
                      hiertopo_map_report *report);

#endif
