/* Long jobs end at their time limit, so a recording is also written now and then on the way. That
 * needs all ranks, and so follows a collective in which they have just waited for each other. */
#ifndef HT_RUN_SNAPSHOT_H
#define HT_RUN_SNAPSHOT_H

#include "run/call.h"

/* Collective, and waits for all. `write` is collective over `comm`, and gets the number of
 * such collectives so far. It is called after `cut` of them in any case. */
void ht_snapshots_start(MPI_Comm comm, int64_t cut, void write(void *cut));

/* After a blocking collective of the program that has succeeded. */
void ht_snapshot_consider(const struct ht_call *call);

#endif
