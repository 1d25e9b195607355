/* What all of some traffic puts on the links, without listing the pairs of its all-to-alls. */
#ifndef HT_MODEL_TRAFFIC_LOADS_H
#define HT_MODEL_TRAFFIC_LOADS_H

#include "model/links/loads.h"
#include "model/visitors.h"

static inline double ht_load_of(struct ht_volume volume)
{
    return volume.bytes > 0 ? (double)volume.bytes + HT_MESSAGE_BYTES * (double)volume.messages : 0;
}

struct ht_router {
    struct ht_loads *loads;
    int *below;   /* by link: the members of the group at hand; else 0 */
    int *in_part; /* likewise by a tier's `part_of` */
    int *slots;   /* one of those for each link of a tier that has any */
};

/* The caller frees router->below. */
int ht_router_create(struct ht_loads *loads, struct ht_router *router);

/* Visitors, whose context is a router. The last needs ht_links_are_tree(). */
ht_pair_visitor ht_route_pair;
ht_all_pairs_visitor ht_route_all_pairs;
int ht_route_wide_flows(void *context, const struct ht_wide_flows *wide);

/* A NULL mapping puts rank r in slot r. */
int ht_loads_add_traffic(struct ht_loads *loads, const struct ht_traffic *traffic,
                         const int mapping[]);

#endif
