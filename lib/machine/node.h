/* What one host is made of, as plain data: once it is loaded, nothing needs hwloc. */
#ifndef HT_MACHINE_NODE_H
#define HT_MACHINE_NODE_H

#include "machine/cpuset.h"

#include <stddef.h>

/* The kinds of object that hold processors. L1 to L5 are data or unified caches. */
enum ht_kind {
    HT_PACKAGE,
    HT_DIE,
    HT_GROUP, /* the outermost hwloc group that is not the whole node */
    HT_NUMA,  /* nodes over the same processors are one; the smallest that holds the processor */
    HT_L5,
    HT_L4,
    HT_L3,
    HT_L2,
    HT_L1,
    HT_L3I,
    HT_L2I,
    HT_L1I,
    HT_CORE,
    HT_PU,
    HT_CPUKIND, /* kinds that differ only slightly in frequency are one */
    HT_HBM,     /* the nearest NUMA node of high-bandwidth memory */
    HT_KIND_COUNT
};

/* In place of an object's id. */
enum {
    HT_ABSENT = -1,   /* no object of the kind holds any of the processors */
    HT_STRADDLES = -2 /* no single one holds them all */
};

/* An object's id is its lowest OS processor number, so that processes that see different parts of
 * a node agree on it. */
struct ht_objects {
    int16_t ids[HT_KIND_COUNT];
    int16_t widths[HT_KIND_COUNT]; /* processors in the object, or in the first one straddled */
};

struct ht_cpu {
    int number;        /* the OS's; first, for ht_compare_ints() */
    int package_index; /* hwloc's logical numbers, which launchers use; -1 if there is none */
    int core_index;
    int numa_number; /* the OS's, of the nearest node of ordinary memory; -1 if there is none */
    int speed;       /* higher for a faster kind of core; 0 where they are alike or not ranked */
    struct ht_objects objects;
};

struct ht_device;
struct ht_reader;

#define HT_MAX_GPUS 128

/* The GPUs of a node that a process may not use, by number. All zero hides none. */
struct ht_hidden_gpus {
    uint64_t words[HT_MAX_GPUS / 64];
};

struct ht_node {
    uint64_t memory; /* bytes in NUMA nodes that have processors and are no GPU's; 0 if unknown */
    struct ht_cpuset cpuset;
    struct ht_cpuset allowed; /* by the cgroup of the process that looked */
    struct ht_objects whole;  /* where an unbound process stands */
    int cpu_count;
    int device_count;
    struct ht_cpu *cpus;       /* by ascending number */
    struct ht_device *devices; /* see devices/device.h; none unless asked for */
};

/* Whether a node's description is an hwloc synthetic string, and no file's name. */
bool ht_node_is_synthetic(const char *description);

/* Fails if hwloc's functions in this process are those of another major version. */
int ht_hwloc_check(void);

/* Reads a node from an hwloc XML file or synthetic string; for NULL, this machine afresh. This and
 * the next two leave the node safe to free on failure too. */
int ht_node_read(const char *description, bool with_devices, struct ht_node *node);

/* The same for XML that is in a reader. */
int ht_node_parse(struct ht_reader *xml, bool with_devices, struct ht_node *node);

/* This machine, looked at once per process. Hardware that cannot be discovered has no cpus. */
int ht_node_discover(bool with_devices, struct ht_node *node);

void ht_node_free(struct ht_node *node);

/* Anonymous hwloc XML with I/O, to be freed: of a description, or of this machine for NULL. */
int ht_node_export(const char *description, char **xml);

/* Where this machine will be discovered with its devices and exported, lets one look serve both. */
void ht_node_prepare_export(void);

/* Both from one look, afresh. The caller frees the results, also on failure. */
int ht_node_read_and_export(const char *description, struct ht_node *node, char **xml);

/* NULL if the node has no such processor. */
const struct ht_cpu *ht_node_cpu(const struct ht_node *node, int number);

/* Fails unless the node has every processor that a rank is bound to. */
int ht_node_check_binding(const struct ht_node *node, const struct ht_cpuset *binding, int rank);

/* Whether two nodes can be views of one: they agree on the processors that both have. */
bool ht_nodes_agree(const struct ht_node *a, const struct ht_node *b);

/* For each kind, the object that holds all of `cpus`; those not on the node do not count. */
void ht_node_locate(const struct ht_node *node, const struct ht_cpuset *cpus,
                    struct ht_objects *objects);

#endif
