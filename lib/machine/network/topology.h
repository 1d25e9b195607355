/* One of Slurm's topologies as its file states it, whatever the syntax. Hostlists are measured, but
 * not yet expanded. */
#ifndef HT_MACHINE_NETWORK_TOPOLOGY_H
#define HT_MACHINE_NETWORK_TOPOLOGY_H

#include "base/reader.h"
#include "machine/network/hostlist.h"
#include "machine/network/wiring.h"

#include <stdint.h>

#define HT_MAX_SWITCH_NAME 64
#define HT_MAX_RING_NODES 16
#define HT_MAX_TORUS_SIDE 65536
#define HT_MAX_UNITS (1 << 20)

enum ht_topology_kind {
    HT_TOPOLOGY_FLAT,
    HT_TOPOLOGY_TREE,
    HT_TOPOLOGY_BLOCK,
    HT_TOPOLOGY_RING,
    HT_TOPOLOGY_TORUS
};

struct ht_origin {
    const char *file;
    long line;
};

/* Sets the message "FILE:LINE: ...". */
void ht_origin_set_error(struct ht_origin origin, const char *format, ...) HT_PRINTF(2);
#define ht_origin_fail(origin, status, ...) (ht_origin_set_error((origin), __VA_ARGS__), (status))

/* The part of a torus that a unit's nodes fill, dimension 0 varying fastest. */
struct ht_region {
    int dimension_count;
    int dims[HT_MAX_TORUS_DIMENSIONS]; /* of the whole torus */
    int anchor[HT_MAX_TORUS_DIMENSIONS];
    int sides[HT_MAX_TORUS_DIMENSIONS];
};

/* A switch, a block, a ring, or a region of a torus. */
struct ht_unit {
    enum ht_topology_kind kind;
    struct ht_origin origin;
    const char *name;
    const char *nodes;        /* a hostlist, or NULL */
    const char *children;     /* likewise */
    struct ht_region *region; /* for a torus; a ring is given one when it is added */
    bool continues;           /* a further region of the unit before it */
};

/* Starts as all zero. */
struct ht_topology {
    enum ht_topology_kind kind;
    const char *name; /* NULL unless the file names it */
    int unit_count;
    struct ht_unit *units;
    int dimension_count; /* the most of any unit */
    int block_size_count;
    int64_t block_sizes[HT_MAX_SWITCH_LEVELS];
    struct ht_hostlist_size expansion;
    void **kept; /* all that the units point to */
    size_t kept_count;
    size_t kept_capacity;
    size_t unit_capacity;
};

/* "switch", "block", "ring" or "torus". */
const char *ht_unit_noun(enum ht_topology_kind kind);

/* Points *text, unless it is NULL, at a copy that lives as long as the topology. */
int ht_topology_keep(struct ht_topology *topology, const char **text);

/* Checks a unit and adds a copy. Its origin's file name is not copied. */
int ht_topology_add(struct ht_topology *topology, struct ht_unit unit);

/* Adds the next larger size of blocks. */
int ht_topology_add_block_size(struct ht_topology *topology, struct ht_origin origin,
                               const char *word);

void ht_topology_free(struct ht_topology *topology);

#endif
