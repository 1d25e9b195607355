/* The network as nested groups: the switch levels, and inside them each torus, halved in turn. */
#ifndef HT_MACHINE_NETWORK_NESTING_H
#define HT_MACHINE_NETWORK_NESTING_H

#include "machine/network/fabric.h"

/* Fills in `level_count` and `ids`, from the fabric's switches and coordinates; a row's leaf names
 * its torus. What is halved is the smallest box around the job's part of a torus, which may wrap
 * around; always across its longest side, and of equal ones the last. */
int ht_fabric_nest(const int leaves[], struct ht_fabric *fabric);

#endif
