/* A group's collectives, as the messages that they are sent in. */
#ifndef HT_MODEL_COLLECTIVES_CALLS_H
#define HT_MODEL_COLLECTIVES_CALLS_H

#include "model/visitors.h"

/* The visitors' rules must be definite. */
int ht_visit_collectives(const struct ht_phase *phase, int rank_count,
                         const struct ht_visitors *visitors);

/* How many of a group's collectives join all pairs of its members, at most. */
double ht_count_all_to_alls(const struct ht_rank_group *group, enum ht_rules rules);

#endif
