/* A tool that finds the next function by itself. With BYPASS set, it also plays a Fortran binding
 * that was bound to MPI's own functions when it was linked. */
#include "program.h"

#include <dlfcn.h>

void pmpi_comm_size_(int *comm, int *size, int *error);

int MPI_Comm_rank(MPI_Comm comm, int *rank)
{
    PMPI_Comm_rank(MPI_COMM_SELF, rank);
    return ((__typeof__(MPI_Comm_rank) *)dlsym(RTLD_NEXT, "MPI_Comm_rank"))(comm, rank);
}

void pmpi_comm_size_(int *comm, int *size, int *error)
{
    __typeof__(PMPI_Comm_size) *get_size = PMPI_Comm_size;

    if (getenv("BYPASS"))
        get_size = (__typeof__(get_size))dlsym(RTLD_NEXT, "PMPI_Comm_size");
    *error = get_size(FROM_FORTRAN(*comm), size);
}
