/* Host lists as launchers and schedulers write them: Slurm's, Open MPI's, hydra's, PBS's, LSF's
 * and Grid Engine's. */
#ifndef HT_LAUNCH_LAYOUT_HOSTS_H
#define HT_LAUNCH_LAYOUT_HOSTS_H

#include "base/reader.h"
#include "network/names.h"

#include <stdbool.h>

#define HT_MAX_RANKS_A_HOST (1 << 24)

struct ht_hosts {
    struct ht_names names; /* in the order of their first mention */
    int *ranks;            /* how many each has room for; 0 where the list does not say */
    bool has_exact_counts; /* HOST:RANKS; the other forms only say how many would fit */
};

/* All three leave the hosts safe to free on failure too. A fault in a file is HIERTOPO_ERR_FILE,
 * and one in a text HIERTOPO_ERR_OPTION. */
int ht_hosts_parse(struct ht_reader *text, struct ht_hosts *hosts);

/* The file of that name, if there is one or the name has a '/'; else the list itself. */
int ht_hosts_read(const char *list_or_path, struct ht_hosts *hosts);

/* From SLURM_JOB_NODELIST and SLURM_TASKS_PER_NODE, such as "2(x3),1", which may be NULL. */
int ht_hosts_from_slurm(const char *nodes, const char *tasks, struct ht_hosts *hosts);

void ht_hosts_free(struct ht_hosts *hosts);

#endif
