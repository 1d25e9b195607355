/* Building a machine from so many hosts with so many ranks each. */
#ifndef HT_LAUNCH_LAYOUT_LAYOUT_H
#define HT_LAUNCH_LAYOUT_LAYOUT_H

#include "machine/machine.h"

#define HT_MAX_LAYOUT_RANKS (1 << 24)

/* As a layout's `hosts`: those of the Slurm allocation that we run in. */
#define HT_ALLOCATION "@slurm"

/* NULL outside an allocation. */
const char *ht_allocated_nodes(void);

/* Takes a machine that is still empty, and leaves it indexed. */
int ht_layout_deal(const hiertopo_layout *given, bool with_devices, hiertopo_machine *machine);

#endif
