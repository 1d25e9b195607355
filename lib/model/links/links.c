#include "model/links/links.h"

#include "base/alloc.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

int ht_links_create(int slot_count, const int order[], struct ht_links **links)
{
    *links =
        ht_copy(&(struct ht_links){.slot_count = slot_count, .order = order}, 1, sizeof **links);
    return *links ? HIERTOPO_SUCCESS : HIERTOPO_ERR_NOMEM;
}

void ht_links_free(struct ht_links *links)
{
    if (!links)
        return;
    for (struct ht_tier *tier = links->tiers; tier < links->tiers + links->tier_count; tier++) {
        if (tier->part_of != tier->link_of)
            free(tier->part_of);
        free(tier->link_of);
    }
    for (int link = 0; link < links->tree_link_count; link++)
        free(links->tree_links[link].name);
    for (int torus = 0; torus < links->torus_count; torus++)
        free(links->tori[torus].stops);
    free(links->tree_links);
    free(links->domain_of);
    free(links->tori);
    free(links->points);
    free(links);
}

int ht_links_add_tier(struct ht_links *links, const char *name, const int ids[], size_t stride)
{
    struct ht_tier *tier = &links->tiers[links->tier_count];
    size_t capacity = (size_t)links->tree_link_count;

    HT_ASSERT(links->tier_count < HT_MAX_TIERS);
    if (links->slot_count > INT_MAX / 2 - links->tree_link_count)
        return ht_fail(HIERTOPO_ERR_LIMIT, "the machine has too many links");
    HT_TRY(HT_ALLOC(tier->link_of, links->slot_count));
    tier->part_of = tier->link_of;
    links->tier_count++;
    snprintf(tier->name, sizeof tier->name, "%s", name);
    tier->first_link = links->tree_link_count;

    for (int i = 0, previous = 0; i < links->slot_count; previous = links->order[i++]) {
        int slot = links->order[i];

        if (i == 0 || ids[(size_t)slot * stride] != ids[(size_t)previous * stride]) {
            HT_TRY(HT_RESERVE(links->tree_links, capacity, links->tree_link_count + 1));
            links->tree_links[links->tree_link_count++] = (struct ht_tree_link){.start = i};
            tier->link_count++;
        }
        tier->link_of[slot] = links->tree_link_count - 1;
    }
    links->link_count = links->tree_link_count;
    return HIERTOPO_SUCCESS;
}

static int join_parts(const struct ht_links *links, struct ht_tier *tier)
{
    const int *domain_of = links->domain_of;

    HT_TRY(HT_ALLOC(tier->part_of, links->slot_count));
    for (int i = 0, previous = 0; i < links->slot_count; previous = links->order[i++]) {
        const int slot = links->order[i];
        const bool is_joined =
            i > 0 && (tier->link_of[slot] == tier->link_of[previous] ||
                      (domain_of[slot] != HIERTOPO_NONE && domain_of[slot] == domain_of[previous]));

        tier->part_of[slot] = is_joined ? tier->part_of[previous] : tier->link_of[slot];
    }
    return HIERTOPO_SUCCESS;
}

int ht_links_add_domains(struct ht_links *links, const int domain_of[])
{
    if (!domain_of)
        return HIERTOPO_SUCCESS;
    links->domain_of = ht_copy(domain_of, (size_t)links->slot_count, sizeof *domain_of);
    if (!links->domain_of)
        return HIERTOPO_ERR_NOMEM;
    for (int tier = 0; tier <= links->host_tier; tier++)
        HT_TRY(join_parts(links, &links->tiers[tier]));
    return HIERTOPO_SUCCESS;
}

/* The link of the host's leaf, if there are switches. */
static int leaf_of(const struct ht_links *links, int host)
{
    const int slot = links->order[ht_host_start(links, host)];

    return links->host_tier > 0 ? links->tiers[links->host_tier - 1].link_of[slot] : 0;
}

int ht_links_add_tori(struct ht_links *links, const struct ht_torus_address addresses[])
{
    HT_TRY(HT_ALLOC(links->points, ht_host_count(links)));
    HT_TRY(HT_ALLOC(links->tori,
                    links->host_tier > 0 ? links->tiers[links->host_tier - 1].link_count : 1));

    for (int first = 0, end = 0; first < ht_host_count(links); first = end) {
        struct ht_torus *torus = &links->tori[links->torus_count++];

        while (end < ht_host_count(links) && leaf_of(links, end) == leaf_of(links, first))
            end++;
        *torus = (struct ht_torus){
            .first_host = first, .host_count = end - first, .first_link = links->link_count};
        HT_TRY(ht_torus_fit(torus, addresses, links->points));
        links->link_count += torus->link_count;
    }
    return HIERTOPO_SUCCESS;
}

