/* Moving data to the processes that have taken over its roles. */
#ifndef HIERTOPO_MIGRATE_H
#define HIERTOPO_MIGRATE_H

#include <hiertopo/mpi_abi.h>
#include <hiertopo/status.h>

/** Which way data moves. */
enum hiertopo_direction {
    HIERTOPO_MIGRATE_FORWARD = 0, /**< New rank k gets what old rank k gives. */
    HIERTOPO_MIGRATE_BACK = 1     /**< Old rank k gets what new rank k gives. */
};

/**
 * Move data whose length the receiver knows. Collective.
 *
 * The buffers are as in MPI_Sendrecv(), but counts may pass INT_MAX, and each rank must expect
 * exactly as many bytes as it is sent. Every rank returns the same status and message, but for a
 * null communicator or an intercommunicator, which fails locally. Unless MPI itself fails, a call
 * that fails has written to no buffer. That takes three small allreduces for each call, so put many
 * small arrays into one datatype.
 *
 * @param comm       Made by a hiertopo_reorder_* call, or a duplicate of such a communicator. No
 *                   message travels on it.
 * @param direction  A hiertopo_direction; equal on all ranks.
 * @param sendbuf    MPI_IN_PLACE sends what recvbuf holds, and ignores sendcount and sendtype.
 * @retval HIERTOPO_ERR_ARG    An argument is NULL, out of range, or at odds with another rank's;
 *                             or comm was not reordered, or lacks a process that holds data.
 * @retval HIERTOPO_ERR_LIMIT  A buffer has 2^60 bytes or items, or more.
 * @retval HIERTOPO_ERR_MPI    An MPI call failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_migrate(MPI_Comm comm, int direction, const void *sendbuf,
                                  MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                                  MPI_Count recvcount, MPI_Datatype recvtype);

/**
 * Move data of any length into a new buffer. Collective.
 *
 * Arguments and errors are as in hiertopo_migrate(), but there is no MPI_IN_PLACE.
 *
 * @param type            For both buffers. It must not reach below its buffer's address.
 * @param[out] recvbuf    The address of a pointer, as in MPI_Alloc_mem(). Release the buffer with
 *                        free(), even if it is empty. NULL on failure.
 * @param[out] recvcount  How many items of `type` arrived. 0 on failure.
 * @retval HIERTOPO_ERR_NOMEM  Allocation failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_migrate_alloc(MPI_Comm comm, int direction, const void *sendbuf,
                                        MPI_Count sendcount, MPI_Datatype type, void *recvbuf,
                                        MPI_Count *recvcount);

#endif
