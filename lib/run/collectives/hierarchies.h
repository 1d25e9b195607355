/* The hierarchies that `--collectives` keeps for the program's communicators. */
#ifndef HT_RUN_HIERARCHIES_H
#define HT_RUN_HIERARCHIES_H

#include "comm/hier/hier.h"

#include <stdatomic.h>

struct ht_kept {
    atomic_bool is_used;
    hiertopo_hier *hier; /* its MPI errors are returned */
    int *room;           /* two integers for each rank */
};

void ht_kept_start(void);
void ht_kept_end(void); /* frees them all */

/* NULL if the communicator has none. */
struct ht_kept *ht_kept_find(MPI_Comm comm);

/* Collective. Lasts as long as the communicator. NULL on all ranks if it could not gain, or if any
 * `was_short` of entries, communicators or memory, which may pass. */
struct ht_kept *ht_kept_build(MPI_Comm comm, bool *was_short);
void ht_kept_drop(MPI_Comm comm);

#endif
