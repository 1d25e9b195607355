/* Slurm's topology.yaml. */
#include "base/words.h"
#include "network/topology/yaml_file.h"

#include <string.h>

#define AXES 3

/* How the file writes each kind of topology. */
static const struct syntax {
    const char *key;
    enum ht_topology_kind kind;
    const char *list_key;
    const char *entry_keys[5]; /* the name's first */
    size_t entry_key_count;
} syntaxes[] = {
    {"flat", HT_TOPOLOGY_FLAT, NULL, {NULL}, 0},
    {"tree", HT_TOPOLOGY_TREE, "switches", {"switch", "nodes", "children"}, 3},
    {"block", HT_TOPOLOGY_BLOCK, "blocks", {"block", "nodes"}, 2},
    {"ring", HT_TOPOLOGY_RING, "rings", {"ring", "nodes"}, 2},
    {"torus3d",
     HT_TOPOLOGY_TORUS,
     "toruses",
     {"name", "nodes", "dims", "regions", "placements"},
     5},
};

static const char *text_at(struct ht_yaml *file, const yaml_node_t *mapping, const char *key)
{
    return ht_yaml_text(file, ht_yaml_find(file, mapping, key));
}

/* A side is at least 1 and must be given; a coordinate is 0 unless it is. */
static void read_axes(struct ht_yaml *file, const yaml_node_t *mapping, int least, int values[])
{
    static const char *const axes[AXES] = {"x", "y", "z"};

    ht_yaml_check_keys(file, mapping, axes, AXES);
    for (int d = 0; d < AXES; d++) {
        const yaml_node_t *node = (least ? ht_yaml_require : ht_yaml_find)(file, mapping, axes[d]);
        const char *word = ht_yaml_text(file, node);
        int64_t value = 0;

        if (word && !ht_parse_integer(word, least, HT_MAX_TORUS_SIDE, &value))
            ht_yaml_refuse(file, node, "%s is \"%.80s\", not a number from %d to %d", axes[d], word,
                           least, HT_MAX_TORUS_SIDE);
        values[d] = (int)value;
    }
}

static void add_definition(struct ht_yaml *file, struct ht_definition definition,
                           struct ht_topology *topology)
{
    if (file->status == HIERTOPO_SUCCESS)
        file->status = ht_topology_add(topology, definition);
}

static void add_torus(struct ht_yaml *file, const yaml_node_t *entry,
                      struct ht_definition definition, struct ht_topology *topology)
{
    static const char *const region_keys[] = {"anchor", "dims", "nodes"};
    struct ht_region *region = &definition.region;
    const yaml_node_t *regions = ht_yaml_find(file, entry, "regions");
    const yaml_node_t *item = ht_yaml_item(file, regions, 0);

    region->dimension_count = AXES;
    read_axes(file, ht_yaml_require(file, entry, "dims"), 1, region->dims);
    if (!item) {
        memcpy(region->sides, region->dims, sizeof region->sides);
        add_definition(file, definition, topology);
    } else if (definition.nodes) {
        ht_yaml_refuse(file, entry, "torus %.80s has both nodes and regions", definition.name);
    }
    for (int i = 0; (item = ht_yaml_item(file, regions, i)); i++) {
        ht_yaml_check_keys(file, item, region_keys, HT_COUNT(region_keys));
        read_axes(file, ht_yaml_find(file, item, "anchor"), 0, region->anchor);
        read_axes(file, ht_yaml_require(file, item, "dims"), 1, region->sides);
        definition.origin = ht_yaml_origin(file, item);
        definition.nodes = text_at(file, item, "nodes");
        definition.continues = i > 0;
        add_definition(file, definition, topology);
    }
}

