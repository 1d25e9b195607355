/* Mapping a graph of roles onto a tree of slots. Needs no MPI. */
#ifndef HIERTOPO_MAP_H
#define HIERTOPO_MAP_H

#include <hiertopo/status.h>
#include <stddef.h>
#include <stdint.h>

/** Who talks to whom, and how much: undirected, sparse, and constant once made. */
typedef struct hiertopo_graph hiertopo_graph;

/** The places that processes stand in, as the leaves of a tree. Constant once made. */
typedef struct hiertopo_slots hiertopo_slots;

/**
 * Build a graph from a list of edges. Local; thread-safe.
 *
 * Repeated edges and the two directions add up. Self-edges and edges of weight 0 cost nothing
 * and are left out.
 *
 * @param vertex_count  At least 1.
 * @param edge_count    The length of the three arrays, which may be NULL if it is 0.
 * @param sources       One end of each edge, in [0, vertex_count).
 * @param destinations  The other end.
 * @param weights       At least 0; NULL makes each edge count 1.
 * @param[out] graph    Release with hiertopo_graph_free(). NULL on failure.
 * @retval HIERTOPO_ERR_ARG    An argument is NULL or out of range.
 * @retval HIERTOPO_ERR_LIMIT  The weights add up to more than INT64_MAX.
 * @retval HIERTOPO_ERR_NOMEM  Allocation failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_graph_create(int vertex_count, size_t edge_count, const int sources[],
                                       const int destinations[], const int64_t weights[],
                                       hiertopo_graph **graph);

/**
 * Build a graph from traffic whose directions are known. Local; thread-safe.
 *
 * As hiertopo_graph_create(), but each edge leads from its source to its destination. J is the
 * same. A link carries its two directions at once, so the predicted time differs: it takes each way
 * of an undirected edge for half of the weight.
 *
 * @param bytes     What each edge sends; at least 0. NULL makes each edge count 1.
 * @param messages  In how many messages; at least 0. NULL if that is unknown.
 * @retval HIERTOPO_ERR_ARG    An argument is NULL or out of range.
 * @retval HIERTOPO_ERR_LIMIT  The bytes, or the messages, add up to more than INT64_MAX.
 * @retval HIERTOPO_ERR_NOMEM  Allocation failed.
 * @since 1.1
 */
HIERTOPO_API int hiertopo_graph_create_directed(int vertex_count, size_t edge_count,
                                                const int sources[], const int destinations[],
                                                const int64_t bytes[], const int64_t messages[],
                                                hiertopo_graph **graph);

/** Release a graph; NULL is allowed. Local. @since 1.0 */
HIERTOPO_API void hiertopo_graph_free(hiertopo_graph *graph);

/** The number of vertices; 0 for NULL. Local; thread-safe. @since 1.0 */
HIERTOPO_API int hiertopo_graph_vertex_count(const hiertopo_graph *graph);

/**
 * Look at a vertex's edges. Each edge is listed at both its ends. Local; thread-safe.
 *
 * @param[out] neighbors  Ascending; borrowed from the graph. May be NULL.
 * @param[out] weights    Positive; borrowed from the graph. May be NULL.
 * @return The number of edges; 0 if there is no such vertex.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_graph_neighbors(const hiertopo_graph *graph, int vertex,
                                          const int **neighbors, const int64_t **weights);

/**
 * Build a tree of slots, which may be uneven. Local; thread-safe.
 *
 * The distance of two slots is the cost of the outermost level at which their ids differ, and 0
 * where none does.
 *
 * @param slot_count   At least 1.
 * @param level_count  0 to 64.
 * @param costs        Of each level, outermost first; at least 0.
 * @param ids          ids[slot * level_count + level]: any numbers. An id is compared only among
 *                     slots whose outer ids are equal.
 * @param[out] slots   Release with hiertopo_slots_free(). NULL on failure.
 * @retval HIERTOPO_ERR_ARG    An argument is NULL or out of range.
 * @retval HIERTOPO_ERR_NOMEM  Allocation failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_slots_create(int slot_count, int level_count, const int64_t costs[],
                                       const int ids[], hiertopo_slots **slots);

/** Release slots; NULL is allowed. Local. @since 1.0 */
HIERTOPO_API void hiertopo_slots_free(hiertopo_slots *slots);

