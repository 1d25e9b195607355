/* Which GPUs are a Slurm job's, where neither a device cgroup nor a vendor's variable says so: as
 * under --gpu-bind=none, or in a job that asked for none. */
#ifndef HT_LAUNCH_PLACE_GRES_H
#define HT_LAUNCH_PLACE_GRES_H

#include "machine/devices/visible.h"

/* Hides the others, and may leave a remark. It may run scontrol. */
void ht_gres_hide_gpus(const struct ht_node *node, struct ht_visible *visible);

#endif
