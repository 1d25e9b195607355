#include "model/traffic_loads.h"

#include "base/alloc.h"
#include "model/pairs.h"

#include <limits.h>

struct router {
    struct ht_loads *loads;
    int *below; /* by link: the members of the group at hand; else 0 */
    int *slots; /* one of those for each link of a tier that has any */
};

/* As in a graph, empty messages cost nothing. */
static int route_pair(void *context, int source, int destination, struct ht_volume volume)
{
    const struct router *router = context;

    if (volume.bytes > 0)
        ht_loads_add(router->loads, source, destination, (double)volume.bytes,
                     (double)volume.messages);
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
static void route_in_tier(const struct router *router, const int members[], int size,
                          struct ht_volume each, int tier)
{
    const struct ht_links *links = router->loads->links;
    const int *link_of = links->tiers[tier].link_of;
    const double load = (double)each.bytes + HT_MESSAGE_BYTES * (double)each.messages;
    int count = 0;

    for (int i = 0; i < size; i++)
        if (router->below[link_of[members[i]]]++ == 0)
            router->slots[count++] = members[i];
    if (links->points && tier == links->host_tier)
        route_in_torus(router, count, (double)each.bytes, load);
    for (int i = 0; i < count; i++) {
        const int link = link_of[router->slots[i]];
        const double pairs = 2.0 * router->below[link] * (size - router->below[link]);

        ht_loads_change(router->loads, link, pairs * load, 0);
        if (!links->points && tier <= links->host_tier && ht_link_rate(links, link).value > 0)
            router->loads->hops += pairs * (double)each.bytes;
        router->below[link] = 0;
    }
}

static void route_all_pairs(void *context, const int members[], int size, struct ht_volume each)
{
    const struct router *router = context;

    for (int tier = 0; each.bytes > 0 && tier < router->loads->tier_count; tier++)
        route_in_tier(router, members, size, each, tier);
}

int ht_loads_add_traffic(struct ht_loads *loads, const struct ht_traffic *traffic,
                         const int mapping[])
{
    struct router router = {.loads = loads};

    HT_TRY(HT_ALLOC(router.below,
                    (size_t)loads->links->tree_link_count + (size_t)traffic->rank_count));
    router.slots = router.below + loads->links->tree_link_count;

    int status = ht_traffic_visit(
        traffic, (struct ht_visitors){INT_MAX, mapping, &router, route_pair, route_all_pairs});
    free(router.below);
    return status;
}
