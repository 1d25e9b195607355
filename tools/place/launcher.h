/* A process's place on its host, where flags may overrule the launcher. */
#ifndef HT_TOOLS_PLACE_LAUNCHER_H
#define HT_TOOLS_PLACE_LAUNCHER_H

#include "cli/command.h"
#include "launch/launcher.h"

#define HT_MAX_LOCAL_RANKS 65536
#define HT_NO_LOCAL_RANK (-1)

struct ht_local_job {
    int rank, size; /* among the job's processes on this host */
    uint64_t key;   /* the same for those and for no others; 0 if the launcher gives none */
};

/* From the flags --local-rank and --local-size, and else from the launcher's variables. Where
 * `needs_rank` is false, a size alone will do, and the rank is then HT_NO_LOCAL_RANK. */
int ht_local_job_read(const struct ht_arguments *arguments, bool needs_rank,
                      struct ht_local_job *job);

#endif
