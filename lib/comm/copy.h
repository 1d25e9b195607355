/* A communicator for our own messages. */
#ifndef HT_COMM_COPY_H
#define HT_COMM_COPY_H

#include <mpi.h>

/* Collective; yields an MPI code. MPI_Comm_dup would run the copy callbacks of the program's
 * attributes, and MPICH 4.0's MPI_Comm_create crashes in a program that uses sessions alone. */
static inline int ht_comm_copy(MPI_Comm comm, MPI_Comm *copy)
{
    int code = MPI_Comm_split(comm, 0, 0, copy);

    if (code != MPI_SUCCESS)
        *copy = MPI_COMM_NULL;
    return code;
}

#endif