int ht_link_tier(const struct ht_links *links, int link)
{
    int tier = 0;

    while (tier < links->tier_count &&
           link >= links->tiers[tier].first_link + links->tiers[tier].link_count)
        tier++;
    return tier;
}

int ht_links_hops(const struct ht_links *links, int a, int b)
{
    const struct ht_torus_point *from = links->points ? &links->points[ht_host_of(links, a)] : NULL;
    const struct ht_torus_point *to = from ? &links->points[ht_host_of(links, b)] : NULL;
    int hops = 0;

    if (from && from->torus && from->torus == to->torus)
        return ht_torus_hops(from, to);
    for (int tier = links->host_tier; tier >= 0; tier--) {
        const int *link_of = links->tiers[tier].link_of;

        if (links->tiers[tier].part_of[a] == links->tiers[tier].part_of[b])
            break;
        hops += (links->tree_links[link_of[a]].rate.value > 0) +
                (links->tree_links[link_of[b]].rate.value > 0);
    }
    return hops;
}

double ht_route_latency(const struct ht_links *links, int a, int b)
{
    const int from = ht_host_of(links, a), to = ht_host_of(links, b);
    double seconds = 0;

    if (a == b)
        return 0;
    if (from != to && links->points && links->points[from].torus &&
        links->points[from].torus == links->points[to].torus)
        return links->torus_latency.value * ht_torus_hops(&links->points[from], &links->points[to]);
    for (int tier = from == to ? links->tier_count - 1 : links->host_tier; tier >= 0; tier--) {
        const int *link_of = links->tiers[tier].link_of;

        if (links->tiers[tier].part_of[a] == links->tiers[tier].part_of[b])
            break;
        seconds += links->tree_links[link_of[a]].latency.value +
                   links->tree_links[link_of[b]].latency.value;
    }
    return ht_share_host_or_domain(links, a, b) ? fmax(seconds, HT_MEMORY_LATENCY) : seconds;
}

void ht_link_name(const struct ht_links *links, int link, char name[HIERTOPO_MAX_LINK_NAME])
{
    const size_t size = HIERTOPO_MAX_LINK_NAME;
    const int tier = ht_link_tier(links, link);

    if (tier == links->tier_count) {
        const struct ht_torus *torus = links->tori;

        while (link >= torus->first_link + torus->link_count)
            torus++;
        ht_torus_link_name(torus, link, name, size);
        return;
    }

    const char *level = links->tiers[tier].name;
    const int slot = links->order[links->tree_links[link].start];
    const char *host = links->tree_links[links->tiers[links->host_tier].link_of[slot]].name;
    if (links->tree_links[link].name)
        snprintf(name, size, "%s %s", level, links->tree_links[link].name);
    else
        snprintf(name, size, "%s of rank %d%s%s", level, slot, host ? " on " : "",
                 host ? host : "");
}

/* The name `switch` stands for switch1, switch2 and so on. */
static bool has_level(const struct ht_links *links, const char *name)
{
    const bool is_any_switch = strcmp(name, ht_cost_name(HT_COST_SWITCH)) == 0;

    for (int tier = 0; tier < links->tier_count; tier++)
        if (is_any_switch ? tier < links->host_tier : strcmp(links->tiers[tier].name, name) == 0)
            return true;
    return links->points && strcmp(name, ht_cost_name(HT_COST_TORUS)) == 0;
}

static void list_if_unused(const struct ht_links *links, const char *name, double rate, char list[])
{
    const size_t length = strlen(list);

    if (rate > 0 && !has_level(links, name))
        snprintf(list + length, HT_MAX_UNUSED_RATES - length, "%s%s", length ? ", " : "", name);
}

void ht_links_unused_rates(const struct ht_links *links, const struct ht_by_level *rates,
                           char list[HT_MAX_UNUSED_RATES])
{
    char name[sizeof "switch-2147483648"];

    *list = '\0';
    for (int level = 0; level < HT_MAX_SWITCH_LEVELS; level++) {
        snprintf(name, sizeof name, "switch%d", level + 1);
        list_if_unused(links, name, rates->switches[level], list);
    }
    for (enum ht_cost level = 0; level < HT_COST_COUNT; level++)
        list_if_unused(links, ht_cost_name(level), rates->levels[level], list);
}

double ht_default_rate(enum ht_cost level)
{
    /* A port of 100 Gbit/s; and four times that between the parts of a node. */
    return level <= HT_COST_HOST ? 12.5e9 : level <= HT_COST_L3 ? 50e9 : 0;
}

double ht_default_latency(enum ht_cost level)
{
    /* As on InfiniBand: 2 us under one leaf, and 0.5 us more for each level of switches. */
    return level == HT_COST_HOST || level == HT_COST_TORUS ? 1e-6
           : level == HT_COST_SWITCH                       ? 0.25e-6
                                                           : 0;
}
