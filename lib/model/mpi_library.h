/* Which MPI a program runs on, and what we know of it. */
#ifndef HT_MODEL_MPI_LIBRARY_H
#define HT_MODEL_MPI_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

/* Cray's, Intel's and MVAPICH's MPIs are others, whatever their mpi.h says of MPICH. */
enum ht_mpi_vendor {
    HT_OTHER_MPI,
    HT_MPICH,
    HT_OPEN_MPI
};

struct ht_mpi_library {
    enum ht_mpi_vendor vendor;
    int major, minor;
    bool is_ch4; /* MPICH's device */
};

/* From the text of MPI_Get_library_version(). */
struct ht_mpi_library ht_mpi_library_parse(const char *version);

/* Such as "MPICH 4.0" or "Open MPI 5.0"; "other" for the rest. And back. */
void ht_mpi_library_name(struct ht_mpi_library mpi, char *name, size_t size);
struct ht_mpi_library ht_mpi_library_named(const char *name);

/* Above this size, a faulty MPI_Reduce loses the operand of a rank 0 that is alone on its host, and
 * crashes in place at any other root. MPI_Ireduce does neither. */
#define HT_SAFE_REDUCE_BYTES 2048
bool ht_mpi_reduce_is_faulty(struct ht_mpi_library mpi);

/* Over UCX, MPI_Win_allocate gives a rank a wrong base unless its memory is aligned, which depends
 * on the sizes of the ranks before it on its host. */
bool ht_mpi_windows_are_faulty(struct ht_mpi_library mpi);

#endif
