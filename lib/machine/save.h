/* The files that replay a job: a placement, the XML of each node, and the network if there is one.
 */
#ifndef HT_MACHINE_SAVE_H
#define HT_MACHINE_SAVE_H

#include "base/file_set.h"
#include "machine/machine.h"

#define HT_SAVED_PLACEMENT "placement"
#define HT_SAVED_NETWORK "network"

static inline bool ht_machine_has_network(const hiertopo_machine *machine)
{
    return machine->network.endpoint_count > 0;
}

/* The files' rank r is the machine's rank order[r], unless `order` is NULL. Fails if a node lacks
 * its XML. The caller frees `saved`, also on failure. */
int ht_machine_print(const hiertopo_machine *machine, const int order[], struct ht_file_set *saved);

/* The machine again. The option `network` goes before the saved one. NULL on failure. */
int ht_machine_restore(const struct ht_file_set *saved, const struct ht_options *options,
                       bool with_devices, hiertopo_machine **machine);

/* Writes those files to a folder, all or none. */
int ht_machine_save(const hiertopo_machine *machine, const char *folder);

#endif
