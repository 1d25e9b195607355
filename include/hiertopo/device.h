/* Which GPU and NIC a process should use. */
#ifndef HIERTOPO_DEVICE_H
#define HIERTOPO_DEVICE_H

#include <hiertopo/mpi_abi.h>
#include <hiertopo/status.h>
#include <stddef.h>

/** Room for a bus id and its final NUL. */
#define HIERTOPO_MAX_BUS_ID 32

/** Room for a device's names and their final NUL. */
#define HIERTOPO_MAX_DEVICE_NAMES 256

/** One PCI function. Set `size` to the struct's size; the library fills in the rest. */
typedef struct hiertopo_device {
    size_t size;
    /** Among the host's GPUs, or its NICs, in PCI order from 0. HIERTOPO_NONE if the host has no
     * such device; the strings are then empty. */
    int number;
    /** Such as "0000:3b:00.0", as cudaDeviceGetByPCIBusId() and hipDeviceGetByPCIBusId() take it.
     */
    char bus_id[HIERTOPO_MAX_BUS_ID];
    /** What the OS and the drivers call it, such as "ib0,mlx5_0". May be empty. */
    char names[HIERTOPO_MAX_DEVICE_NAMES];
} hiertopo_device;

/**
 * Share out each host's GPUs and NICs among the processes of comm, and give the caller its own.
 * Collective.
 *
 * These are the devices behind the hints "gpu" and "nic". Nothing is reserved or initialized.
 *
 * @param info      hiertopo_* options, of which rank 0's govern. May be MPI_INFO_NULL.
 * @param[out] gpu  May be NULL. No device on failure.
 * @param[out] nic  Likewise.
 * @retval HIERTOPO_ERR_ARG     comm is null or an intercommunicator, or a `size` is not set.
 * @retval HIERTOPO_ERR_OPTION  An option is unknown or has a wrong value.
 * @retval HIERTOPO_ERR_FILE    A file that describes the machine is wrong.
 * @retval HIERTOPO_ERR_LIMIT   The machine is past a documented limit.
 * @retval HIERTOPO_ERR_NOMEM   Allocation failed.
 * @retval HIERTOPO_ERR_MPI     An MPI call failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_device_assign(MPI_Comm comm, MPI_Info info, hiertopo_device *gpu,
                                        hiertopo_device *nic);

#endif
