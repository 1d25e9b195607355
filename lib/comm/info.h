/* Reading MPI_Info objects, which may be MPI_INFO_NULL. All local. */
#ifndef HT_COMM_INFO_H
#define HT_COMM_INFO_H

#include "base/options.h"

#include <hiertopo/mpi_abi.h>

/* Sets *value to a new string, or to NULL if the key is not there. */
int ht_info_get(MPI_Info info, const char *key, char **value);

/* The options from the hiertopo_* keys, the variables and the defaults. */
int ht_info_options(MPI_Info info, struct ht_options *options);

#endif
