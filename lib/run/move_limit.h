/* How far the ranks of this program may move, on this MPI. */
#ifndef HT_RUN_MOVE_LIMIT_H
#define HT_RUN_MOVE_LIMIT_H

#include "comm/comm.h"

/* Moving only whole hosts keeps the sets of ranks that share one, in every communicator. */
struct ht_limit {
    enum {
        HT_MOVE_FREELY,
        HT_MOVE_HOSTS,
        HT_MOVE_NOTHING
    } moves;
    const char *reason; /* NULL for the first */
};

/* Collective; the result is agreed. */
struct ht_limit ht_limit_find(const struct ht_comm *world);

#endif
