/* Typed access to a YAML document. After the first fault every getter gives NULL or 0, so a caller
 * checks `status` once, when it has all that it needs. A NULL node is one that is absent. */
#ifndef HT_NETWORK_TOPOLOGY_YAML_FILE_H
#define HT_NETWORK_TOPOLOGY_YAML_FILE_H

#include "network/topology/topology.h"

#include <yaml.h>

#define HT_MAX_YAML_DEPTH 32
#define HT_MAX_YAML_ANCHORS 4096
#define HT_MAX_YAML_KEYS 64
#define HT_MAX_YAML_EVENTS (1 << 21)

struct ht_yaml {
    const char *name;
    yaml_document_t document;
    int status;
};

/* Returns the root; the file is to be closed on failure too. */
yaml_node_t *ht_yaml_open(struct ht_yaml *file, const struct ht_reader *reader);
void ht_yaml_close(struct ht_yaml *file);

struct ht_origin ht_yaml_origin(const struct ht_yaml *file, const yaml_node_t *node);

#define ht_yaml_refuse(file, node, ...)                                                            \
    ((file)->status =                                                                              \
         (file)->status != HIERTOPO_SUCCESS                                                        \
             ? (file)->status                                                                      \
             : ht_origin_fail(ht_yaml_origin((file), (node)), HIERTOPO_ERR_FILE, __VA_ARGS__))

/* The value of a key; a YAML null counts as absent. */
yaml_node_t *ht_yaml_find(struct ht_yaml *file, const yaml_node_t *mapping, const char *key);

/* Likewise, but it is a fault if the mapping is there and the key is not. */
yaml_node_t *ht_yaml_require(struct ht_yaml *file, const yaml_node_t *mapping, const char *key);

/* NULL past the end. */
yaml_node_t *ht_yaml_item(struct ht_yaml *file, const yaml_node_t *list, int index);

const char *ht_yaml_text(struct ht_yaml *file, const yaml_node_t *scalar);

/* It is a fault if the mapping has a key that is not among these. */
void ht_yaml_check_keys(struct ht_yaml *file, const yaml_node_t *mapping, const char *const keys[],
                        size_t count);

#endif
