/* The life of a recording, from MPI_Init to MPI_Finalize. */
#ifndef HT_RUN_RECORD_H
#define HT_RUN_RECORD_H

#include "plan/history.h"
#include "run/shim.h"

#include <limits.h>

/* Rank 0's governs. */
struct ht_recorder {
    char path[PATH_MAX];
    struct ht_file_set machine; /* where the ranks run; may be empty */
    bool is_quiet;
    bool is_in_store; /* where whatever has that name is ours */

    /* Called on rank 0 with each recording that it has written, if not NULL. */
    void (*written)(const struct ht_measurement *measurement);
    int64_t cut; /* after so many collectives on the world it takes a snapshot in any case */
};

/* Collective, as the last step of MPI_Init. Counts in the ranks of `world` from now on; or rank 0
 * says why not. Takes over the machine. */
void ht_record_start(MPI_Comm world, const struct ht_recorder *given);

#endif
