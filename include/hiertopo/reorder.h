/* Giving ranks an order that suits the machine.
 *
 * The graph's vertices are roles. The process whose rank in the new communicator is k plays vertex
 * k. Processes do not move, and neither does their data: see migrate.h. To serve the queries, a new
 * communicator keeps 8 bytes for each rank in every process. */
#ifndef HIERTOPO_REORDER_H
#define HIERTOPO_REORDER_H

#include <hiertopo/map.h>
#include <hiertopo/mpi_abi.h>

/**
 * MPI_Dist_graph_create() with a rank order that suits the machine. Collective.
 *
 * New rank k gets the edges of vertex k, ordered by the rank that gave them and then by position.
 * Repeated edges, self-edges and unweightedness survive. Unless J falls, all keep their ranks.
 * Either end of an edge may be MPI_PROC_NULL: it stays in the other end's list, and costs nothing.
 * Every rank returns the same status and message, but for a null communicator or an
 * intercommunicator, which fails locally.
 *
 * @param n             How many vertices this rank gives edges for; at least 0.
 * @param sources       Those vertices: any ranks of comm.
 * @param degrees       How many edges it gives for each.
 * @param destinations  Where the edges lead, source by source.
 * @param weights       At least 0, such as bytes; or MPI_UNWEIGHTED on every rank that has edges.
 * @param info          Rank 0's hiertopo_* keys are the options. It is passed on to MPI.
 * @param reorder       0 keeps the ranks, and must then be 0 everywhere.
 * @param[out] newcomm  Release with MPI_Comm_free(). MPI_COMM_NULL on failure.
 * @retval HIERTOPO_ERR_ARG     An argument is NULL, out of range, or at odds with another rank's.
 * @retval HIERTOPO_ERR_OPTION  An option is unknown or has a wrong value.
 * @retval HIERTOPO_ERR_FILE    The described machine cannot be read or does not fit the job.
 * @retval HIERTOPO_ERR_LIMIT   There are more than INT_MAX edges, or J is more than INT64_MAX.
 * @retval HIERTOPO_ERR_MAPPER  The mapper failed.
 * @retval HIERTOPO_ERR_NOMEM   Allocation failed.
 * @retval HIERTOPO_ERR_MPI     An MPI call failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_reorder_dist_graph(MPI_Comm comm, int n, const int sources[],
                                             const int degrees[], const int destinations[],
                                             const int *weights, MPI_Info info, int reorder,
                                             MPI_Comm *newcomm);

/**
 * MPI_Dist_graph_create_adjacent() with a rank order that suits the machine. Collective.
 *
 * New rank k gets the lists that old rank k gave, in their order. Each edge between ranks must be
 * listed at both its ends, or the call fails with HIERTOPO_ERR_ARG; J counts its source's weight.
 * All else, errors too, is as in hiertopo_reorder_dist_graph().
 *
 * @since 1.0
 */
HIERTOPO_API int hiertopo_reorder_dist_graph_adjacent(MPI_Comm comm, int indegree,
                                                      const int sources[], const int *sourceweights,
                                                      int outdegree, const int destinations[],
                                                      const int *destweights, MPI_Info info,
                                                      int reorder, MPI_Comm *newcomm);

/**
 * Compute the new order alone, and attach no topology. Collective.
 *
 * Options and errors are as in hiertopo_reorder_dist_graph().
 *
 * @param degree         How many edges lead from this rank; at least 0.
 * @param destinations   Where they lead. An edge need not be listed at its other end; if it is,
 *                       the two weights add up. An edge to MPI_PROC_NULL costs nothing.
 * @param weights        At least 0; NULL makes each edge count 1.
 * @param[out] new_rank  The vertex that this process takes over. HIERTOPO_NONE on failure.
 * @param[out] newcomm   A plain communicator in the new order, which serves the queries below and
 *                       migrate.h; release it with MPI_Comm_free(). MPI_COMM_NULL on failure.
 *                       Pass NULL on all ranks to go without.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_reorder_compute(MPI_Comm comm, int degree, const int destinations[],
                                          const int64_t weights[], MPI_Info info, int *new_rank,
                                          MPI_Comm *newcomm);

/**
 * The new rank of the process that had `old_rank`. Local; thread-safe.
 *
 * @param comm  Made by a hiertopo_reorder_* call, or a duplicate of such a communicator.
 * @return HIERTOPO_NONE for any other communicator, or if it holds no such process.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_reorder_new_rank(MPI_Comm comm, int old_rank);

/** The reverse of hiertopo_reorder_new_rank(). Local; thread-safe. @since 1.0 */
HIERTOPO_API int hiertopo_reorder_old_rank(MPI_Comm comm, int new_rank);

/** How the mapping was done: the option `mode`, with "auto" resolved. */
enum hiertopo_mode {
    HIERTOPO_MODE_NONE = 0, /**< No graph was mapped. */
    HIERTOPO_MODE_CENTRALIZED = 1,
    HIERTOPO_MODE_NODE = 2,
    HIERTOPO_MODE_DISTRIBUTED = 3,
    HIERTOPO_MODE_HOSTS = 4 /**< Whole hosts trade their ranks. @since 1.2 */
};

/**
 * What a reordering achieved; equal on all ranks. Set `size` to the struct's size, and the library
 * fills in the rest. With reorder = 0 nothing is measured, and the four sums are HIERTOPO_NONE.
 */
typedef struct hiertopo_reorder_report {
    size_t size;
    int64_t cost_before;                   /**< J of the old order. */
    int64_t cost_after;                    /**< J of the new order; see hiertopo_objective. */
    int64_t between_hosts_before;          /**< The weight of the edges that join two hosts. */
    int64_t between_hosts_after;           /**< The same in the new order. */
    double seconds;                        /**< Rank 0's elapsed time to find the order. */
    char mapper[HIERTOPO_MAX_MAPPER_NAME]; /**< The mapper that was chosen; empty if none was. */
    int mode;                              /**< A hiertopo_mode. */
    int kept;                              /**< A hiertopo_kept: why the order was kept, if so. */
    const char *reason;                    /**< `kept` in words; a static string. */
    int pinned;                            /**< How many ranks the option `bind` pinned. */
    int pins_refused;                      /**< For how many the operating system refused. */
    /** The predicted time and the busiest link of the old order and of the new one. All zero with
     * reorder = 0, and in the mode `node`, which does not look at the network. @since 1.1 */
    hiertopo_prediction before, after;
} hiertopo_reorder_report;

/**
 * Get the report of the call that made a communicator. Local; thread-safe.
 *
 * @param comm  Made by a hiertopo_reorder_* call, or a duplicate of such a communicator.
 * @retval HIERTOPO_ERR_ARG  It is any other communicator, or report is NULL or has no `size`.
 * @retval HIERTOPO_ERR_MPI  An MPI call failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_reorder_query(MPI_Comm comm, hiertopo_reorder_report *report);

#endif
