/* Writing the description that replays a job. */
#ifndef HT_TOOLS_SAVE_H
#define HT_TOOLS_SAVE_H

#include "job/machine.h"

#define HT_SAVED_PLACEMENT "placement"
#define HT_SAVED_NETWORK "network"

static inline bool ht_machine_has_network(const struct ht_machine *machine)
{
    return machine->job.fabric.row_count > 0;
}

/* Writes a placement file, the XML of each node, and the network if there is one; all or none.
 * `network_path` is where that was read from, or empty. The machine has its XML. */
int ht_machine_save(const struct ht_machine *machine, const char *network_path, const char *folder);

#endif
