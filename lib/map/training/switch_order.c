#include "map/training/switch_order.h"

#include "map/order.h"

#include <stdlib.h>
#include <string.h>

struct sorting {
    const struct ht_links *links;
    const struct ht_host_job *hosts;
    const int *order;
};

static int link_at(const struct sorting *sorting, int tier, int position)
{
    const struct ht_host_job *hosts = sorting->hosts;
    const int slot = sorting->order[position];

    return sorting->links->tiers[tier].link_of[hosts ? hosts->ranks[hosts->first[slot]] : slot];
}

static const char *name_of(const struct ht_links *links, int link)
{
    return links->tree_links[link].name ? links->tree_links[link].name : "";
}

static int compare_positions(const void *left, const void *right, void *context)
{
    const struct sorting *sorting = context;
    const struct ht_links *links = sorting->links;
    const int first = *(const int *)left, second = *(const int *)right;

    for (int tier = 0; tier < links->host_tier; tier++) {
        const int a = link_at(sorting, tier, first), b = link_at(sorting, tier, second);

        if (a != b) {
            const int by_name = strverscmp(name_of(links, a), name_of(links, b));

            return by_name ? by_name : a - b;
        }
    }
    return first - second;
}

void ht_order_by_switch_names(const hiertopo_slots *slots, const struct ht_host_job *hosts,
                              int order[])
{
    const hiertopo_slots *listed = hosts ? hosts->slots : slots;
    struct sorting sorting = {slots->links, hosts, listed->order};

    ht_old_order(listed->count, order);
    qsort_r(order, (size_t)listed->count, sizeof *order, compare_positions, &sorting);
    for (int i = 0; i < listed->count; i++)
        order[i] = listed->order[order[i]];
}
