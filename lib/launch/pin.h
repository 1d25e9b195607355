/* Where the option `bind` puts the unbound processes of a host. */
#ifndef HT_LAUNCH_PIN_H
#define HT_LAUNCH_PIN_H

#include "machine/host.h"

/* Sets pins[i] to the processors for host->processes[i], or leaves it empty if that process is
 * bound already. A process counts as unbound if it may run wherever the leader's cgroup allows, or
 * if all the host's processes, being several, have one binding. */
int ht_choose_pins(const struct ht_host *host, struct ht_cpuset pins[]);

#endif
