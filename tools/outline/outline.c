#include "outline/outline.h"

#include "base/alloc.h"
#include "base/integers.h"
#include "launch/cores.h"
#include "machine/devices/device.h"

const struct ht_part ht_parts[HT_PART_COUNT] = {
    {HT_PACKAGE, "package"}, {HT_DIE, "die"},     {HT_GROUP, "group"},
    {HT_NUMA, "NUMA node"},  {HT_L3, "L3 cache"}, {HT_L2, "L2 cache"},
};

/* While one host is added. */
struct builder {
    struct ht_outline *outline;
    const struct ht_node *node;
    int host, host_item;
    int ordinals[HT_KIND_COUNT];
    int *innermost; /* the item of each of the node's cpus */
};

/* The new item is the last. On entry its shape holds whatever sets it apart by itself. */
static int add_item(struct ht_outline *outline, struct ht_item item)
{
    if (HT_RESERVE(outline->items, outline->capacity, outline->count + 1))
        return HIERTOPO_ERR_NOMEM;

    struct ht_item *items = outline->items;
    struct ht_item *parent = &items[item.parent];
    int added = outline->count++;

    item.shape = ht_hash(ht_hash(item.shape) ^ item.type);
    items[added] = item;
    *(parent->last_child ? &items[parent->last_child].next : &parent->first_child) = added;
    parent->last_child = added;
    return HIERTOPO_SUCCESS;
}

/* A cache of one core says nothing, nor does a NUMA node or group around all packages. */
static bool is_shown(const struct ht_node *node, const struct ht_objects *objects,
                     enum ht_kind kind)
{
    int width = objects->widths[kind];

    if (objects->ids[kind] < 0 || (kind == HT_L2 && width <= objects->widths[HT_CORE]))
        return false;
    return width < node->cpu_count || node->whole.ids[HT_PACKAGE] != HT_STRADDLES;
}

/* Widest first: NUMA nodes lie above caches on some machines and below them on others. */
static int kinds_around(const struct ht_node *node, const struct ht_objects *objects,
                        enum ht_kind kinds[HT_PART_COUNT])
{
    int count = 0;

    for (int i = 0; i < HT_PART_COUNT; i++) {
        enum ht_kind kind = ht_parts[i].kind;
        int width = objects->widths[kind];

        if (!is_shown(node, objects, kind))
            continue;
        int at = count++;
        for (; at > 0 && objects->widths[kinds[at - 1]] < width; at--)
            kinds[at] = kinds[at - 1];
        kinds[at] = kind;
    }
    return count;
}

/* Moves *item on to its part for this object, which is added if it is new. */
static int enter_part(struct builder *builder, const struct ht_objects *objects, enum ht_kind kind,
                      int *item)
{
    struct ht_outline *outline = builder->outline;
    int parent = *item;

    for (*item = outline->items[parent].first_child; *item; *item = outline->items[*item].next)
        if (outline->items[*item].kind == (int)kind &&
            outline->items[*item].id == objects->ids[kind])
            return HIERTOPO_SUCCESS;

    *item = outline->count;
    return add_item(outline, (struct ht_item){.type = HT_ITEM_PART,
                                              .parent = parent,
                                              .index = builder->ordinals[kind]++,
                                              .kind = (int)kind,
                                              .id = objects->ids[kind],
                                              .shape = (uint64_t)objects->widths[kind]});
}

static int add_parts_around(struct builder *builder, const struct ht_cpu *cpu)
{
    const struct ht_objects *objects = &cpu->objects;
    enum ht_kind kinds[HT_PART_COUNT];
    int count = kinds_around(builder->node, objects, kinds);
    int item = builder->host_item;

    for (int i = 0; i < count; i++) {
        bool is_narrower = i == 0 || objects->widths[kinds[i]] < objects->widths[kinds[i - 1]];

        if (is_narrower && enter_part(builder, objects, kinds[i], &item))
            return HIERTOPO_ERR_NOMEM;
        builder->outline->items[item].kinds |= 1U << kinds[i];
    }
    builder->innermost[cpu - builder->node->cpus] = item;
    return HIERTOPO_SUCCESS;
}

/* The innermost item around some processors, of which `number` is one. */
static int holder_of(const struct builder *builder, int number, const struct ht_objects *objects)
{
    const struct ht_item *items = builder->outline->items;
    const struct ht_cpu *cpu = number < 0 ? NULL : ht_node_cpu(builder->node, number);
    int item = cpu ? builder->innermost[cpu - builder->node->cpus] : builder->host_item;

    while (items[item].type == HT_ITEM_PART && objects->ids[items[item].kind] != items[item].id)
        item = items[item].parent;
    return item;
}

