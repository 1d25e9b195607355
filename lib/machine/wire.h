/* Hosts and nodes as bytes, to be sent between the ranks of one job. */
#ifndef HT_MACHINE_WIRE_H
#define HT_MACHINE_WIRE_H

#include "machine/machine.h"

/* Starts as all zero, and grows at its end. Free it also on failure. */
struct ht_bytes {
    char *data;
    size_t size, capacity;
};

int ht_bytes_add(struct ht_bytes *bytes, const void *items, size_t size);
void ht_bytes_free(struct ht_bytes *bytes);

/* A host's ranks, with what it says of itself, but not its node. */
int ht_host_pack(const hiertopo_machine *machine, int host, const struct ht_host_facts *facts,
                 struct ht_bytes *bytes);

/* Adds that host. A machine that is still empty takes it as its only one; any other has the size of
 * the whole job. The strings of `facts` lie in `data`. */
int ht_host_unpack(const char *data, hiertopo_machine *machine, struct ht_host_facts *facts);

/* With its XML, if it has any. */
int ht_node_pack(const struct ht_machine_node *node, struct ht_bytes *bytes);

/* Adds that node. */
int ht_node_unpack(const char *data, hiertopo_machine *machine);

/* Equal for nodes that are alike. */
uint64_t ht_node_hash(const struct ht_node *node);

#endif
