/* The calls that `--collectives` takes, as the messages that our algorithms send. */
#ifndef HT_MODEL_COLLECTIVES_OURS_H
#define HT_MODEL_COLLECTIVES_OURS_H

#include "model/collectives/rounds.h"

/* Starts as all zero but the links. */
struct ht_ours {
    const struct ht_links *links;
    struct ht_grouping *grouping; /* of the team at hand; made when needed */
    int *room;
};

/* Whether such a call is priced at all. */
bool ht_ours_are_offered(struct ht_call_shape call);

/* Sends offered calls if we would take them. */
int ht_ours_send(struct ht_ours *ours, struct ht_team team, struct ht_call_shape call,
                 bool *is_taken);

/* Before the calls of another team. */
void ht_ours_forget_team(struct ht_ours *ours);
void ht_ours_free(struct ht_ours *ours);

#endif
