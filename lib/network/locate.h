/* Finding a job's network. */
#ifndef HT_NETWORK_LOCATE_H
#define HT_NETWORK_LOCATE_H

#include "base/reader.h"
#include "network/network.h"

/* From the file at `path`; if that is empty, from what the hosts say. All zero on failure. */
int ht_network_locate(const char *path, const struct ht_network_query *query,
                      struct ht_network *network);

/* The same from an open file, whose format is told by its content. */
int ht_network_read(struct ht_reader *reader, const struct ht_network_query *query,
                    struct ht_network *network);

#endif
