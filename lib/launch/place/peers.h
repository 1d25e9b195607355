/* Messages among one host's ranks, before MPI starts. */
#ifndef HT_LAUNCH_PLACE_PEERS_H
#define HT_LAUNCH_PLACE_PEERS_H

#include "launch/launcher.h"

#include <stddef.h>

/* All zero where the ranks have not met. Any call that fails parts them. */
struct ht_peers {
    int rank, count;
    int *links; /* local rank 0's, by rank; the others have only links[0] */
};

/* Waits that long for each next rank, which may have been started without this command. False if
 * one does not come, or the launcher gives no key. */
bool ht_peers_meet(const struct ht_launch *job, int seconds, struct ht_peers *peers);
void ht_peers_part(struct ht_peers *peers);

/* From local rank 0. */
bool ht_peers_broadcast(struct ht_peers *peers, void *bytes, size_t size);

/* `items` has one of `size` bytes for each rank, of which the caller's is filled. Local rank 0 gets
 * them all. */
bool ht_peers_gather(struct ht_peers *peers, void *items, size_t size);

#endif
