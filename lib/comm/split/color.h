/* Applying a hint to the ranks of a communicator. ht_hint_parse() reads one. */
#ifndef HT_COMM_SPLIT_COLOR_H
#define HT_COMM_SPLIT_COLOR_H

#include "comm/site.h"
#include "machine/hints/groups.h"

/* Collective; the status is agreed. Fails with HIERTOPO_ERR_HINT unless all ranks that have a hint
 * have the same. The others, with HT_RULE_NONE, are given it. */
int ht_hint_agree(const struct ht_comm *comm, struct ht_hint *hint);

/* What the site must be opened with, at least. */
static inline int ht_hint_site_flags(const struct ht_hint *hint)
{
    return ht_hint_needs_devices(hint) ? HT_SITE_DEVICES : 0;
}

/* Collective, with the same hint on all ranks; the status is agreed. verdict->color is the lowest
 * rank of the caller's group, or HIERTOPO_NONE. A rank that is `left_out` is in no group, and
 * counts for no device's load and no minimum size. */
int ht_hint_color(const struct ht_site *site, const struct ht_hint *hint, bool left_out,
                  struct ht_verdict *verdict);

#endif
