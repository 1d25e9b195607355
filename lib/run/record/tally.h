/* The bytes and messages that this process has exchanged with each rank of the world, and the
 * collectives of the groups that it is first in. All but the start and the stop is thread-safe. */
#ifndef HT_RUN_TALLY_H
#define HT_RUN_TALLY_H

#include "run/record/table.h"
#include "run/shim.h"
#include "traffic/traffic.h"

#include <stdatomic.h>

enum ht_way {
    HT_SENT,
    HT_FETCHED, /* from that rank's window */
    HT_ON_GROUP
};

/* What a total counts. The rank and the group may be negative, as ranks.h gives them. */
struct ht_what {
    enum ht_way way;
    int rank; /* the peer; on a group, the root's position in it */
    int group;
    enum ht_collective_kind collective;
    bool is_long;
};

struct ht_what ht_what_of(uint64_t key);

/* What one call adds to the totals. */
struct ht_amounts {
    size_t count, capacity;
    struct ht_amount {
        uint64_t key;
        int64_t bytes;
    } * items, first[2];
};

static inline void ht_amounts_start(struct ht_amounts *amounts)
{
    amounts->count = 0;
    amounts->capacity = sizeof amounts->first / sizeof *amounts->first;
    amounts->items = amounts->first;
}

void ht_amounts_free(struct ht_amounts *amounts);

/* One message or collective. */
void ht_amounts_add(struct ht_amounts *amounts, struct ht_what what, int64_t bytes);

struct ht_tally {
    struct ht_table totals; /* sorted; each has bytes as its number, and messages as its terms */
    size_t group_count;
    struct ht_rank_group *groups; /* only their members */
};

extern atomic_bool ht_tally_state;
extern bool ht_tally_has_threads; /* that may call MPI at once */

static inline bool ht_tally_is_on(void)
{
    return atomic_load_explicit(&ht_tally_state, memory_order_relaxed);
}

/* Ranks are counted as those of `world`. */
void ht_tally_start(MPI_Comm world);

/* Hands over all that was counted. Returns whether it is complete. */
bool ht_tally_stop(struct ht_tally *tally);
void ht_tally_free(struct ht_tally *tally);

/* Frees the amounts. They count now, or at each start of a `persistent` request. */
void ht_tally_add(struct ht_amounts *amounts, const MPI_Request *persistent);

/* Counts one start of a persistent request. Open MPI gives a buffered send a new handle if its last
 * message is still on its way. */
void ht_tally_restart(MPI_Request before, MPI_Request after);

void ht_tally_forget(MPI_Request request);

/* Notes that some message could not be counted. */
void ht_tally_miss(void);

#endif
