/* Graphs that list each edge at both its ends, as those of METIS and Scotch do. */
#ifndef HT_TRAFFIC_ADJACENCY_H
#define HT_TRAFFIC_ADJACENCY_H

#include "traffic/edges.h"

struct ht_adjacency {
    int vertex_count;
    int64_t *numbers; /* what the file calls each vertex; NULL where it counts them from `base` */
    int base;
    long *lines;              /* of each vertex */
    int64_t edges, loops;     /* as listed, with those of weight 0 */
    struct ht_edges up, down; /* the arcs to higher and to lower vertices, which must agree */
};

/* Refuses a count that the file is too short for. Safe to free on failure too. */
int ht_adjacency_start(struct ht_adjacency *lists, const struct ht_reader *text, int64_t count);
int ht_adjacency_add(struct ht_adjacency *lists, int vertex, int neighbor, int64_t weight);
int ht_adjacency_finish(struct ht_adjacency *lists, struct ht_reader *text,
                        struct ht_recording *recording);
void ht_adjacency_free(struct ht_adjacency *lists);

#endif
