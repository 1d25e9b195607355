/* Arguments that must be equal on all ranks. */
#ifndef HT_COMM_REORDER_VOTE_H
#define HT_COMM_REORDER_VOTE_H

#include "comm/comm.h"

enum ht_vote {
    HT_VOTE_NO,
    HT_VOTE_YES,
    HT_VOTE_EITHER
};

/* Collective; agreed. If ranks differ, it fails with "rank A passes NO, but rank B passes YES".
 * `result` may be NULL; it is HT_VOTE_EITHER if no rank minds. */
int ht_vote(const struct ht_comm *comm, enum ht_vote mine, const char *no, const char *yes,
            enum ht_vote *result);

#endif
