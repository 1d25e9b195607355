/* Which switches of a subnet are leaves. A leaf is a switch with hosts, but upper switches may have
 * a few too, for storage or management. Those are told by what they join. */
#include "base/alloc.h"
#include "network/infiniband.h"

struct census {
    int hosts; /* ports that lead to one */
    bool is_leaf;
    int pod;     /* leads towards the switch that names it */
    int seen;    /* the first leaf or pod that this switch is found to join, or -1 */
    bool joins;  /* two or more */
    int fullest; /* for a switch that names a pod, the most hosts on one of its leaves */
};

/* The leaf or pod below `at` that a cable to `other` leads to, or -1. */
typedef int part_behind(struct census census[], int at, int other);

static void see(struct census *own, int part)
{
    if (own->seen < 0)
        own->seen = part;
    else if (part >= 0 && part != own->seen)
        own->joins = true;
}

static void keep_leaves(const struct ht_network *network, part_behind *behind,
                        struct census census[], bool among_all)
{
    for (int i = 0; i < network->names.count; i++) {
        census[i].seen = -1;
        census[i].joins = false;
    }
    for (size_t i = 0; i < network->link_count; i++) {
        int a = network->links[i].upper, b = network->links[i].lower;

        see(&census[a], behind(census, a, b));
        see(&census[b], behind(census, b, a));
    }
    for (int i = 0; i < network->names.count; i++)
        census[i].is_leaf = (among_all ? census[i].hosts : census[i].is_leaf) && !census[i].joins;
}

static int fuller_leaf(struct census census[], int at, int other)
{
    return census[other].is_leaf && census[other].hosts > 2 * census[at].hosts ? other : -1;
}

static int pod_of(struct census census[], int at)
{
    while (census[at].pod != at)
        at = census[at].pod = census[census[at].pod].pod;
    return at;
}

static int fuller_pod(struct census census[], int at, int other)
{
    int pod = pod_of(census, other);

    return !census[other].is_leaf && census[pod].fullest > 2 * census[at].hosts ? pod : -1;
}

/* A pod is the switches that are joined through leaves with over half of the most hosts. */
static void find_pods(const struct ht_network *network, struct census census[])
{
    int most = 0;

    for (int i = 0; i < network->names.count; i++)
        most = census[i].hosts > most ? census[i].hosts : most;
    for (size_t i = 0; i < network->link_count; i++) {
        int a = network->links[i].upper, b = network->links[i].lower;

        if (2 * census[a].hosts > most || 2 * census[b].hosts > most) {
            a = pod_of(census, a);
            census[a].pod = pod_of(census, b);
        }
    }
    for (int i = 0; i < network->names.count; i++) {
        struct census *pod = &census[pod_of(census, i)];

        if (2 * census[i].hosts > most && census[i].hosts > pod->fullest)
            pod->fullest = census[i].hosts;
    }
}

int ht_subnet_find_leaves(const struct ht_subnet *subnet)
{
    struct ht_network *network = subnet->network;
    struct census *census;

    HT_TRY(HT_ALLOC(census, network->names.count));
    for (size_t i = 0; i < subnet->port_count; i++)
        census[subnet->ports[i].leaf].hosts++;
    for (int i = 0; i < network->names.count; i++) {
        census[i].is_leaf = census[i].hosts > 0;
        census[i].pod = i;
    }

    /* The second round gives back a nearly empty leaf whose spines have more servers than it. */
    keep_leaves(network, fuller_leaf, census, true);
    keep_leaves(network, fuller_leaf, census, true);
    find_pods(network, census);
    keep_leaves(network, fuller_pod, census, false);

    for (int i = 0; i < network->names.count; i++)
        network->switches[i].level = census[i].is_leaf ? 0 : HT_UNREACHED;
    free(census);
    return HIERTOPO_SUCCESS;
}
