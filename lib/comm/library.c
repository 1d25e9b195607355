#include "comm/library.h"

#include <hiertopo/mpi_abi.h>
#include <pthread.h>

static struct ht_mpi_library library;

static void identify(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;

    if (MPI_Get_library_version(version, &length) == MPI_SUCCESS)
        library = ht_mpi_library_parse(version);
}

struct ht_mpi_library ht_mpi_library(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, identify);
    return library;
}
