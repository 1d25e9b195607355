/* Reading one of Slurm's topologies into a network, whatever the syntax. A switch is added at once,
 * but its hostlist only at the end of the file: lines come in any order, and a file that is past a
 * limit is refused before any list is expanded. */
#ifndef HT_NETWORK_TOPOLOGY_TOPOLOGY_H
#define HT_NETWORK_TOPOLOGY_TOPOLOGY_H

#include "network/hostlist.h"
#include "network/sources/sources.h"

enum ht_topology_kind {
    HT_TOPOLOGY_FLAT,
    HT_TOPOLOGY_TREE,
    HT_TOPOLOGY_BLOCK,
    HT_TOPOLOGY_RING,
    HT_TOPOLOGY_TORUS
};

/* The part of a torus that a list of nodes fills, dimension 0 varying fastest. */
struct ht_region {
    int dimension_count;
    int dims[HT_MAX_TORUS_DIMENSIONS]; /* of the whole torus */
    int anchor[HT_MAX_TORUS_DIMENSIONS];
    int sides[HT_MAX_TORUS_DIMENSIONS];
};

/* Of a switch, a block, a ring, or a region of a torus. */
struct ht_definition {
    enum ht_topology_kind kind;
    struct ht_origin origin;
    const char *name;
    const char *nodes;       /* a hostlist, or NULL */
    const char *children;    /* likewise */
    struct ht_region region; /* for a torus; a ring is given one when it is added */
    double rate;             /* of its uplinks, or 0 */
    bool is_domain;          /* of NVLink */
    bool continues;          /* a further region of the torus before it */
    int number;              /* of its switch, once it is added */
};

/* A NodeName= line. */
struct ht_host_rate {
    struct ht_origin origin;
    const char *nodes;
    double rate;
};

struct ht_topology {
    struct ht_network *network;
    enum ht_topology_kind kind;
    const char *name; /* NULL unless the file names it */
    int count;
    struct ht_definition *definitions;
    size_t capacity;
    struct ht_host_rate *host_rates;
    size_t host_rate_count, host_rate_capacity;
    struct ht_by_level domains; /* 1 for a level of switches that are all NVLink domains */
    int block_size_count;
    int64_t block_sizes[HT_MAX_SWITCH_LEVELS];
    struct ht_hostlist_size expansion;
    struct ht_names texts; /* holds the strings */
};

/* "switch", "block", "ring" or "torus". */
const char *ht_topology_noun(enum ht_topology_kind kind);

/* Points *text, unless it is NULL, at a copy that lives as long as the topology. */
int ht_topology_keep(struct ht_topology *topology, const char **text);

/* Checks a definition and adds a copy. Its origin's file name is not copied. */
int ht_topology_add(struct ht_topology *topology, struct ht_definition definition);

int ht_topology_add_host_rate(struct ht_topology *topology, struct ht_host_rate host_rate);

/* Adds the next larger size of blocks. */
int ht_topology_add_block_size(struct ht_topology *topology, struct ht_origin origin,
                               const char *word);

/* topology.conf and scontrol's output: the text with the files that it includes; and one line of
 * Key=value pairs, which is cut up. */
int ht_conf_read(struct ht_reader *reader, struct ht_topology *topology);
int ht_conf_add_line(char *text, struct ht_origin origin, struct ht_topology *topology);

/* Reads the first topology that is the cluster's default, or else the first. Needs libyaml. */
int ht_yaml_read(const struct ht_reader *reader, struct ht_topology *topology);

/* Links the switches and sets their levels. Refuses undefined switches and cycles. */
int ht_topology_link(const struct ht_topology *topology);

/* Attaches the job's hosts. `file` is for messages. */
int ht_topology_attach(const struct ht_topology *topology, const char *file,
                       const struct ht_network_query *query);

#endif
