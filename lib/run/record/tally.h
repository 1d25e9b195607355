/* The bytes and messages that this process has exchanged with each rank of the world, and the
 * collectives of the groups that it is first in. All but the start and the stop is thread-safe. */
#ifndef HT_RUN_TALLY_H
#define HT_RUN_TALLY_H

#include "run/record/table.h"
#include "run/shim.h"
#include "traffic/traffic.h"

#include <stdatomic.h>

/* A total's key has one of these in its upper half, and a rank in its lower. */
enum ht_tally_kind {
    HT_TALLY_SENT,
    HT_TALLY_FETCHED,   /* from that rank's window */
    HT_TALLY_COLLECTIVE /* plus group * HT_COLLECTIVE_KINDS + kind; the rank is the root */
};

struct ht_tally {
    struct ht_table totals; /* sorted; each has bytes as its number, and messages as its terms */
    size_t group_count;
    struct ht_rank_group *groups; /* only their members */
};

/* A call on a communicator. Its traffic counts now, or at each start of a `persistent` request. */
struct ht_call {
    MPI_Comm comm;
    const MPI_Request *persistent;
};

extern atomic_bool ht_tally_state;

static inline bool ht_tally_is_on(void)
{
    return atomic_load_explicit(&ht_tally_state, memory_order_relaxed);
}

/* Ranks are counted as those of `world`. */
void ht_tally_start(MPI_Comm world);

/* Hands over all that was counted. Returns whether it is complete. */
bool ht_tally_stop(struct ht_tally *tally);
void ht_tally_free(struct ht_tally *tally);

/* One message to a rank of the communicator, or to or from a rank of the window. */
void ht_tally_send(struct ht_call call, int rank, int64_t bytes);
void ht_tally_access(MPI_Win window, enum ht_tally_kind direction, int rank, int64_t bytes);

/* One collective of all the communicator's ranks. */
void ht_tally_collective(struct ht_call call, enum ht_collective_kind kind, int root,
                         int64_t bytes);

/* Counts one start of a persistent request. Open MPI gives a buffered send a new handle if its last
 * message is still on its way. */
void ht_tally_restart(MPI_Request before, MPI_Request after);

void ht_tally_forget(MPI_Request request);

/* Notes that some message could not be counted. */
void ht_tally_miss(void);

#endif
