/* Cartesian grids whose blocks follow the machine.
 *
 * The grid's cells are roles, numbered row by row as MPI does. The process whose rank in the new
 * communicator is k plays cell k. The queries of reorder.h and the calls of migrate.h work on it.
 */
#ifndef HIERTOPO_CART_H
#define HIERTOPO_CART_H

#include <hiertopo/mpi_abi.h>
#include <hiertopo/status.h>
#include <stdint.h>

/**
 * MPI_Cart_create() with a rank order that puts compact blocks on every level. Collective.
 *
 * J counts a message of weight 1 from each cell to each of its neighbors. Unless J falls, all keep
 * their ranks. A grid smaller than comm is played by comm's lowest ranks, and the others get
 * MPI_COMM_NULL. Every rank returns the same status and message, but for a null communicator or
 * an intercommunicator, which fails locally.
 *
 * Each edge counts twice in J, once for each direction, and twice that in a periodic dimension of
 * length 2. The report's `mapper` is "blocks" for nested regular blocks, "geometric" for recursive
 * coordinate bisection, or the graph mapper that did better. That one is tried on up to 65,536
 * cells at the default effort, always at `best`, and never at `fast`. A named mapper, and the modes
 * `node` and `hosts`, always map the grid as a graph.
 *
 * @param ndims         0 to 64; 0 gives a grid of one cell.
 * @param dims          At least 1 each; their product is at most the size of comm.
 * @param periods       Whether each dimension wraps around.
 * @param info          Rank 0's hiertopo_* keys are the options. It is passed on to MPI.
 * @param reorder       0 keeps the ranks, and must then be 0 everywhere.
 * @param[out] newcomm  Release with MPI_Comm_free(). MPI_COMM_NULL on failure.
 * @retval HIERTOPO_ERR_ARG     An argument is NULL, out of range, or unlike rank 0's.
 * @retval HIERTOPO_ERR_OPTION  An option is unknown or has a wrong value.
 * @retval HIERTOPO_ERR_FILE    The described machine cannot be read or does not fit the job.
 * @retval HIERTOPO_ERR_LIMIT   There are more than 64 dimensions, or J is more than INT64_MAX.
 * @retval HIERTOPO_ERR_MAPPER  The mapper failed.
 * @retval HIERTOPO_ERR_NOMEM   Allocation failed.
 * @retval HIERTOPO_ERR_MPI     An MPI call failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_reorder_cart(MPI_Comm comm, int ndims, const int dims[],
                                       const int periods[], MPI_Info info, int reorder,
                                       MPI_Comm *newcomm);

/**
 * hiertopo_reorder_cart() for traffic that differs by dimension, with its errors. Collective.
 *
 * @param weights  What a cell sends to each neighbor along each dimension, such as bytes: at least
 *                 0, and equal on all ranks. NULL makes each 1.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_reorder_cart_weighted(MPI_Comm comm, int ndims, const int dims[],
                                                const int periods[], const int64_t weights[],
                                                MPI_Info info, int reorder, MPI_Comm *newcomm);

/**
 * Compute a grid's new order alone, and attach no topology. Collective.
 *
 * The other arguments and the errors are those of hiertopo_reorder_cart_weighted().
 *
 * @param[out] new_rank  The cell that this process is to play. HIERTOPO_NONE if the grid has none
 *                       for it, and on failure.
 * @param[out] newcomm   A plain communicator in the new order; release it with MPI_Comm_free().
 *                       MPI_COMM_NULL where there is no new rank. Pass NULL on all ranks to go
 *                       without.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_reorder_cart_compute(MPI_Comm comm, int ndims, const int dims[],
                                               const int periods[], const int64_t weights[],
                                               MPI_Info info, int *new_rank, MPI_Comm *newcomm);

/**
 * MPI_Dims_create() for a given mesh on the machine of comm. Collective.
 *
 * Picks the grid of all comm's processes for which the halos of the mesh cost least, once
 * hiertopo_reorder_cart_weighted() has placed it. Its errors are as in that call.
 *
 * @param extents       The mesh's points along each dimension, at least 1; NULL for a cube. No
 *                      dimension gets more processes than points: where that cannot be, the
 *                      call fails with HIERTOPO_ERR_ARG.
 * @param periods       NULL if no dimension wraps around.
 * @param[in,out] dims  A positive entry stays, and 0 is filled in. The product of the positive
 *                      entries must divide the size of comm. Unchanged on failure.
 * @param[out] weights  The points on a process's face across each dimension, for
 *                      hiertopo_reorder_cart_weighted(); for a cube, in proportion. May be NULL.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_dims_create(MPI_Comm comm, int ndims, const int64_t extents[],
                                      const int periods[], MPI_Info info, int dims[],
                                      int64_t weights[]);

#endif
