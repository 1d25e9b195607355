#include "network/topology/yaml_file.h"

#include "base/words.h"

#include <string.h>
#include <strings.h>

static int parser_fault(const yaml_parser_t *parser, const struct ht_reader *reader)
{
    struct ht_origin origin = {reader->name, (long)parser->problem_mark.line + 1};

    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return ht_fail(HIERTOPO_ERR_NOMEM, "out of memory for the YAML in %s", reader->name);
    /* Faults of encoding come with an offset only. */
    if (parser->error == YAML_READER_ERROR)
        for (size_t i = 0; i < parser->problem_offset && reader->rest[i]; i++)
            origin.line += reader->rest[i] == '\n';
    return ht_origin_fail(origin, HIERTOPO_ERR_FILE, "bad YAML: %s%s%s", parser->problem,
                          parser->context ? ", " : "", parser->context ? parser->context : "");
}

static bool has_anchor(const yaml_event_t *event)
{
    return (event->type == YAML_SCALAR_EVENT && event->data.scalar.anchor) ||
           (event->type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.anchor) ||
           (event->type == YAML_MAPPING_START_EVENT && event->data.mapping_start.anchor);
}

/* libyaml takes time that is quadratic in nesting and in anchors, so those are counted first. */
static int check_limits(yaml_parser_t *parser, const struct ht_reader *reader)
{
    int depth = 0;
    int anchors = 0;

    for (int events = 1;; events++) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return parser_fault(parser, reader);

        yaml_event_type_t type = event.type;
        struct ht_origin origin = {reader->name, (long)event.start_mark.line + 1};
        depth += (type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT) -
                 (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT);
        anchors += has_anchor(&event);
        yaml_event_delete(&event);

        if (type == YAML_STREAM_END_EVENT)
            return HIERTOPO_SUCCESS;
        if (depth > HT_MAX_YAML_DEPTH || anchors > HT_MAX_YAML_ANCHORS ||
            events > HT_MAX_YAML_EVENTS)
            return ht_origin_fail(origin, HIERTOPO_ERR_LIMIT,
                                  "the YAML is past the limit of %d levels, %d anchors or %d items",
                                  HT_MAX_YAML_DEPTH, HT_MAX_YAML_ANCHORS, HT_MAX_YAML_EVENTS);
    }
}

/* Loads the document; or, if that is NULL, only checks the text. */
static int parse(const struct ht_reader *reader, yaml_document_t *document)
{
    yaml_parser_t parser;
    int status = HIERTOPO_SUCCESS;

    if (!yaml_parser_initialize(&parser))
        return parser_fault(&parser, reader);
    yaml_parser_set_input_string(&parser, (const unsigned char *)reader->rest,
                                 strlen(reader->rest));
    if (!document)
        status = check_limits(&parser, reader);
    else if (!yaml_parser_load(&parser, document))
        status = parser_fault(&parser, reader);
    yaml_parser_delete(&parser);
    return status;
}

yaml_node_t *ht_yaml_open(struct ht_yaml *file, const struct ht_reader *reader)
{
    *file = (struct ht_yaml){.name = reader->name, .status = parse(reader, NULL)};
    if (file->status == HIERTOPO_SUCCESS)
        file->status = parse(reader, &file->document);
    return file->status == HIERTOPO_SUCCESS ? yaml_document_get_root_node(&file->document) : NULL;
}

void ht_yaml_close(struct ht_yaml *file)
{
    yaml_document_delete(&file->document);
}

struct ht_origin ht_yaml_origin(const struct ht_yaml *file, const yaml_node_t *node)
{
    return (struct ht_origin){file->name, node ? (long)node->start_mark.line + 1 : 1};
}

/* Whether there is a node to read; one of another type is a fault. */
static bool expect(struct ht_yaml *file, const yaml_node_t *node, yaml_node_type_t type)
{
    static const char *const nouns[] = {[YAML_NO_NODE] = "nothing",
                                        [YAML_SCALAR_NODE] = "a single value",
                                        [YAML_SEQUENCE_NODE] = "a list",
                                        [YAML_MAPPING_NODE] = "keys with values"};

    if (node && node->type != type)
        ht_yaml_refuse(file, node, "expected %s, but found %s", nouns[type], nouns[node->type]);
    return node && file->status == HIERTOPO_SUCCESS;
}

const char *ht_yaml_text(struct ht_yaml *file, const yaml_node_t *scalar)
{
    return expect(file, scalar, YAML_SCALAR_NODE) ? (const char *)scalar->data.scalar.value : NULL;
}

yaml_node_t *ht_yaml_item(struct ht_yaml *file, const yaml_node_t *list, int index)
{
    if (!expect(file, list, YAML_SEQUENCE_NODE) ||
        index >= list->data.sequence.items.top - list->data.sequence.items.start)
        return NULL;
    return yaml_document_get_node(&file->document, list->data.sequence.items.start[index]);
}

/* The key of a mapping's pair, and its value; NULL past the end. */
static const char *pair_at(struct ht_yaml *file, const yaml_node_t *mapping, int index,
                           yaml_node_t **value)
{
    if (!expect(file, mapping, YAML_MAPPING_NODE) ||
        index >= mapping->data.mapping.pairs.top - mapping->data.mapping.pairs.start)
        return NULL;
    if (index == HT_MAX_YAML_KEYS)
        ht_yaml_refuse(file, mapping, "an entry has more than %d keys", index);

    const yaml_node_pair_t *pair = &mapping->data.mapping.pairs.start[index];
    *value = yaml_document_get_node(&file->document, pair->value);
    return ht_yaml_text(file, yaml_document_get_node(&file->document, pair->key));
}

static bool is_null(const yaml_node_t *node)
{
    static const char *const nulls[] = {"", "~", "null"};

    return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           ht_find_name((const char *)node->data.scalar.value, HT_TABLE(nulls)) >= 0;
}

yaml_node_t *ht_yaml_find(struct ht_yaml *file, const yaml_node_t *mapping, const char *key)
{
    yaml_node_t *found = NULL;
    yaml_node_t *value;
    const char *name;

    for (int i = 0; (name = pair_at(file, mapping, i, &value)); i++) {
        if (strcasecmp(name, key) != 0)
            continue;
        if (found)
            ht_yaml_refuse(file, value, "\"%s\" stands twice; does an entry lack its dash?", key);
        found = value;
    }
    return file->status == HIERTOPO_SUCCESS && found && !is_null(found) ? found : NULL;
}

yaml_node_t *ht_yaml_require(struct ht_yaml *file, const yaml_node_t *mapping, const char *key)
{
    yaml_node_t *value = ht_yaml_find(file, mapping, key);

    if (mapping && !value)
        ht_yaml_refuse(file, mapping, "\"%s\" is missing", key);
    return value;
}

void ht_yaml_check_keys(struct ht_yaml *file, const yaml_node_t *mapping, const char *const keys[],
                        size_t count)
{
    yaml_node_t *value;
    const char *name;

    for (int i = 0; (name = pair_at(file, mapping, i, &value)); i++)
        if (ht_find_name(name, keys, count, sizeof *keys) < 0)
            ht_yaml_refuse(file, value, "unknown key \"%.80s\"; the nearest is \"%s\"", name,
                           ht_nearest_name(name, keys, count, sizeof *keys));
}
