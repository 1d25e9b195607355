#include "machine/network/links.h"

#include "base/alloc.h"

#include <stdio.h>

static int add_switches(const struct ht_topology *topology, struct ht_wiring *wiring)
{
    for (int i = 0; i < topology->unit_count; i++) {
        const struct ht_unit *unit = &topology->units[i];
        int count = wiring->switches.count;
        int number;

        int status = ht_wiring_switch(wiring, 0, unit->name, &number);
        if (status != HIERTOPO_SUCCESS)
            return status;
        if (number < count && !unit->continues)
            return ht_origin_fail(unit->origin, HIERTOPO_ERR_FILE, "%s %s is defined twice",
                                  ht_unit_noun(unit->kind), unit->name);
    }
    return HIERTOPO_SUCCESS;
}

/* Each larger size of block is formed from a run of consecutive base blocks. */
static int link_blocks(const struct ht_topology *topology, struct ht_wiring *wiring)
{
    int count = topology->unit_count;
    int status = HIERTOPO_SUCCESS;

    for (int level = 1; level < topology->block_size_count; level++) {
        int run = (int)(topology->block_sizes[level] / topology->block_sizes[0]);
        int step = (int)(topology->block_sizes[level - 1] / topology->block_sizes[0]);
        int larger = 0;

        for (int i = 0; status == HIERTOPO_SUCCESS && i < count; i += step) {
            if (i % run == 0) {
                int last = run < count - i ? i + run - 1 : count - 1;
                char name[2 * HT_MAX_HOSTLIST_NAME + sizeof ".."];

                snprintf(name, sizeof name, "%s..%s", topology->units[i].name,
                         topology->units[last].name);
                status = ht_wiring_switch(wiring, level, name, &larger);
            }
            if (status == HIERTOPO_SUCCESS)
                status = ht_wiring_link(wiring, larger, i);
        }
    }
    return status;
}

static int link_children(const struct ht_unit *unit, int number, struct ht_wiring *wiring)
{
    struct ht_hostlist children;
    int status = ht_hostlist_expand(unit->children, &children);

    for (int i = 0; status == HIERTOPO_SUCCESS && i < children.count; i++) {
        int child = ht_names_find(&wiring->switches, 0, children.names[i]);

        status = child >= 0 ? ht_wiring_link(wiring, number, child)
                            : ht_origin_fail(unit->origin, HIERTOPO_ERR_FILE,
                                             "switch %s, under switch %s, is not defined",
                                             children.names[i], unit->name);
    }
    ht_hostlist_free(&children);
    return status;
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
static int set_levels(const struct ht_unit units[], int root, struct visit visits[],
                      struct ht_wiring *wiring)
{
    visits[root].parent = -1;
    for (int at = root; at >= 0;) {
        struct visit *visit = &visits[at];

        visit->state = visit->next_link < visit->end_link ? ON_PATH : DONE;
        if (visit->state == DONE) {
            at = visit->parent;
            continue;
        }

        int child = wiring->links[visit->next_link].lower;
        if (visits[child].state == ON_PATH)
            return ht_origin_fail(units[at].origin, HIERTOPO_ERR_FILE,
                                  "the switches form a cycle: %s is both under and above %s",
                                  units[child].name, units[at].name);
        if (visits[child].state == UNSEEN) {
            visits[child].parent = at;
            at = child;
            continue;
        }
        if (wiring->levels[child] == HT_MAX_SWITCH_LEVELS - 1)
            return ht_origin_fail(units[at].origin, HIERTOPO_ERR_LIMIT,
                                  "switch %s is past the limit of %d levels", units[at].name,
                                  HT_MAX_SWITCH_LEVELS);
        if (wiring->levels[child] >= wiring->levels[at])
            wiring->levels[at] = wiring->levels[child] + 1;
        visit->next_link++;
    }
    return HIERTOPO_SUCCESS;
}

static int link_tree(const struct ht_topology *topology, struct ht_wiring *wiring)
{
    struct visit *visits;
    int status = HT_ALLOC(visits, topology->unit_count);

    for (int i = 0; status == HIERTOPO_SUCCESS && i < topology->unit_count; i++) {
        visits[i].next_link = wiring->link_count;
        if (topology->units[i].children)
            status = link_children(&topology->units[i], i, wiring);
        visits[i].end_link = wiring->link_count;
    }
    for (int i = 0; status == HIERTOPO_SUCCESS && i < topology->unit_count; i++)
        status = set_levels(topology->units, i, visits, wiring);
    free(visits);
    return status;
}

int ht_topology_link(const struct ht_topology *topology, struct ht_wiring *wiring)
{
    int status = add_switches(topology, wiring);

    if (status == HIERTOPO_SUCCESS && topology->kind == HT_TOPOLOGY_TREE)
        status = link_tree(topology, wiring);
    if (status == HIERTOPO_SUCCESS && topology->kind == HT_TOPOLOGY_BLOCK)
        status = link_blocks(topology, wiring);
    return status;
}
