/* The links between a topology's switches. In trees and blocks, definition i is switch i. */
#include "base/alloc.h"
#include "network/topology/topology.h"

/* Each larger size of block is formed from a run of consecutive base blocks. */
static int link_blocks(const struct ht_topology *topology)
{
    struct ht_network *network = topology->network;
    int count = topology->count;
    int lower = 0; /* the blocks of each size follow those of the size below */

    for (int level = 1; level < topology->block_size_count; level++) {
        int run = (int)(topology->block_sizes[level] / topology->block_sizes[0]);
        int step = (int)(topology->block_sizes[level - 1] / topology->block_sizes[0]);

        for (int i = 0, larger = 0; i < count; i += step) {
            if (i % run == 0) {
                int last = run < count - i ? i + run - 1 : count - 1;
                char name[2 * HT_MAX_HOSTLIST_NAME + sizeof ".."];

                snprintf(name, sizeof name, "%s..%s", topology->definitions[i].name,
                         topology->definitions[last].name);
                HT_TRY(ht_network_add_switch(network, level, name, &larger));
            }
            HT_TRY(ht_network_add_link(network, larger, lower++, 0));
        }
    }
    return HIERTOPO_SUCCESS;
}

static int link_children(const struct ht_definition *parent, struct ht_network *network)
{
    HT_AUTO(ht_hostlist_free) struct ht_hostlist children = {0};

    HT_TRY(ht_hostlist_expand(parent->children, &children));
    for (int i = 0; i < children.count; i++) {
        int child = ht_names_find(&network->names, 0, children.names[i]);
        if (child < 0)
            return ht_origin_fail(parent->origin, HIERTOPO_ERR_FILE,
                                  "switch %s, under switch %s, is not defined", children.names[i],
                                  parent->name);
        HT_TRY(ht_network_add_link(network, parent->number, child, 0));
    }
    return HIERTOPO_SUCCESS;
}

/* A switch's part in a depth-first search, which keeps its path here and not on the stack. */
struct visit {
    size_t next_link;
    size_t end_link;
    int parent;
    enum {
        UNSEEN,
        ON_PATH,
        DONE
    } state;
};

/* Puts `root`, and every switch under it, one level above its highest child. */
static int set_levels(const struct ht_definition definitions[], int root, struct visit visits[],
                      struct ht_network *network)
{
    visits[root].parent = -1;
    for (int at = root; at >= 0;) {
        struct visit *visit = &visits[at];

        visit->state = visit->next_link < visit->end_link ? ON_PATH : DONE;
        if (visit->state == DONE) {
            at = visit->parent;
            continue;
        }

        int child = network->links[visit->next_link].lower;
        if (visits[child].state == ON_PATH)
            return ht_origin_fail(definitions[at].origin, HIERTOPO_ERR_FILE,
                                  "the switches form a cycle: %s is both under and above %s",
                                  definitions[child].name, definitions[at].name);
        if (visits[child].state == UNSEEN) {
            visits[child].parent = at;
            at = child;
            continue;
        }
        if (network->switches[child].level == HT_MAX_SWITCH_LEVELS - 1)
            return ht_origin_fail(definitions[at].origin, HIERTOPO_ERR_LIMIT,
                                  "switch %s is past the limit of %d levels", definitions[at].name,
                                  HT_MAX_SWITCH_LEVELS);
        if (network->switches[child].level >= network->switches[at].level)
            network->switches[at].level = network->switches[child].level + 1;
        visit->next_link++;
    }
    return HIERTOPO_SUCCESS;
}

static int link_tree(const struct ht_topology *topology)
{
    struct ht_network *network = topology->network;
    HT_AUTO_FREE struct visit *visits = NULL;

    HT_TRY(HT_ALLOC(visits, topology->count));
    for (int i = 0; i < topology->count; i++) {
        visits[i].next_link = network->link_count;
        if (topology->definitions[i].children)
            HT_TRY(link_children(&topology->definitions[i], network));
        visits[i].end_link = network->link_count;
    }
    for (int i = 0; i < topology->count; i++)
        HT_TRY(set_levels(topology->definitions, i, visits, network));
    return HIERTOPO_SUCCESS;
}

int ht_topology_link(const struct ht_topology *topology)
{
    return topology->kind == HT_TOPOLOGY_BLOCK ? link_blocks(topology) : link_tree(topology);
}
