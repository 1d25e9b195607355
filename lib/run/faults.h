/* Faults of the MPIs that depend on which ranks share a host, so that a new order could lead into
 * them where the launcher's did not. docs/mpi-faults.md lists them. */
#ifndef HT_RUN_FAULTS_H
#define HT_RUN_FAULTS_H

#include "run/call.h"

extern bool ht_avoids_faults;

/* Local. Whether this MPI has a fault that only the launcher's sets of ranks on each host avoid. */
bool ht_faults_has_bad_han(void);

/* Local. Whether this MPI has a fault that is avoided only where all of a communicator's processes
 * have our wrappers. */
bool ht_faults_need_whole_groups(void);

/* Once the world is renumbered. */
void ht_faults_start(void);

/* Whether a blocking collective was made in another way, with *code as its result. */
bool ht_faults_avoid(const struct ht_call *call, int *code);

/* Each passes the call on to `next`. */
int ht_faults_win_allocate(int next(MPI_Aint, int, MPI_Info, MPI_Comm, void *, MPI_Win *),
                           MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                           MPI_Win *window);
int ht_faults_win_allocate_c(int next(MPI_Aint, MPI_Aint, MPI_Info, MPI_Comm, void *, MPI_Win *),
                             MPI_Aint size, MPI_Aint unit, MPI_Info info, MPI_Comm comm, void *base,
                             MPI_Win *window);

#endif
