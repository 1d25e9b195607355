/* The graph of a file of traffic, or of a pattern. */
#ifndef HT_MAP_GRAPH_FILE_H
#define HT_MAP_GRAPH_FILE_H

#include "base/print.h"
#include "map/graph.h"
#include "traffic/read.h"

#include <hiertopo/traffic.h>

/* As ht_traffic_read(). Sets *graph only on success. */
int ht_graph_read(const char *path, enum ht_input format, bool pattern, hiertopo_graph **graph);

/* `ranks` fills the sizes of 0, and must be what the pattern has; 0 if it is not known. */
int ht_graph_of_pattern(const char *text, int ranks, hiertopo_graph **graph);

/* An amount in the file's own terms, with its unit if that is known. */
static inline struct ht_figure ht_graph_figure(const hiertopo_graph *graph, double amount)
{
    return ht_figure_of(amount, graph->traffic && graph->traffic->in_bytes ? "B" : "");
}

#endif
