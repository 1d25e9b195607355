/* How a network is built, and the sources that build one. Each adds switches and links to an empty
 * network and attaches the endpoints; one that knows nothing adds no endpoints. */
#ifndef HT_NETWORK_SOURCES_H
#define HT_NETWORK_SOURCES_H

#include "network/network.h"

#define HT_MAX_TORUS_SIDE 65536

/* A source's status for a host that its file lacks. It never leaves this folder. */
#define HT_HOST_UNLISTED (-1)

/* Finds or adds a switch. Its name need only be unique within its level. */
int ht_network_add_switch(struct ht_network *network, int level, const char *name, int *number);

int ht_network_add_link(struct ht_network *network, int upper, int lower, double rate);

/* Finds or adds a leaf by its number within a group, and that group above it. */
int ht_network_add_dragonfly_leaf(struct ht_network *network, int group, int number, int *leaf);

/* Lets two switches of one level count as one, as leaves that share a host do. */
void ht_network_merge(struct ht_network *network, int a, int b);

/* Adds an endpoint for each host, or for each rank. */
int ht_network_add_endpoints(struct ht_network *network, const struct ht_network_query *query,
                             bool for_ranks);

/* Puts an endpoint that is under no switch alone under a stand-in, which bears its host's name. */
int ht_network_isolate(struct ht_network *network, const struct ht_network_query *query,
                       int endpoint, int host);

/* What `switch_levels` will be. */
int ht_network_count_levels(const struct ht_network *network);

/* Derives the groups and the ids, once the endpoints are attached. */
int ht_network_complete(struct ht_network *network);

/* Its last step: sets `level_count` and `ids`. What is halved is the smallest box around the job's
 * part of a torus, which may wrap around; across its longest side, and of equal ones the last. */
int ht_network_nest(struct ht_network *network);

/* Slurm's topology.conf and topology.yaml, and the output of `scontrol show topology`. */
int ht_read_topology(struct ht_reader *reader, const struct ht_network_query *query,
                     struct ht_network *network);

/* MPICH's coordinates file. Like MPICH, it reads no further than the job needs. */
bool ht_is_coordinates(const char *text);
int ht_read_coordinates(struct ht_reader *reader, const struct ht_network_query *query,
                        struct ht_network *network);

bool ht_is_ibnetdiscover(const char *text);
int ht_read_ibnetdiscover(struct ht_reader *reader, const struct ht_network_query *query,
                          struct ht_network *network);

int ht_read_paths(const struct ht_network_query *query, struct ht_network *network);
int ht_read_slingshot(const struct ht_network_query *query, struct ht_network *network);

/* SLURM_TOPOLOGY_ADDR. An address is discovered, not given, so one that cannot be understood is no
 * error: it only leaves its host alone in the network. */
int ht_read_slurm_addresses(const struct ht_network_query *query, struct ht_network *network);

/* A file's text from its first line that is neither blank nor a comment. */
const char *ht_past_comments(const char *text);

#endif
