/* What `--place` gives the ranks of one host, as a function of plain data. Every rank works out the
 * same for all of them, and follows its own part. */
#ifndef HT_LAUNCH_PLACE_CHOOSE_H
#define HT_LAUNCH_PLACE_CHOOSE_H

#include "launch/place/place.h"
#include "launch/place/usage.h"

struct ht_rank_share {
    int entry;                     /* of the opaque list, or HT_ABSENT */
    int core_sharers, gpu_sharers; /* the ranks that the plan puts there, itself included */
};

struct ht_placing {
    struct ht_host host;          /* by local rank: what each may use, and then what it gets */
    struct ht_rank_width *widths; /* likewise */
    int rank;
    bool has_met;       /* else the others' entries are copies of this rank's, and some of them may
                           be in `usage` already */
    bool is_narrowed;   /* this rank's binding is narrower than its cgroup */
    bool is_discovered; /* what a node's file says is allowed held for the job that wrote it */
    const char *opaque_list; /* of GPUs that can only be dealt by entry; or NULL */
    struct ht_usage usage;   /* by other processes; the ranks' own is added */

    /* Results. */
    bool knows_others;             /* else only this rank's entry counts */
    bool is_bound_by_us;           /* else the launcher's bindings stand */
    bool shares_cores, shares_gpu; /* this rank, with a process that is not in the plan */
    struct ht_rank_share *shares;  /* by local rank; the caller gives the room */
};

int ht_placing_choose(struct ht_placing *placing);

/* Of its GPU or its entry; 0 if it has neither. */
uint32_t ht_placing_gpu_key(const struct ht_placing *placing, int rank);

#endif
