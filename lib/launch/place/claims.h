/* How processes of any job and user on one host tell each other what `--place` has given them. A
 * claim survives exec, and ends with its process. Where the kernel refuses, there are none. */
#ifndef HT_LAUNCH_PLACE_CLAIMS_H
#define HT_LAUNCH_PLACE_CLAIMS_H

#include "launch/place/usage.h"

#include <sys/types.h>

struct ht_claims {
    int file;    /* -1 if it cannot be had; else it must stay open */
    off_t start; /* of this host's part of it */
};

struct ht_claims ht_claims_open(const struct ht_node *node);

/* Keeps other jobs from choosing until ht_claims_end_turn(). It waits a few seconds at most. */
void ht_claims_await_turn(const struct ht_claims *claims);
void ht_claims_end_turn(const struct ht_claims *claims);

/* Adds the claims of all but the caller's ancestors, whose cores and GPUs it is there to use. */
void ht_claims_read(const struct ht_claims *claims, struct ht_usage *usage);

/* `gpu` is a key, or 0. */
void ht_claims_make(const struct ht_claims *claims, const struct ht_cpuset *cpus, uint32_t gpu);

#endif
