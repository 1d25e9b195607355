/* The sources of a network. Each adds switches and links to an empty one and attaches the
 * endpoints; one that knows nothing adds no endpoints. */
#ifndef HT_NETWORK_SOURCES_SOURCES_H
#define HT_NETWORK_SOURCES_SOURCES_H

#include "base/reader.h"
#include "network/network.h"

#define HT_MAX_TORUS_SIDE 65536

/* A source's status for a host that its file lacks. It never leaves this folder. */
#define HT_HOST_UNLISTED (-1)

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

#endif
