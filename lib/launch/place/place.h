/* Choosing the cores of a host's ranks. Their GPUs and NICs then follow from ht_devices_follow(),
 * as they do for a launcher's binding. */
#ifndef HT_LAUNCH_PLACE_PLACE_H
#define HT_LAUNCH_PLACE_PLACE_H

#include "machine/host.h"

/* How many cores a rank is to have. With both 0, as many as it can have near its GPU. */
struct ht_rank_width {
    int cores;   /* exactly; fails if there are too few */
    int threads; /* else one for each thread, as far as they go */
};

static inline int ht_cores_wanted(struct ht_rank_width width)
{
    return width.cores ? width.cores : width.threads;
}

/* Binds each process within `allowed`, near a GPU that it may use. `widths` has one for each. */
int ht_place_ranks(struct ht_host *host, const struct ht_cpuset *allowed,
                   const struct ht_rank_width widths[]);

/* Such a binding is the job's, and no rank's own. */
bool ht_share_one_binding(const struct ht_host *host);

/* What OMP_NUM_THREADS asks for at the outermost level; 0 if the user has not said. */
int ht_threads_wanted(void);

#endif
