/* Reading MPI_Info objects, which may be MPI_INFO_NULL. */
#ifndef HT_COMM_INFO_H
#define HT_COMM_INFO_H

#include "base/options.h"

#include <hiertopo/mpi_abi.h>

/* Sets *value to a new string, or to NULL if the key is not there. */
int ht_info_get(MPI_Info info, const char *key, char **value);

/* The options from the hiertopo_* keys, the variables and the defaults. */
int ht_info_options(MPI_Info info, struct ht_options *options);

/* Hands the keys to MPI. Collective over `made`, so a rank with no info gives an empty one. */
int ht_info_pass_on(MPI_Info info, MPI_Comm made);

#endif
