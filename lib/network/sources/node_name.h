/* Slurm's NodeName of a host. Its files and flags take only that, and it need not be the host's. */
#ifndef HT_NETWORK_SOURCES_NODE_NAME_H
#define HT_NETWORK_SOURCES_NODE_NAME_H

#include "network/network.h"

/* This host's, to be freed; empty outside Slurm. */
int ht_node_name_read(char **name);

/* Adds the hosts' node names to `distinct`. Empties them all if hosts of different names share one,
 * since a launcher has then copied one host's variables to the others. */
int ht_node_names_check(int count, const struct ht_host_facts hosts[], const char *names[],
                        struct ht_names *distinct);

#endif
