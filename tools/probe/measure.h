/* Rank 0's side of a probe. */
#ifndef HT_TOOLS_MEASURE_H
#define HT_TOOLS_MEASURE_H

#include "machine/machine.h"
#include "network/probe/probe.h"
#include "probe/exchange.h"

/* Measures between the hosts, and then inside the first. The probe is safe to free on failure too.
 */
int ht_measure_machine(const hiertopo_machine *machine, struct ht_exchange *exchange,
                       double time_limit, struct ht_probe *probe);

#endif
