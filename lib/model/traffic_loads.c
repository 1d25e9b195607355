#include "model/traffic_loads.h"

#include "base/alloc.h"
#include "model/pairs.h"

struct router {
    struct ht_loads *loads;
    const int *mapping;
    int *below; /* by link: the members of the group at hand; else 0 */
    int *slots; /* one of those for each link of a tier that has any */
};

static int slot_of(const struct router *router, int rank)
{
    return router->mapping ? router->mapping[rank] : rank;
}

/* As in a graph, empty messages cost nothing. */
static int route_pair(void *context, int source, int destination, struct ht_volume volume)
{
    const struct router *router = context;

    if (volume.bytes > 0)
        ht_loads_add(router->loads, slot_of(router, source), slot_of(router, destination),
                     (double)volume.bytes, (double)volume.messages);
    return HIERTOPO_SUCCESS;
}

/* Here the route depends on both ends, so each pair of hosts is taken once. */
static void route_in_torus(const struct router *router, int host_count, double bytes, double load)
{
    const struct ht_links *links = router->loads->links;
    const int *link_of = links->tiers[links->host_tier].link_of;

    for (const int *from = router->slots; from < router->slots + host_count; from++) {
        for (const int *to = router->slots; to < router->slots + host_count; to++) {
            const double pairs =
                (double)router->below[link_of[*from]] * router->below[link_of[*to]];

            router->loads->hops += pairs * bytes * ht_links_hops(links, *from, *to);
            ht_loads_add_in_torus(router->loads, &links->points[ht_host_of(links, *from)],
                                  &links->points[ht_host_of(links, *to)], pairs * load);
        }
    }
}

/* A link of the tree carries what the members below it exchange with all the others. */
static void route_all_pairs(const struct router *router, const struct ht_rank_group *group,
                            struct ht_volume each, int tier)
{
    const struct ht_links *links = router->loads->links;
    const int *link_of = links->tiers[tier].link_of;
    const double load = (double)each.bytes + HT_MESSAGE_BYTES * (double)each.messages;
    int count = 0;

    for (int i = 0; i < group->size; i++) {
        const int slot = slot_of(router, group->members[i]);

        if (router->below[link_of[slot]]++ == 0)
            router->slots[count++] = slot;
    }
    if (links->points && tier == links->host_tier)
        route_in_torus(router, count, (double)each.bytes, load);
    for (int i = 0; i < count; i++) {
        const int link = link_of[router->slots[i]];
        const double pairs = 2.0 * router->below[link] * (group->size - router->below[link]);

        ht_loads_change(router->loads, link, pairs * load, 0);
        if (!links->points && tier <= links->host_tier && ht_link_rate(links, link).value > 0)
            router->loads->hops += pairs * (double)each.bytes;
        router->below[link] = 0;
    }
}

static int route(struct router *router, const struct ht_traffic *traffic)
{
    HT_TRY(HT_ALLOC(router->below, router->loads->links->tree_link_count));
    HT_TRY(HT_ALLOC(router->slots, traffic->rank_count));
    for (size_t g = 0; g < traffic->run.group_count; g++) {
        const struct ht_volume each = ht_all_pairs_volume(&traffic->run.groups[g]);

        for (int tier = 0; each.bytes > 0 && tier < router->loads->tier_count; tier++)
            route_all_pairs(router, &traffic->run.groups[g], each, tier);
    }
    return ht_traffic_visit_sparse(traffic, route_pair, router);
}

int ht_loads_add_traffic(struct ht_loads *loads, const struct ht_traffic *traffic,
                         const int mapping[])
{
    struct router router = {.loads = loads, .mapping = mapping};
    int status = route(&router, traffic);

    free(router.below);
    free(router.slots);
    return status;
}