static int add_rank(struct builder *builder, int rank)
{
    const struct ht_binding *binding = &builder->outline->bindings[rank];
    const struct ht_objects *objects = &builder->outline->machine->places[rank].objects;
    struct ht_item item = {
        .type = HT_ITEM_RANK,
        .parent = binding->has[HT_UNBOUND] ? builder->host_item
                                           : holder_of(builder, binding->first_cpu, objects),
        .index = rank,
        .shape = (uint64_t)binding->cpu_count,
    };

    for (int fault = 0; fault < HT_FAULT_COUNT; fault++)
        item.shape = item.shape * 2 + binding->has[fault];
    return add_item(builder->outline, item);
}

static int add_device(struct builder *builder, int index, const int ranks[], int count)
{
    const struct ht_place *places = builder->outline->machine->places;
    const struct ht_device *device = &builder->node->devices[index];
    struct ht_item item = {.type = HT_ITEM_DEVICE, .index = index, .host = builder->host};

    if (device->kind != HT_DEVICE_GPU && !ht_device_is_nic(device))
        return HIERTOPO_SUCCESS;
    for (int i = 0; i < count; i++)
        item.users += places[ranks[i]].gpu == index || places[ranks[i]].nic == index;
    item.parent = holder_of(builder, ht_cpuset_next(&device->local_cpus, -1), &device->objects);
    item.shape = (uint64_t)device->kind | (uint64_t)item.users << 8;
    return add_item(builder->outline, item);
}

static int add_host(struct ht_outline *outline, int host, int parent)
{
    const hiertopo_machine *machine = outline->machine;
    int count;
    const int *ranks = ht_host_ranks(machine, host, &count);
    const struct ht_node *node = ht_rank_node(machine, ranks[0]);
    HT_AUTO(ht_cores_free) struct ht_cores cores = {0};
    HT_AUTO_FREE int *innermost = NULL;

    HT_TRY(HT_ALLOC(innermost, node->cpu_count));
    HT_TRY(ht_cores_list(node, &node->cpuset, &cores));

    struct builder builder = {outline, node, host, outline->count, .innermost = innermost};
    HT_TRY(
        add_item(outline, (struct ht_item){.type = HT_ITEM_HOST, .parent = parent, .index = host}));
    for (int i = 0; i < cores.cpu_count; i++)
        HT_TRY(add_parts_around(&builder, ht_node_cpu(node, cores.cpus[i].number)));
    for (int i = 0; i < count; i++)
        HT_TRY(add_rank(&builder, ranks[i]));
    for (int i = 0; i < node->device_count; i++)
        HT_TRY(add_device(&builder, i, ranks, count));
    return HIERTOPO_SUCCESS;
}

/* In the order of the network, a switch is new where the host before had another. */
static int add_hosts(struct ht_outline *outline, int leaders[])
{
    const hiertopo_machine *machine = outline->machine;
    const struct ht_network *network = &machine->network;
    int above[HT_MAX_SWITCH_LEVELS + 1] = {0}; /* the item of each level's current switch */

    ht_network_sort(network, machine->hosts.count, leaders);
    for (int i = 0; i < machine->hosts.count; i++) {
        for (int level = network->switch_levels - 1; level >= 0; level--) {
            const struct ht_switch_group *group = ht_network_group(network, leaders[i], level);

            if (i > 0 && group->id == ht_network_group(network, leaders[i - 1], level)->id)
                continue;
            above[level] = above[level + 1];
            if (ht_network_skips(network, leaders[i], level))
                continue;
            above[level] = outline->count;
            HT_TRY(add_item(outline, (struct ht_item){.type = HT_ITEM_SWITCH,
                                                      .parent = above[level + 1],
                                                      .index = (int)(group - network->groups)}));
        }
        HT_TRY(add_host(outline, machine->places[leaders[i]].host, above[0]));
    }
    return HIERTOPO_SUCCESS;
}

int ht_outline_build(const hiertopo_machine *machine, const struct ht_binding bindings[],
                     struct ht_outline *outline)
{
    HT_AUTO_FREE int *leaders = NULL;

    *outline = (struct ht_outline){.machine = machine, .bindings = bindings};
    HT_TRY(add_item(outline, (struct ht_item){.type = HT_ITEM_JOB}));
    HT_TRY(ht_machine_leaders(machine, &leaders));
    HT_TRY(add_hosts(outline, leaders));

    /* A sum, so that the order of children does not count. */
    for (int i = outline->count - 1; i > 0; i--) {
        struct ht_item *item = &outline->items[i];

        item->shape = ht_hash(item->shape ^ item->kinds);
        outline->items[item->parent].shape += item->shape;
    }
    return HIERTOPO_SUCCESS;
}
