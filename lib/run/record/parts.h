/* Writes a recording from a text of each rank. No rank needs memory for another's. */
#ifndef HT_RUN_PARTS_H
#define HT_RUN_PARTS_H

#include "base/output.h"
#include "run/shim.h"

/* Collective; closes and frees the part, which may have failed to open. Rank 0 writes the parts in
 * rank order and then, if `end` is not NULL, what that prints. Unless every part is complete and
 * all is written, rank 0 warns and returns false, and an existing file stays as it was. */
bool ht_parts_write(MPI_Comm comm, const char *path, struct ht_memory_file *part, bool is_complete,
                    void end(FILE *));

/* Whether a recording could be written, which is better known before the run than after. Warns if
 * not. */
bool ht_can_record(const char *path);

#endif