/** The number of slots; 0 for NULL. Local; thread-safe. @since 1.0 */
HIERTOPO_API int hiertopo_slots_count(const hiertopo_slots *slots);

/** The number of levels; 0 for NULL. Local; thread-safe. @since 1.0 */
HIERTOPO_API int hiertopo_slots_level_count(const hiertopo_slots *slots);

/** The cost of a level, 0 being the outermost; else HIERTOPO_NONE. Local; thread-safe. @since 1.0
 */
HIERTOPO_API int64_t hiertopo_slots_cost(const hiertopo_slots *slots, int level);

/**
 * The group that holds a slot at a level. Local; thread-safe.
 *
 * @return A number from 0 that is equal for the slots that agree down to this level;
 *         HIERTOPO_NONE if there is no such level or slot.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_slots_group(const hiertopo_slots *slots, int level, int slot);

/**
 * Compute J, the sum over edges of weight x distance. Local; thread-safe.
 *
 * @param mapping    The slot of each vertex; NULL puts vertex v in slot v.
 * @param[out] cost  J.
 * @retval HIERTOPO_ERR_ARG    An argument is NULL, the counts of vertices and slots differ, or the
 *                             mapping is not one-to-one.
 * @retval HIERTOPO_ERR_LIMIT  J is more than INT64_MAX.
 * @retval HIERTOPO_ERR_NOMEM  Allocation failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_map_cost(const hiertopo_graph *graph, const hiertopo_slots *slots,
                                   const int mapping[], int64_t *cost);

/** How long a mapper may search. */
enum hiertopo_effort {
    HIERTOPO_EFFORT_DEFAULT = 0,
    HIERTOPO_EFFORT_FAST = 1,
    HIERTOPO_EFFORT_BEST = 2
};

/**
 * What a mapping lowers. Only slots that come from a machine have links: on others, `auto` is
 * `distance`, and the last two are errors.
 * @since 1.1
 */
enum hiertopo_objective {
    HIERTOPO_OBJECTIVE_AUTO = 0,     /**< The predicted time, among the orders that lower J. */
    HIERTOPO_OBJECTIVE_DISTANCE = 1, /**< J alone. */
    HIERTOPO_OBJECTIVE_HOPS = 2,     /**< Bytes x network links crossed, by shortest routes. */
    HIERTOPO_OBJECTIVE_TIME = 3      /**< The busiest link's time, and then that of the others. */
};

/** Set `size` to the struct's size. A member that is 0 has its default. */
typedef struct hiertopo_map_options {
    size_t size;
    const char *mapper; /**< "auto" (default), "greedy", "scotch", or a registered name. */
    int effort;         /**< A hiertopo_effort. */
    int threads;        /**< At most this many; 1 by default. The mapping does not depend on it. */
    uint64_t seed;      /**< Another seed gives another try. */
    int objective;      /**< A hiertopo_objective. @since 1.1 */
    /** Any number for each vertex: v may take slot s only if classes[v] == classes[s]. So a vertex
     * that is alone in its class stays. NULL lets all move freely. @since 1.1 */
    const int *classes;
} hiertopo_map_options;

/** Why the old order was kept. */
enum hiertopo_kept {
    HIERTOPO_KEPT_NOT = 0,        /**< It was not: the new order costs less. */
    HIERTOPO_KEPT_ASKED = 1,      /**< The caller passed reorder = 0. */
    HIERTOPO_KEPT_NO_TRAFFIC = 2, /**< The old order costs nothing. */
    HIERTOPO_KEPT_FLAT = 3,       /**< All slots are equally far from each other. */
    HIERTOPO_KEPT_NO_GAIN = 4,    /**< The mapper found no cheaper order. */
    HIERTOPO_KEPT_SLOWER = 5      /**< A lower J would have taken more time. @since 1.1 */
};

/** Room for a mapper's name and its final NUL. */
#define HIERTOPO_MAX_MAPPER_NAME 32

/** Where a link's rate comes from. @since 1.1 */
enum hiertopo_rate_source {
    HIERTOPO_RATE_NONE = 0,    /**< There is no link, or none carries anything. */
    HIERTOPO_RATE_DEFAULT = 1, /**< A guess. */
    HIERTOPO_RATE_GIVEN = 2,   /**< The option `rates`, or the network file. */
    HIERTOPO_RATE_MEASURED = 3 /**< A network file that `hiertopo probe` wrote. */
};

