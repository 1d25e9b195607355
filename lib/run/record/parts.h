/* Writes a recording from a text of each rank. No rank needs memory for another's. */
#ifndef HT_RUN_PARTS_H
#define HT_RUN_PARTS_H

#include "base/output.h"
#include "run/shim.h"

/* Collective; closes and frees the part, which may have failed to open. Rank 0 writes the parts in
 * rank order, unless its `status` is a failure, and yields the result. Unless every part is
 * complete and all is written, an existing file stays as it was. */
int ht_parts_write(MPI_Comm comm, const char *path, struct ht_memory_file *part, bool is_complete,
                   int status);

#endif
