/* Making a topology fit to be shared. */
#ifndef HT_MACHINE_ANONYMIZE_H
#define HT_MACHINE_ANONYMIZE_H

#include <hwloc.h>

/* Leaves what a node is read from, and the names of models. Whatever tells one machine, device or
 * user from another is dropped, or replaced by a small number where reading needs it. */
int ht_anonymize(hwloc_topology_t topology);

#endif
