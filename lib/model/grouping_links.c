/* What the collectives' cost model knows of the links. */
#include "model/collective_time.h"

#include <math.h>

/* 0 if no link of the tier has a rate. */
static double slowest_rate(const struct ht_links *links, int tier)
{
    const struct ht_tree_link *first = links->tree_links + links->tiers[tier].first_link;
    double slowest = 0;

    for (int link = 0; link < links->tiers[tier].link_count; link++)
        if (first[link].rate.value > 0)
            slowest = fmin(first[link].rate.value, slowest > 0 ? slowest : INFINITY);
    return slowest;
}

/* Of the routes from the first slot below each link of a tier to its last; for tier -1, of those
 * from the very first slot to each host. */
static double longest_latency(const struct ht_links *links, int tier)
{
    const struct ht_tier *own = &links->tiers[tier < 0 ? links->host_tier : tier];
    const struct ht_tree_link *first = links->tree_links + own->first_link;
    double longest = 0;

    for (int link = 0; link < own->link_count; link++) {
        const int end = link + 1 < own->link_count ? first[link + 1].start : links->slot_count;

        longest =
            fmax(longest, ht_route_latency(links, links->order[tier < 0 ? 0 : first[link].start],
                                           links->order[end - 1]));
    }
    return longest;
}

void ht_grouping_take_links(const struct ht_links *links, struct ht_grouping *grouping)
{
    grouping->hosts.rate = slowest_rate(links, links->host_tier);
    grouping->hosts.latency = longest_latency(links, -1);
    grouping->hosts.inner_latency =
        fmax(HT_MEMORY_LATENCY, longest_latency(links, links->host_tier));
    grouping->hosts.message_cost = links->message_cost.value;
    for (int level = 0; level < grouping->level_count; level++) {
        for (int tier = 0; tier < links->host_tier; tier++) {
            if (links->tiers[tier].link_count == ht_grouping_group_count(grouping, level)) {
                grouping->levels[level].rate = slowest_rate(links, tier);
                grouping->levels[level].latency = longest_latency(links, tier);
            }
        }
    }
}

void ht_grouping_take_options(const struct ht_options *options, struct ht_grouping *grouping)
{
    const double rate = options->rates.levels[HT_COST_HOST];
    const double latency = options->latencies.levels[HT_COST_HOST];

    grouping->hosts.rate = rate > 0 ? rate : ht_default_rate(HT_COST_HOST);
    grouping->hosts.latency = 2 * (latency > 0 ? latency : ht_default_latency(HT_COST_HOST));
    grouping->hosts.inner_latency = HT_MEMORY_LATENCY;
    grouping->hosts.message_cost = HT_DEFAULT_MESSAGE_COST;
}
