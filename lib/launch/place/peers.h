/* An allgather among one host's ranks, before MPI starts. */
#ifndef HT_LAUNCH_PLACE_PEERS_H
#define HT_LAUNCH_PLACE_PEERS_H

#include "launch/launcher.h"

#include <stddef.h>

/* The longest wait for a rank, which may have been started without this command. */
#define HT_EXCHANGE_SECONDS 5

/* `items` has one of `size` bytes for each local rank, of which the caller's is filled. False if
 * the launcher gives no key or a rank does not come; the other items are then undefined. Each
 * exchange of a job has a `topic` of its own. */
bool ht_peers_exchange(const struct ht_launch *job, const char *topic, void *items, size_t size);

#endif
