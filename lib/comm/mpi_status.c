#include "comm/mpi_status.h"

_Thread_local int ht_mpi_error;
