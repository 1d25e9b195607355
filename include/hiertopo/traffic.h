/* Reading who talks to whom from a file or a pattern, and drawing it. Needs no MPI. */
#ifndef HIERTOPO_TRAFFIC_H
#define HIERTOPO_TRAFFIC_H

#include <hiertopo/map.h>

/** Set `size` to the struct's size. A member that is 0 has its default. */
typedef struct hiertopo_traffic_options {
    size_t size;
    /** "auto" (default), "metis", "matrix-market", "dense", "monitoring" or "scotch"; and
     * since 1.2, "edges". */
    const char *format;
    int pattern; /**< If not 0, each entry of a matrix counts 1, whatever its value. */
    /** For a named pattern such as "grid:0x32", which has nothing to do with the member above: the
     * number of ranks, which fills its sizes of 0 and must fit the others. Ignored for a file. It
     * is wider than an int, which would lie in the padding of 1.1's struct. @since 1.2 */
    int64_t ranks;
} hiertopo_traffic_options;

/**
 * Read a recording, a Matrix Market file, a METIS or Scotch graph, a dense matrix, an edge list, or
 * Open MPI's monitoring files. Local; thread-safe.
 *
 * Since 1.2, `path` may also be a pattern such as "grid:36x32", "torus:8x8x16", "pencils:16x64" or
 * "parallel:tp=8,dp=4,pp=2", unless a file has that name. Only the ratios of its weights count.
 *
 * The weights are the file's amounts, all scaled by one power of ten if any has a fraction. Where a
 * recording's all-to-alls make millions of pairs, a sample of each rank's peers carries its bytes.
 * That guides the search alone: J, the predictions and the choice of an order are of all the
 * traffic.
 *
 * @param path        For monitoring files: their prefix, their folder, or any one of them.
 * @param options     NULL for the defaults.
 * @param[out] graph  Vertex r is rank r. Release with hiertopo_graph_free(). NULL on failure.
 * @retval HIERTOPO_ERR_ARG     `path` or `graph` is NULL, `size` is not set, or `ranks` is
 *                              negative or more than INT_MAX.
 * @retval HIERTOPO_ERR_OPTION  No such format; `pattern` is set and the file is no matrix; or a
 *                              pattern is mistyped or does not fit `ranks`.
 * @retval HIERTOPO_ERR_FILE    The file is unreadable, malformed or cut short.
 * @retval HIERTOPO_ERR_LIMIT   The amounts add up to more than INT64_MAX.
 * @retval HIERTOPO_ERR_NOMEM   Allocation failed.
 * @since 1.1
 */
HIERTOPO_API int hiertopo_traffic_read(const char *path, const hiertopo_traffic_options *options,
                                       hiertopo_graph **graph);

/**
 * The power of ten by which hiertopo_traffic_read() has multiplied the file's amounts, or a
 * pattern's weights; 1 for any other graph, and for NULL. Local; thread-safe.
 *
 * @since 1.1
 */
HIERTOPO_API double hiertopo_traffic_scale(const hiertopo_graph *graph);

/**
 * Draw the traffic before and after a mapping, as `hiertopo map --svg` does. Local; thread-safe.
 *
 * @param slots     Unless they come from a machine, their outermost groups stand for hosts.
 * @param mapping   The slot of each vertex.
 * @param title     May be NULL.
 * @param scale     The figures are the weights divided by this: 1, or hiertopo_traffic_scale().
 * @param[out] svg  An SVG document in UTF-8. Release with free(). NULL on failure.
 * @retval HIERTOPO_ERR_ARG    An argument is NULL, the counts of vertices and slots differ, the
 *                             mapping is not one-to-one, or the scale is not positive.
 * @retval HIERTOPO_ERR_NOMEM  Allocation failed.
 * @since 1.1
 */
HIERTOPO_API int hiertopo_traffic_draw(const hiertopo_graph *graph, const hiertopo_slots *slots,
                                       const int mapping[], const char *title, double scale,
                                       char **svg);

#endif
