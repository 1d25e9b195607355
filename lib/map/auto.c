#include "map/registry.h"

/* Always the built-in matcher: in docs/benchmarks/mapping.md even its effort "fast" costs less on
 * average than the Scotch mapper's default, in a fraction of the time. */
const char *ht_mapper_choose(const hiertopo_graph *graph, const hiertopo_slots *slots, int effort)
{
    (void)graph;
    (void)slots;
    (void)effort;
    return "greedy";
}
