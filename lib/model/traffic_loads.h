/* What all of some traffic puts on the links, without listing the pairs of its all-to-alls. */
#ifndef HT_MODEL_TRAFFIC_LOADS_H
#define HT_MODEL_TRAFFIC_LOADS_H

#include "model/links/loads.h"
#include "traffic/traffic.h"

/* A NULL mapping puts rank r in slot r. */
int ht_loads_add_traffic(struct ht_loads *loads, const struct ht_traffic *traffic,
                         const int mapping[]);

#endif
