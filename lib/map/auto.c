#include "map/registry.h"

/* On every kind and size of problem in docs/benchmarks/mapping.md, the built-in matcher at each
 * effort is cheaper on average than the Scotch mapper, and takes less time to get as far. */
const char *ht_mapper_choose(const hiertopo_graph *graph, const hiertopo_slots *slots, int effort)
{
    (void)graph;
    (void)slots;
    (void)effort;
    return "greedy";
}
