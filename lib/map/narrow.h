/* The network that a job may really have, where its switches or their rates are not known. */
#ifndef HT_MAP_NARROW_H
#define HT_MAP_NARROW_H

#include "map/slots.h"

#define HT_MAX_NARROW_SLOTS 2

/* The same slots with few uplinks, in as many ways as are likely; none if the network is known. The
 * caller frees them, on failure too. */
int ht_narrow_slots(const hiertopo_slots *slots, hiertopo_slots *narrow[HT_MAX_NARROW_SLOTS]);

#endif
