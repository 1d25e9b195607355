/* The mappers by name: the built-in ones and those that users register. */
#ifndef HT_MAP_REGISTRY_H
#define HT_MAP_REGISTRY_H

#include "map/starts.h"

#include <stdbool.h>

struct ht_mapper {
    const char *name;
    hiertopo_mapper *run;
    void *context;
    bool built_in; /* its failures come with a message */
};

/* Fails with HIERTOPO_ERR_OPTION for an unknown name. "auto" finds the built-in matcher: even its
 * effort "fast" costs less on average than the Scotch mapper's default, in a fraction of the time.
 */
int ht_mapper_find(const char *name, struct ht_mapper *mapper);

/* Runs options->mapper, trusting nothing that it returns, and keeps its order if that lowers J. The
 * options have their defaults filled in; their classes do not count. A built-in mapper adds to
 * `starts`, which may be NULL. */
int ht_mapper_run(const hiertopo_graph *graph, const hiertopo_slots *slots,
                  const hiertopo_map_options *options, struct ht_starts *starts, int mapping[],
                  hiertopo_map_report *report);

/* Their context is those starts. */
hiertopo_mapper ht_greedy_map;
hiertopo_mapper ht_scotch_map;

#endif
