/* Splitting a communicator along the hardware. */
#ifndef HIERTOPO_SPLIT_H
#define HIERTOPO_SPLIT_H

#include <hiertopo/mpi_abi.h>
#include <hiertopo/status.h>

/**
 * Split a communicator into the groups that a hint names. Collective.
 *
 * A process for which the resource is absent, or whose binding straddles it, gets success and
 * MPI_COMM_NULL; hiertopo_split_why_null() tells it why.
 *
 * A split takes at most four allreduces; "filesystem" takes three more, and the option `node` one.
 * Each host's lowest rank computes that host's groups. Rank 0 computes them, with memory for every
 * rank, for "auto", "cluster", "filesystem", the network and the minimum sizes, and under a
 * placement file. Devices and the network make one rank of each host load hwloc's I/O devices.
 *
 * @param hint  NAME[:ARG], such as "socket", "gpu" or "switch_level:2", in any letter case. NULL
 *              leaves the caller out of the groups. All others must give the same hint, in any of
 *              its spellings.
 * @param key   Orders the ranks of a group, as in MPI_Comm_split().
 * @param info  hiertopo_* options, of which rank 0's govern; other keys are set on newcomm. May be
 *              MPI_INFO_NULL.
 * @param[out] newcomm  Release with MPI_Comm_free(). MPI_COMM_NULL on failure.
 * @retval HIERTOPO_ERR_ARG     comm is null or an intercommunicator, or newcomm is NULL.
 * @retval HIERTOPO_ERR_HINT    A hint is unknown or malformed, or two ranks gave different ones.
 * @retval HIERTOPO_ERR_OPTION  An option is unknown or has a wrong value.
 * @retval HIERTOPO_ERR_FILE    A file that describes the machine is wrong, or the directory of
 *                              "filesystem:DIR" cannot be written to.
 * @retval HIERTOPO_ERR_LIMIT   The machine is past a documented limit.
 * @retval HIERTOPO_ERR_NOMEM   Allocation failed.
 * @retval HIERTOPO_ERR_MPI     An MPI call failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_split_by_hint(MPI_Comm comm, const char *hint, int key, MPI_Info info,
                                        MPI_Comm *newcomm);

/**
 * Split a communicator by an info object that was made for MPI_Comm_split_type(). Collective.
 *
 * The hint is the value of "shmem_topo", "network_topo" or "mpi_hw_resource_type"; the value of
 * "nbhd_common_dirname" is the directory of "filesystem:DIR". A caller with none of these keys is
 * left out. In all else, errors included, this is hiertopo_split_by_hint().
 *
 * @retval HIERTOPO_ERR_HINT  Also if two of the keys give different hints.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_split_by_info(MPI_Comm comm, int key, MPI_Info info, MPI_Comm *newcomm);

/**
 * Say why this thread's last split gave success and MPI_COMM_NULL. Local; thread-safe.
 *
 * @return A string that is valid until this thread's next split; empty if the last one gave a
 *         communicator or failed.
 * @since 1.0
 */
HIERTOPO_API const char *hiertopo_split_why_null(void);

#endif
