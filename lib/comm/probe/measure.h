/* Rank 0's side of a probe. */
#ifndef HT_COMM_PROBE_MEASURE_H
#define HT_COMM_PROBE_MEASURE_H

#include "comm/probe/exchange.h"
#include "machine/machine.h"
#include "network/probe/probe.h"

/* Measures between the hosts, and then inside the first. The probe is safe to free on failure too.
 */
int ht_measure_machine(const hiertopo_machine *machine, struct ht_exchange *exchange,
                       struct ht_probe *probe);

#endif
