/* Applying a hint to the ranks of a communicator. ht_hint_parse() reads one. */
#ifndef HT_COMM_SPLIT_COLOR_H
#define HT_COMM_SPLIT_COLOR_H

#include "comm/arguments.h"
#include "comm/survey/survey.h"
#include "machine/hints/groups.h"

/* For ht_agree_on_arguments(): fails with HIERTOPO_ERR_HINT unless all ranks that have a hint have
 * the same. The others, with HT_RULE_NONE, are given it. */
struct ht_argument ht_hint_argument(struct ht_hint *hint);

/* Collective, with the same hint on all ranks. The caller must agree on the status, but may make
 * other collective calls first. verdict->color is the lowest rank of the caller's group, or
 * HIERTOPO_NONE. A rank that is `left_out` is in no group, and counts for no device's load and no
 * minimum size. */
int ht_hint_color(const struct ht_survey *survey, const struct ht_hint *hint, bool left_out,
                  struct ht_verdict *verdict);

#endif
