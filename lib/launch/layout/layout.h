/* Building a machine from so many hosts with so many ranks each. */
#ifndef HT_LAUNCH_LAYOUT_LAYOUT_H
#define HT_LAUNCH_LAYOUT_LAYOUT_H

#include "launch/layout/allocation.h"

#define HT_MAX_LAYOUT_RANKS (1 << 24)

/* As a layout's `distribution`: that of the Slurm allocation if its hosts are used, else blocks. */
#define HT_DISTRIBUTION_OF_JOB INT_MIN

/* Takes a machine that is still empty, and leaves it indexed. */
int ht_layout_deal(const hiertopo_layout *given, bool with_devices, hiertopo_machine *machine);

#endif