/** Room for a link's name and its final NUL. @since 1.1 */
#define HIERTOPO_MAX_LINK_NAME 124

/**
 * What an order puts on the links, taking the weights for bytes. All zero for slots without links.
 * This struct never grows.
 * @since 1.1
 */
typedef struct hiertopo_prediction {
    double
        seconds; /**< The predicted time: what the busiest link carries one way, over its rate. */
    double hops; /**< The sum over edges of bytes x network links crossed. */
    int rate_source;                   /**< A hiertopo_rate_source, for the busiest link. */
    char link[HIERTOPO_MAX_LINK_NAME]; /**< The busiest link, such as "host n3"; or empty. */
} hiertopo_prediction;

/** What a mapping achieved. Set `size` to the struct's size; the library fills in the rest. */
typedef struct hiertopo_map_report {
    size_t size;
    int64_t cost_before; /**< J with vertex v in slot v. */
    int64_t cost_after;  /**< J of the mapping; only `hops` and `time` raise it. */
    double seconds;      /**< Elapsed time. */
    char mapper[HIERTOPO_MAX_MAPPER_NAME]; /**< The mapper that was chosen. */
    int kept;                              /**< A hiertopo_kept. */
    hiertopo_prediction before;            /**< With vertex v in slot v. @since 1.1 */
    hiertopo_prediction after;             /**< With the mapping. @since 1.1 */
} hiertopo_map_report;

/**
 * Give each vertex a slot of its own, so that the objective is low. Local; thread-safe.
 *
 * Unless it falls, vertex v stays in slot v. Equal input gives an equal mapping.
 *
 * @param options       NULL for the defaults.
 * @param[out] mapping  The slot of each vertex.
 * @param[out] report   May be NULL.
 * @retval HIERTOPO_ERR_ARG     An argument is NULL, a `size` is not set, or the counts of vertices
 *                              and slots differ.
 * @retval HIERTOPO_ERR_OPTION  No such mapper in this build; a wrong effort, thread count or
 *                              objective; or an objective that needs links, on slots without.
 * @retval HIERTOPO_ERR_LIMIT   J of the old order is more than INT64_MAX, or the graph is too large
 *                              for the mapper.
 * @retval HIERTOPO_ERR_MAPPER  The mapper failed, or its mapping is not one-to-one. A failing
 *                              Scotch also writes a line to standard error.
 * @retval HIERTOPO_ERR_NOMEM   Allocation failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_map(const hiertopo_graph *graph, const hiertopo_slots *slots,
                              const hiertopo_map_options *options, int mapping[],
                              hiertopo_map_report *report);

/**
 * A mapper. It may be called from several threads at once, and must not call MPI.
 *
 * It should give equal output for equal input and seed. It runs in the default floating-point
 * environment. Slots come in any order, and several may be at distance 0. In the modes `node` and
 * `distributed` it gets parts of the job, with fewer levels. It need not mind `classes` or
 * `objective`, which the library applies to its result.
 *
 * @param options          Never NULL, with the defaults filled in.
 * @param[in,out] mapping  The slot of each vertex; on entry vertex v is in slot v.
 * @param context          As given to hiertopo_mapper_register().
 * @return HIERTOPO_SUCCESS; anything else makes the caller fail with HIERTOPO_ERR_MAPPER.
 */
typedef int hiertopo_mapper(const hiertopo_graph *graph, const hiertopo_slots *slots,
                            const hiertopo_map_options *options, int mapping[], void *context);

/**
 * Make a mapper known under a name, for the life of the process. Local; thread-safe.
 *
 * In an MPI job, register it on every rank: any of them may do the mapping.
 *
 * @param name  1 to 31 letters, digits, '_' or '-'; copied. Letter case is ignored.
 * @retval HIERTOPO_ERR_ARG    The mapper is NULL, or the name is malformed or taken.
 * @retval HIERTOPO_ERR_LIMIT  64 mappers are registered already.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_mapper_register(const char *name, hiertopo_mapper *mapper, void *context);

#endif
