/* The Key=value pairs of one line, and what they state. */
#include "base/words.h"
#include "network/topology/topology.h"

#include <string.h>
#include <strings.h>

#define NO_BREAK_SPACE "\xC2\xA0" /* as text pasted from a web page has */

/* The keys up to BLOCK_SIZES each start a kind of line. */
enum key {
    SWITCH_NAME,
    BLOCK_NAME,
    RING_NAME,
    TORUS_NAME,
    AGGREGATED_BLOCK,
    NODE_NAME,
    LEVEL_NAME,
    RATE_SOURCE,
    MESSAGE_COST,
    BLOCK_SIZES,
    NODES,
    SWITCHES,
    LINK_SPEED,
    DIMS,
    RATE,
    LATENCY,
    DOMAIN_KIND,
    /* These, and AGGREGATED_BLOCK, only come from scontrol. */
    LEVEL,
    BLOCK_INDEX,
    BLOCK_SIZE,
    RING_SIZE,
    PLACEMENT_DIMS,
    ANCHORS,
    KEY_COUNT
};

#define ON(line) (1 << (line))
#define ON_BLOCKS (ON(BLOCK_NAME) | ON(AGGREGATED_BLOCK))

static const struct {
    const char *name;
    int lines; /* the kinds that it may stand on, besides its own */
    bool is_integer;
} keys[KEY_COUNT] = {
    [SWITCH_NAME] = {"SwitchName", 0, false},
    [BLOCK_NAME] = {"BlockName", 0, false},
    [RING_NAME] = {"RingName", 0, false},
    [TORUS_NAME] = {"TorusName", 0, false},
    [AGGREGATED_BLOCK] = {"AggregatedBlock", 0, false},
    [NODE_NAME] = {"NodeName", 0, false},
    [LEVEL_NAME] = {"LevelName", 0, false},
    [RATE_SOURCE] = {"RateSource", 0, false},
    [MESSAGE_COST] = {"MessageCost", 0, false},
    [BLOCK_SIZES] = {"BlockSizes", ON(BLOCK_NAME), false},
    [NODES] = {"Nodes", ON(SWITCH_NAME) | ON_BLOCKS | ON(RING_NAME) | ON(TORUS_NAME), false},
    [SWITCHES] = {"Switches", ON(SWITCH_NAME), false},
    [LINK_SPEED] = {"LinkSpeed", ON(SWITCH_NAME), true},
    [DIMS] = {"Dims", ON(TORUS_NAME), false},
    [RATE] = {"Rate", ON(SWITCH_NAME) | ON(BLOCK_NAME) | ON(NODE_NAME) | ON(LEVEL_NAME), false},
    [LATENCY] = {"Latency", ON(LEVEL_NAME), false},
    [DOMAIN_KIND] = {"Domain", ON(SWITCH_NAME) | ON(BLOCK_NAME) | ON(LEVEL_NAME), false},
    [LEVEL] = {"Level", ON(SWITCH_NAME), true},
    [BLOCK_INDEX] = {"BlockIndex", ON_BLOCKS, true},
    [BLOCK_SIZE] = {"BlockSize", ON_BLOCKS, true},
    [RING_SIZE] = {"RingSize", ON(RING_NAME), true},
    [PLACEMENT_DIMS] = {"PlacementDims", ON(TORUS_NAME), false},
    [ANCHORS] = {"Anchors", ON(TORUS_NAME), true},
};

struct line {
    struct ht_origin origin;
    char *values[KEY_COUNT]; /* NULL where the key is absent */
    double rate, seconds;
};

#define refuse(line, ...) ht_origin_fail((line)->origin, HIERTOPO_ERR_FILE, __VA_ARGS__)

/* Cuts out the value that follows an equals sign; NULL if its quote is not closed. */
static char *cut_value(char **cursor)
{
    char *value = *cursor + strspn(*cursor, HT_BLANKS);
    char *end = value + strcspn(value, HT_BLANKS);

    if (*value == '"') {
        end = strchr(++value, '"');
        if (!end)
            return NULL;
    } else if (value > *cursor && memchr(value, '=', (size_t)(end - value))) {
        value = end = *cursor; /* that is the next pair: this value is empty */
    }
    *cursor = end + (*end != '\0');
    *end = '\0';
    return value;
}

