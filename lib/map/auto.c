#include "map/registry.h"

const char *ht_mapper_choose(const hiertopo_graph *graph, const hiertopo_slots *slots, int effort)
{
    (void)graph;
    (void)slots;
    (void)effort;
    return "greedy";
}
