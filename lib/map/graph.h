#ifndef HT_MAP_GRAPH_H
#define HT_MAP_GRAPH_H

#include "base/integers.h"

#include <hiertopo/map.h>
#include <stdbool.h>

/* Compressed rows. Each edge stands at both its ends, as an arc; a vertex's neighbours ascend and
 * are distinct; weights are positive. */
struct hiertopo_graph {
    int vertex_count;
    size_t *first; /* vertex v has the arcs [first[v], first[v + 1]) */
    int *neighbors;
    int64_t *weights;
    int64_t total_weight; /* each edge once */

    /* By arc, what its vertex sends to the neighbour. NULL where that is unknown, and `sent` also
     * where it is half of the weight throughout. */
    int64_t *sent, *messages;

    /* Set by hiertopo_traffic_read(), as in struct ht_recording; else 0. */
    double file_scale;
    bool file_in_bytes;
};

/* Whether all that holds; for HT_ASSERT(). */
bool ht_graph_is_valid(const hiertopo_graph *graph);

#endif
