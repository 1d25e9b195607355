/* Which GPU and NIC a process should use. */
#ifndef HIERTOPO_DEVICE_H
#define HIERTOPO_DEVICE_H

#include <hiertopo/machine.h>
#include <hiertopo/mpi_abi.h>

/**
 * Share out each host's GPUs and NICs among the processes of comm, and give the caller its own.
 * Collective.
 *
 * These are the devices behind the hints "gpu" and "nic". Nothing is reserved or initialized.
 * hwloc's GPU backends are off and the facts come from /proc and /sys, so a live node's devices
 * have names such as "cuda1,nvml1", but none for OpenCL. The time is up to quadratic in a host's
 * ranks.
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
