#include "scotch_torus.h"

#include "generate.h"

#include "base/alloc.h"
#include "map/graph.h"
#include "map/scotch/piece.h"
#include "map/slots.h"

#include <math.h>

#define MOST_DIMENSIONS 5

/* Scotch's sums of weight x distance have 32 bits. */
#define MOST_WEIGHT 1e7

static void check(int failed)
{
    require(failed ? ht_fail(HIERTOPO_ERR_MAPPER, "Scotch failed") : HIERTOPO_SUCCESS);
}

/* The node of each host, dimension 0 varying fastest. Returns the number of all nodes. */
static int number_nodes(const struct ht_links *links, SCOTCH_Num dims[], SCOTCH_Num nodes[])
{
    const struct ht_torus *torus = links->tori;
    int stride = 1;

    for (int d = 0; d < torus->dimension_count; stride *= dims[d++]) {
        dims[d] = torus->axes[d].length;
        for (int host = 0; host < ht_host_count(links); host++)
            nodes[host] += stride * torus->stops[links->points[host].stops[d]];
    }
    return stride;
}

static void map_onto(const hiertopo_graph *graph, SCOTCH_Arch *target, int hosts,
                     SCOTCH_Num parts[])
{
    const size_t arcs = graph->first[graph->vertex_count];
    const double scale = fmin(1, MOST_WEIGHT / (double)graph->total_weight);
    SCOTCH_Num *first, *weights;
    SCOTCH_Graph theirs;
    SCOTCH_Strat strategy;

    require(HT_ALLOC(first, graph->vertex_count + 1));
    require(HT_ALLOC(weights, arcs));
    for (int v = 0; v <= graph->vertex_count; v++)
        first[v] = (SCOTCH_Num)graph->first[v];
    for (size_t arc = 0; arc < arcs; arc++)
        weights[arc] = (SCOTCH_Num)ceil(scale * (double)graph->weights[arc]);

    SCOTCH_randomReset();
    check(
        SCOTCH_graphInit(&theirs) || SCOTCH_stratInit(&strategy) ||
        SCOTCH_graphBuild(&theirs, 0, graph->vertex_count, first, NULL, NULL, NULL,
                          (SCOTCH_Num)arcs, graph->neighbors, weights) ||
        SCOTCH_stratGraphMapBuild(&strategy, SCOTCH_STRATQUALITY | SCOTCH_STRATBALANCE, hosts, 0) ||
        SCOTCH_graphMap(&theirs, target, &strategy, parts));
    SCOTCH_stratExit(&strategy);
    SCOTCH_graphExit(&theirs);
    free(first);
    free(weights);
}

bool map_with_scotch_torus(const hiertopo_graph *graph, const hiertopo_slots *slots, int mapping[])
{
    const struct ht_links *links = slots->links;
    const int hosts = ht_host_count(links);
    SCOTCH_Num dims[MOST_DIMENSIONS];
    SCOTCH_Num *nodes;
    SCOTCH_Arch whole, part;
    int *host_of;

    if (links->torus_count != 1 || links->tori->dimension_count > MOST_DIMENSIONS)
        return false;
    require(HT_ALLOC(nodes, hosts));

    const int node_count = number_nodes(links, dims, nodes);
    const bool is_whole = node_count == hosts;
    check(SCOTCH_archInit(&whole) || SCOTCH_archInit(&part) ||
          SCOTCH_archTorusX(&whole, links->tori->dimension_count, dims) ||
          (!is_whole && SCOTCH_archSub(&part, &whole, hosts, nodes)));
    map_onto(graph, is_whole ? &whole : &part, hosts, mapping);

    require(HT_ALLOC(host_of, node_count));
    for (int host = 0; host < hosts; host++)
        host_of[is_whole ? nodes[host] : host] = host;
    for (int v = 0; v < slots->count; v++)
        mapping[v] = slots->order[ht_host_start(slots->links, host_of[mapping[v]])];
    SCOTCH_archExit(&part);
    SCOTCH_archExit(&whole);
    free(host_of);
    free(nodes);
    return true;
}
