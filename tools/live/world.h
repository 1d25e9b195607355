/* The command as a rank of an MPI job. */
#ifndef HT_TOOLS_WORLD_H
#define HT_TOOLS_WORLD_H

#include "cli/command.h"
#include "comm/comm.h"

/* Starts MPI, and opens MPI_COMM_WORLD with rank 0's flags. Fails if MPI does not see the
 * launcher's other tasks. Close it on failure too. */
int ht_world_open(const struct ht_arguments *arguments, struct ht_comm *world);

/* Ends MPI. Yields `status` on rank 0, and success elsewhere. */
int ht_world_close(struct ht_comm *world, int status);

#endif
