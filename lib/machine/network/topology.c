#include "machine/network/topology.h"

#include "base/alloc.h"
#include "base/words.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ht_origin_set_error(struct ht_origin origin, const char *format, ...)
{
    char cause[HT_MESSAGE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    ht_set_error("%s:%ld: %s", origin.file, origin.line, cause);
}

/* Refuses with the message "FILE:LINE: switch NAME" and what follows. */
#define refuse(unit, status, format, ...)                                                          \
    ht_origin_fail((unit)->origin, (status), "%s %.80s" format, ht_unit_noun((unit)->kind),        \
                   (unit)->name, __VA_ARGS__)

const char *ht_unit_noun(enum ht_topology_kind kind)
{
    static const char *const nouns[] = {"flat network", "switch", "block", "ring", "torus"};

    return nouns[kind];
}

/* NULL if there is no memory. */
static void *keep(struct ht_topology *topology, const void *bytes, size_t size)
{
    if (HT_RESERVE(topology->kept, topology->kept_capacity, topology->kept_count + 1) !=
        HIERTOPO_SUCCESS)
        return NULL;
    return topology->kept[topology->kept_count++] = ht_copy(bytes, size, 1);
}

int ht_topology_keep(struct ht_topology *topology, const char **text)
{
    if (!*text)
        return HIERTOPO_SUCCESS;
    *text = keep(topology, *text, strlen(*text) + 1);
    return *text ? HIERTOPO_SUCCESS : HIERTOPO_ERR_NOMEM;
}

static int check_unit(const struct ht_topology *topology, const struct ht_unit *unit)
{
    size_t longest = unit->kind == HT_TOPOLOGY_TREE ? HT_MAX_SWITCH_NAME : HT_MAX_HOSTLIST_NAME;

    if (!unit->name || !*unit->name)
        return ht_origin_fail(unit->origin, HIERTOPO_ERR_FILE, "a %s has no name",
                              ht_unit_noun(unit->kind));
    if (strlen(unit->name) > longest)
        return refuse(unit, HIERTOPO_ERR_FILE, " has a name of more than %zu characters", longest);
    if (topology->unit_count > 0 && unit->kind != topology->kind)
        return refuse(unit, HIERTOPO_ERR_FILE, " follows %s %s, but a file holds only one kind",
                      ht_unit_noun(topology->kind), topology->units[0].name);
    if (unit->nodes && unit->children)
        return refuse(unit, HIERTOPO_ERR_FILE, " %s", "has both nodes and switches under it");
    if (topology->unit_count == HT_MAX_UNITS)
        return refuse(unit, HIERTOPO_ERR_LIMIT, " is past the limit of %d", HT_MAX_UNITS);
    return HIERTOPO_SUCCESS;
}

/* Counts the unit's nodes or children against the limits for the whole file. */
static int measure_unit(struct ht_topology *topology, const struct ht_unit *unit, size_t *count)
{
    const char *list = unit->children ? unit->children : unit->nodes ? unit->nodes : "";
    struct ht_hostlist_size *sum = &topology->expansion;
    size_t before = sum->names;

    /* The text counts too, since a YAML alias repeats it for free. */
    sum->bytes += strlen(list);

    int status = ht_hostlist_measure(list, sum);
    *count = sum->names - before;
    if (status != HIERTOPO_SUCCESS)
        return refuse(unit, status == HIERTOPO_ERR_ARG ? HIERTOPO_ERR_FILE : status, ": %s",
                      hiertopo_last_error());
    return sum->bytes > HT_MAX_HOSTLIST_BYTES
               ? refuse(unit, HIERTOPO_ERR_LIMIT, ": %s", "the hostlists exceed 128 MiB")
               : HIERTOPO_SUCCESS;
}

static int check_region(const struct ht_unit *unit, size_t node_count)
{
    const struct ht_region *region = unit->region;
    double cells = 1; /* exact wherever it could match */

    for (int d = 0; d < region->dimension_count; d++) {
        if (region->anchor[d] + region->sides[d] > region->dims[d])
            return refuse(unit, HIERTOPO_ERR_FILE, " has a region that sticks out of dimension %d",
                          d);
        cells *= region->sides[d];
    }
    if (cells != (double)node_count)
        return refuse(unit, HIERTOPO_ERR_FILE, " has %zu nodes for %.0f places", node_count, cells);
    if (unit->kind == HT_TOPOLOGY_RING && node_count > HT_MAX_RING_NODES)
        return refuse(unit, HIERTOPO_ERR_FILE,
                      " has %zu nodes, but %d is the most; a torus of one dimension may be longer",
                      node_count, HT_MAX_RING_NODES);
    return HIERTOPO_SUCCESS;
}

static int append_unit(struct ht_topology *topology, struct ht_unit unit)
{
    int status = HT_RESERVE(topology->units, topology->unit_capacity, topology->unit_count + 1);

    if (status == HIERTOPO_SUCCESS)
        status = ht_topology_keep(topology, &unit.name);
    if (status == HIERTOPO_SUCCESS)
        status = ht_topology_keep(topology, unit.children ? &unit.children : &unit.nodes);
    if (status == HIERTOPO_SUCCESS && unit.region) {
        if (unit.region->dimension_count > topology->dimension_count)
            topology->dimension_count = unit.region->dimension_count;
        unit.region = keep(topology, unit.region, sizeof *unit.region);
        status = unit.region ? HIERTOPO_SUCCESS : HIERTOPO_ERR_NOMEM;
    }
    if (status == HIERTOPO_SUCCESS) {
        topology->kind = unit.kind;
        topology->units[topology->unit_count++] = unit;
    }
    return status;
}

int ht_topology_add(struct ht_topology *topology, struct ht_unit unit)
{
    size_t count = 0;
    int status = check_unit(topology, &unit);

    if (status == HIERTOPO_SUCCESS)
        status = measure_unit(topology, &unit, &count);

    struct ht_region ring = {.dimension_count = 1, .dims = {(int)count}, .sides = {(int)count}};
    if (unit.kind == HT_TOPOLOGY_RING)
        unit.region = &ring;
    if (status == HIERTOPO_SUCCESS && unit.region)
        status = check_region(&unit, count);
    return status == HIERTOPO_SUCCESS ? append_unit(topology, unit) : status;
}

int ht_topology_add_block_size(struct ht_topology *topology, struct ht_origin origin,
                               const char *word)
{
    int count = topology->block_size_count;
    int64_t size;

    if (!ht_parse_integer(word, 1, INT_MAX, &size))
        return ht_origin_fail(origin, HIERTOPO_ERR_FILE,
                              "block size \"%.80s\" is not a positive integer", word);
    if (count == HT_MAX_SWITCH_LEVELS)
        return ht_origin_fail(origin, HIERTOPO_ERR_LIMIT, "there are more than %d block sizes",
                              count);
    if (count > 0) {
        int64_t last = topology->block_sizes[count - 1];
        int64_t factor = size / last;

        if (size % last != 0 || factor < 2 || (factor & (factor - 1)) != 0)
            return ht_origin_fail(origin, HIERTOPO_ERR_FILE,
                                  "block size %" PRId64 " is not larger than %" PRId64
                                  " by a power of two",
                                  size, last);
    }
    topology->block_sizes[topology->block_size_count++] = size;
    return HIERTOPO_SUCCESS;
}

void ht_topology_free(struct ht_topology *topology)
{
    for (size_t i = 0; i < topology->kept_count; i++)
        free(topology->kept[i]);
    free(topology->kept);
    free(topology->units);
    *topology = (struct ht_topology){0};
}