static void add_definitions(struct ht_yaml *file, const yaml_node_t *body,
                            const struct syntax *syntax, struct ht_topology *topology)
{
    const yaml_node_t *list = ht_yaml_require(file, body, syntax->list_key);
    const yaml_node_t *entry;

    for (int i = 0; (entry = ht_yaml_item(file, list, i)); i++) {
        struct ht_definition definition = {.kind = syntax->kind,
                                           .origin = ht_yaml_origin(file, entry)};

        ht_yaml_check_keys(file, entry, syntax->entry_keys, syntax->entry_key_count);
        definition.name = ht_yaml_text(file, ht_yaml_require(file, entry, syntax->entry_keys[0]));
        definition.nodes = text_at(file, entry, "nodes");
        definition.children = text_at(file, entry, "children");
        if (syntax->kind == HT_TOPOLOGY_TORUS)
            add_torus(file, entry, definition, topology);
        else
            add_definition(file, definition, topology);
    }
    if (topology->count == 0)
        ht_yaml_refuse(file, body, "\"%s\" is empty", syntax->list_key);
}

static void add_block_sizes(struct ht_yaml *file, const yaml_node_t *body,
                            struct ht_topology *topology)
{
    static const char *const keys[] = {"blocks", "block_sizes"};
    const yaml_node_t *list = ht_yaml_find(file, body, "block_sizes");
    const yaml_node_t *item;

    ht_yaml_check_keys(file, body, keys, HT_COUNT(keys));
    for (int i = 0; (item = ht_yaml_item(file, list, i)); i++) {
        const char *word = ht_yaml_text(file, item);
        if (word)
            file->status = ht_topology_add_block_size(topology, ht_yaml_origin(file, item), word);
    }
}

static bool is_default(struct ht_yaml *file, const yaml_node_t *entry)
{
    const yaml_node_t *node = ht_yaml_find(file, entry, "cluster_default");
    const char *word = ht_yaml_text(file, node);
    bool on = false;

    if (word && !ht_parse_switch(word, &on))
        ht_yaml_refuse(file, node, "cluster_default is \"%.80s\", not true or false", word);
    return on;
}

static const yaml_node_t *choose_entry(struct ht_yaml *file, const yaml_node_t *root)
{
    const yaml_node_t *entry;

    for (int i = 0; (entry = ht_yaml_item(file, root, i)); i++)
        if (is_default(file, entry))
            return entry;
    return ht_yaml_item(file, root, 0);
}

static bool is_false(const yaml_node_t *node)
{
    bool on;

    return node->type == YAML_SCALAR_NODE &&
           ht_parse_switch((const char *)node->data.scalar.value, &on) && !on;
}

/* Other keys of the entry steer Slurm's scheduler, and releases add to them: they are ignored. */
static void read_entry(struct ht_yaml *file, const yaml_node_t *entry, struct ht_topology *topology)
{
    const char *name = ht_yaml_text(file, ht_yaml_require(file, entry, "topology"));
    int kinds = 0;

    for (const struct syntax *syntax = syntaxes; syntax < syntaxes + HT_COUNT(syntaxes); syntax++) {
        const yaml_node_t *body = ht_yaml_find(file, entry, syntax->key);

        if (!body || is_false(body) || kinds++ > 0)
            continue;
        if (syntax->kind == HT_TOPOLOGY_BLOCK)
            add_block_sizes(file, body, topology);
        if (syntax->kind != HT_TOPOLOGY_FLAT)
            add_definitions(file, body, syntax, topology);
    }
    if (kinds != 1)
        ht_yaml_refuse(file, entry,
                       "topology %.80s needs exactly one of tree, block, flat, ring and torus3d",
                       name);
    topology->name = name;
    if (file->status == HIERTOPO_SUCCESS)
        file->status = ht_topology_keep(topology, &topology->name);
}

int ht_yaml_read(const struct ht_reader *reader, struct ht_topology *topology)
{
    struct ht_yaml file;
    const yaml_node_t *root = ht_yaml_open(&file, reader);
    const yaml_node_t *entry = choose_entry(&file, root);

    if (entry)
        read_entry(&file, entry, topology);
    else
        ht_yaml_refuse(&file, root, "the list of topologies is empty");
    ht_yaml_close(&file);
    return file.status;
}
