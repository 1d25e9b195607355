/* What `--place` gives the ranks of one host, as a function of plain data. Every rank works out the
 * same for all of them, and follows its own part. */
#ifndef HT_LAUNCH_PLACE_CHOOSE_H
#define HT_LAUNCH_PLACE_CHOOSE_H

#include "launch/place/place.h"

struct ht_placing {
    struct ht_host host; /* by local rank: what each may use, and then what it gets */
    int rank;
    struct ht_rank_width width;
    bool knows_others;   /* else their entries are copies of this rank's, and do not count */
    bool is_narrowed;    /* this rank's binding is narrower than its cgroup */
    bool is_discovered;  /* what a node's file says is allowed held for the job that wrote it */
    bool is_bound_by_us; /* a result: else the launcher's bindings stand */
};

int ht_placing_choose(struct ht_placing *placing);

/* The ranks that run on the processors of that one, itself included. */
int ht_placing_count_sharers(const struct ht_placing *placing, int rank);

bool ht_placing_is_far_from_gpus(const struct ht_placing *placing);

#endif
