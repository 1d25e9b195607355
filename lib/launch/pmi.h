/* A few words with the launcher's daemon, over the PMI-1 socket that it leaves for MPI. */
#ifndef HT_LAUNCH_PMI_H
#define HT_LAUNCH_PMI_H

#include <sys/types.h>

/* The process at the other end; 0 if there is none. */
pid_t ht_pmi_server(void);

/* How many of `size` ranks are on the host of `rank`; -1 if it does not say. Only before MPI
 * starts, and only with a server that answers before the handshake, as Flux's does. */
int ht_pmi_local_size(int rank, int size);

void ht_pmi_abort(int exit_status);

#endif
