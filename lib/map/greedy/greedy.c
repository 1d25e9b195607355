#include "base/status.h"
#include "map/registry.h"

int ht_greedy_map(const hiertopo_graph *graph, const hiertopo_slots *slots,
                  const hiertopo_map_options *options, int mapping[], void *context)
{
    (void)graph, (void)slots, (void)options, (void)mapping, (void)context;
    return ht_fail(HIERTOPO_ERR_MAPPER, "the built-in matcher is not written yet");
}