static int cut_pair(char **cursor, struct line *line)
{
    char *word = *cursor;
    char *end = word + strcspn(word, "=" HT_BLANKS);
    char *sign = end + strspn(end, HT_BLANKS);
    bool is_pair = *sign == '=';
    int64_t number;

    *end = '\0';
    if (!is_pair)
        return refuse(line, "expected Key=value, not \"%.80s\"", word);

    int key = ht_find_name(word, HT_TABLE(keys));
    if (key < 0)
        return refuse(line, "unknown key \"%.80s\"; the nearest is %s", word,
                      ht_nearest_name(word, HT_TABLE(keys)));
    if (line->values[key])
        return refuse(line, "%s= stands twice on the line", word);

    *cursor = sign + 1;
    char *value = line->values[key] = cut_value(cursor);
    if (!value)
        return refuse(line, "the quote after %s= is not closed", word);
    if (strchr(value, '='))
        return refuse(line, "the value of %s= runs into the next pair: \"%.80s\"", word, value);
    if (keys[key].is_integer && !ht_parse_integer(value, 0, INT64_MAX, &number))
        return refuse(line, "%s=%.80s is not a whole number", word, value);
    if (key == RATE && ht_rate_parse(value, &line->rate) != HIERTOPO_SUCCESS)
        return refuse(line, "%s", hiertopo_last_error());
    if (key == DOMAIN_KIND && strcasecmp(value, "nvlink") != 0)
        return refuse(line, "%s=%.80s is unknown; the only kind is %s=nvlink", word, value, word);
    if ((key == LATENCY || key == MESSAGE_COST) &&
        ht_latency_parse(value, &line->seconds) != HIERTOPO_SUCCESS)
        return refuse(line, "%s", hiertopo_last_error());
    return HIERTOPO_SUCCESS;
}

static int find_kind(const struct line *line, enum key *kind)
{
    *kind = SWITCH_NAME;
    while (!line->values[*kind])
        if (++*kind > BLOCK_SIZES)
            return refuse(line, "the line has no SwitchName=, BlockName=, RingName= or TorusName=");

    for (enum key key = 0; key < KEY_COUNT; key++)
        if (line->values[key] && key != *kind && !(keys[key].lines & ON(*kind)))
            return refuse(line, "%s= does not go with %s=%.80s", keys[key].name, keys[*kind].name,
                          line->values[*kind]);
    return HIERTOPO_SUCCESS;
}

static int parse_dims(const struct line *line, struct ht_region *region)
{
    const char *name = line->values[TORUS_NAME];
    char *rest = line->values[DIMS];

    if (!rest)
        return refuse(line, "torus %.80s has no Dims=", name);
    for (char *word; (word = strsep(&rest, "xX"));) {
        int d = region->dimension_count++;
        int64_t side;

        if (d == HT_MAX_TORUS_DIMENSIONS)
            return ht_origin_fail(line->origin, HIERTOPO_ERR_LIMIT,
                                  "torus %.80s has more than %d dimensions", name, d);
        if (!ht_parse_integer(word, 1, HT_MAX_TORUS_SIDE, &side))
            return refuse(line, "torus %.80s: \"%.80s\" is no size from 1 to %d, as in Dims=4x4x2",
                          name, word, HT_MAX_TORUS_SIDE);
        region->dims[d] = region->sides[d] = (int)side;
    }
    return HIERTOPO_SUCCESS;
}

static const char *list_at(const struct line *line, enum key key)
{
    const char *list = line->values[key];

    return list && *list && strcmp(list, "(null)") != 0 ? list : NULL;
}

static int add_definition(const struct line *line, enum key kind, struct ht_topology *topology)
{
    static const enum ht_topology_kind kinds[] = {[SWITCH_NAME] = HT_TOPOLOGY_TREE,
                                                  [BLOCK_NAME] = HT_TOPOLOGY_BLOCK,
                                                  [RING_NAME] = HT_TOPOLOGY_RING,
                                                  [TORUS_NAME] = HT_TOPOLOGY_TORUS};
    struct ht_definition definition = {
        .kind = kinds[kind],
        .origin = line->origin,
        .name = line->values[kind],
        .nodes = list_at(line, NODES),
        .children = list_at(line, SWITCHES),
        .rate = line->rate,
        .is_domain = line->values[DOMAIN_KIND] != NULL,
    };

    /* For an upper switch, scontrol repeats all the nodes further down. */
    if (line->values[LEVEL] && definition.children)
        definition.nodes = NULL;
    if (kind == TORUS_NAME)
        HT_TRY(parse_dims(line, &definition.region));
    return ht_topology_add(topology, definition);
}

