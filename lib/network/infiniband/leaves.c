/* Which switches of a subnet are leaves. A leaf is a switch with hosts, but upper switches may have
 * a few too, for storage or management. Those are told by what they join. */
#include "base/alloc.h"
#include "network/infiniband/subnet.h"

struct census {
    int hosts; /* ports that lead to one */
    bool is_leaf;
    int pod;     /* the switch that names it */
    int seen;    /* the last leaf or pod that this switch is found to join, or -1 */
    bool joins;  /* two or more */
    int fullest; /* for a switch that names a pod, the most hosts on one of its leaves */
};

/* Notes the leaf or pod at the other end of a cable, if that has over twice the hosts. */
static void see(struct census census[], int at, int other, bool by_pods)
{
    struct census *own = &census[at];
    const int part = by_pods ? census[other].pod : other;

    if (census[other].is_leaf == by_pods ||
        (by_pods ? census[part].fullest : census[part].hosts) <= 2 * own->hosts)
        return;
    own->joins |= own->seen >= 0 && part != own->seen;
    own->seen = part;
}

static void keep_leaves(const struct ht_network *network, struct census census[], bool by_pods)
{
    for (int i = 0; i < network->names.count; i++) {
        census[i].seen = -1;
        census[i].joins = false;
    }
    for (size_t i = 0; i < network->link_count; i++) {
        see(census, network->links[i].upper, network->links[i].lower, by_pods);
        see(census, network->links[i].lower, network->links[i].upper, by_pods);
    }
    for (int i = 0; i < network->names.count; i++)
        census[i].is_leaf = (by_pods ? census[i].is_leaf : census[i].hosts) && !census[i].joins;
}

/* A pod is the switches that are joined through leaves with over half of the most hosts. They are
 * merged only while it is found. */
static void find_pods(struct ht_network *network, struct census census[])
{
    int most = 0;

    for (int i = 0; i < network->names.count; i++)
        most = census[i].hosts > most ? census[i].hosts : most;
    for (size_t i = 0; i < network->link_count; i++) {
        int a = network->links[i].upper, b = network->links[i].lower;

        if (2 * census[a].hosts > most || 2 * census[b].hosts > most)
            ht_switches_merge(network->switches, a, b);
    }
    for (int i = 0; i < network->names.count; i++) {
        census[i].pod = ht_switch_root(network->switches, i);
        if (2 * census[i].hosts > most && census[i].hosts > census[census[i].pod].fullest)
            census[census[i].pod].fullest = census[i].hosts;
    }
}

int ht_subnet_find_leaves(const struct ht_subnet *subnet)
{
    struct ht_network *network = subnet->network;
    struct census *census;

    HT_TRY(HT_ALLOC(census, network->names.count));
    for (size_t i = 0; i < subnet->port_count; i++) {
        census[subnet->ports[i].leaf].hosts++;
        census[subnet->ports[i].leaf].is_leaf = true;
    }

    /* The second round gives back a nearly empty leaf whose spines have more servers than it. */
    keep_leaves(network, census, false);
    keep_leaves(network, census, false);
    find_pods(network, census);
    keep_leaves(network, census, true);

    for (int i = 0; i < network->names.count; i++)
        network->switches[i] =
            (struct ht_switch){census[i].is_leaf ? 0 : HT_UNREACHED, .merged_into = i};
    free(census);
    return HIERTOPO_SUCCESS;
}
