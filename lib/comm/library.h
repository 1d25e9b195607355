#ifndef HT_COMM_LIBRARY_H
#define HT_COMM_LIBRARY_H

#include "model/mpi_library.h"

/* The MPI that is loaded, which may be another than that of mpi.h. */
struct ht_mpi_library ht_mpi_library(void);

#endif