/* topology.conf lists the sizes once; scontrol gives each block its own, the smaller first. */
static int add_block_sizes(struct line *line, struct ht_topology *topology)
{
    int count = topology->block_size_count;
    int64_t size;

    if (!line->values[BLOCK_SIZES]) {
        const char *word = line->values[BLOCK_SIZE];
        int64_t largest = count ? topology->block_sizes[count - 1] : 0;

        return word && ht_parse_integer(word, largest + 1, INT64_MAX, &size)
                   ? ht_topology_add_block_size(topology, line->origin, word)
                   : HIERTOPO_SUCCESS;
    }
    if (count > 0)
        return refuse(line, "the block sizes are given twice");
    for (char *word; (word = strsep(&line->values[BLOCK_SIZES], ","));)
        HT_TRY(ht_topology_add_block_size(topology, line->origin, ht_trim(word)));
    return HIERTOPO_SUCCESS;
}

static int rate_hosts(const struct line *line, struct ht_topology *topology)
{
    const char *nodes = line->values[NODE_NAME];

    if (!line->values[RATE])
        return refuse(line, "NodeName=%.80s has no Rate=", nodes);
    return ht_topology_add_host_rate(topology,
                                     (struct ht_host_rate){line->origin, nodes, line->rate});
}

static int mark_level(const struct line *line, struct ht_by_level *domains)
{
    double *mark;

    HT_TRY(ht_level_find(domains, line->values[LEVEL_NAME], &mark));
    *mark = 1;
    for (enum ht_cost level = 0; level < HT_COST_COUNT; level++)
        if (domains->levels[level] > 0)
            return refuse(line, "Domain= needs one level of switches, such as switch1, not %.80s",
                          line->values[LEVEL_NAME]);
    return HIERTOPO_SUCCESS;
}

static int describe_level(const struct line *line, struct ht_topology *topology)
{
    struct ht_network *network = topology->network;
    const char *name = line->values[LEVEL_NAME];
    double *rate, *latency;

    if (!line->values[RATE] && !line->values[LATENCY] && !line->values[DOMAIN_KIND])
        return refuse(line, "LevelName=%.80s has no Rate= or Latency=, and no Domain=", name);
    if (ht_level_find(&network->rates, name, &rate) != HIERTOPO_SUCCESS ||
        ht_level_find(&network->latencies, name, &latency) != HIERTOPO_SUCCESS)
        return refuse(line, "%s", hiertopo_last_error());
    if (line->values[RATE])
        *rate = line->rate;
    if (line->values[LATENCY])
        *latency = line->seconds;
    return line->values[DOMAIN_KIND] ? mark_level(line, &topology->domains) : HIERTOPO_SUCCESS;
}

static int set_rate_source(const struct line *line, struct ht_network *network)
{
    static const char *const sources[] = {"given", "measured"};
    int source = ht_find_name(line->values[RATE_SOURCE], HT_TABLE(sources));

    if (source < 0)
        return refuse(line, "RateSource=%.80s is neither given nor measured",
                      line->values[RATE_SOURCE]);
    network->is_measured = source == 1;
    return HIERTOPO_SUCCESS;
}

int ht_conf_add_line(char *text, struct ht_origin origin, struct ht_topology *topology)
{
    struct line line = {.origin = origin};
    enum key kind = SWITCH_NAME;

    if (strstr(text, NO_BREAK_SPACE))
        return refuse(&line, "the line holds a no-break space; type a plain one in its place");
    while (*(text += strspn(text, HT_BLANKS)))
        HT_TRY(cut_pair(&text, &line));
    HT_TRY(find_kind(&line, &kind));
    if (kind == NODE_NAME)
        return rate_hosts(&line, topology);
    if (kind == LEVEL_NAME)
        return describe_level(&line, topology);
    if (kind == MESSAGE_COST) {
        topology->network->message_cost = line.seconds;
        return HIERTOPO_SUCCESS;
    }
    if (kind == RATE_SOURCE)
        return set_rate_source(&line, topology->network);
    /* The shapes that Slurm may allocate say nothing about the links. */
    if (kind <= TORUS_NAME && !line.values[PLACEMENT_DIMS])
        HT_TRY(add_definition(&line, kind, topology));
    return add_block_sizes(&line, topology);
}
