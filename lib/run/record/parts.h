/* Writes a recording from a text of each rank. No rank needs memory for another's. */
#ifndef HT_RUN_PARTS_H
#define HT_RUN_PARTS_H

#include "base/output.h"
#include "run/shim.h"

/* Collective. Rank 0 writes the parts in rank order, unless its `status` is a failure, and yields
 * the result. Unless all is written, an existing file stays as it was. */
int ht_parts_write(MPI_Comm comm, const char *path, const char *part, size_t size, int status);

/* The failure where a part is not complete. */
int ht_parts_lost(void);

#endif
