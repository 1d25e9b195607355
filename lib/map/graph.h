#ifndef HT_MAP_GRAPH_H
#define HT_MAP_GRAPH_H

#include <hiertopo/map.h>

/* Compressed rows. Each edge stands at both its ends, as an arc; a vertex's neighbours ascend and
 * are distinct; weights are positive. */
struct hiertopo_graph {
    int vertex_count;
    size_t *first; /* vertex v has the arcs [first[v], first[v + 1]) */
    int *neighbors;
    int64_t *weights;
    int64_t total_weight; /* each edge once */
};

#endif
