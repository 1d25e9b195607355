#ifndef HT_RUN_DISK_H
#define HT_RUN_DISK_H

#include "run/shim.h"

/* Collective. Whether hosts have working directories of their own, so that a rank which changes
 * host would not find its files. It writes nothing. */
bool ht_has_local_folders(MPI_Comm world);

#endif
