/* Graphs that list each edge at both its ends, as those of METIS and Scotch do. */
#ifndef HT_TRAFFIC_ADJACENCY_H
#define HT_TRAFFIC_ADJACENCY_H

#include "traffic/parsers.h"

struct ht_adjacency {
    struct ht_source *source; /* gets the arcs to higher vertices */
    int vertex_count;
    struct ht_listed_vertex {
        int64_t label; /* what the file calls it */
        long line;
    } * vertices;
    int64_t edges, loops;     /* as listed, with those of weight 0 */
    struct ht_traffic mirror; /* the arcs to lower vertices, turned round, which must agree */
};

/* Refuses a count that the file is too short for. Safe to free on failure too. */
int ht_adjacency_start(struct ht_adjacency *lists, struct ht_source *source, int64_t count);
int ht_adjacency_add(struct ht_adjacency *lists, int vertex, int neighbor, int64_t weight);
int ht_adjacency_check_symmetry(const struct ht_adjacency *lists);
void ht_adjacency_free(struct ht_adjacency *lists);

#endif
