/* From a hint to groups of processes. */
#ifndef HT_MACHINE_HINTS_GROUPS_H
#define HT_MACHINE_HINTS_GROUPS_H

#include "machine/hints/hint.h"
#include "machine/placement.h"

/* Why a process is in no group. */
enum ht_why {
    HT_WHY_GROUPED, /* it is in one */
    HT_WHY_LEFT_OUT,
    HT_WHY_NO_OBJECT,
    HT_WHY_STRADDLES,
    HT_WHY_NO_DEVICE,
    HT_WHY_NOT_LOCAL,
    HT_WHY_UNDIVIDED,
    HT_WHY_NO_SWITCH,
    HT_WHY_NO_DIMENSION,
    HT_WHY_TOO_FEW,
    HT_WHY_TOO_LITTLE_MEMORY,
    HT_WHY_NO_DIRECTORY,
    HT_WHY_COUNT
};

/* What a hint makes of one process. */
struct ht_verdict {
    int color; /* the lowest rank of its group, or HIERTOPO_NONE */
    int why;   /* enum ht_why */
};

const char *ht_why_text(enum ht_why why);

/* The functions below take one verdict for each process. On entry its `why` is HT_WHY_LEFT_OUT
 * where the process is to be ignored, and else 0. */

/* For a hint that ht_hint_is_per_host(). Verdict i is that of host->processes[i]. */
int ht_group_host(const struct ht_hint *hint, const struct ht_host *host,
                  struct ht_verdict verdicts[]);

/* For a hint from HT_RULE_AUTO to HT_RULE_MIN_MEMORY. */
int ht_group_job(const struct ht_hint *hint, const struct ht_job *job,
                 const struct ht_options *options, struct ht_verdict verdicts[]);

/* For any hint, with no MPI job; HT_RULE_FILESYSTEM fails. The placement has its devices if
 * ht_hint_needs_devices(), and `job` is the placement's. */
int ht_group_placement(const struct ht_hint *hint, const struct ht_placement *placement,
                       const struct ht_job *job, const struct ht_options *options,
                       struct ht_verdict verdicts[]);

#endif
