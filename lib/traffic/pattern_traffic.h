/* The traffic that a pattern stands for. */
#ifndef HT_TRAFFIC_PATTERN_TRAFFIC_H
#define HT_TRAFFIC_PATTERN_TRAFFIC_H

#include "traffic/traffic.h"

/* All sizes must be filled in. The volumes are the weights times traffic->scale, and have no
 * messages. `parallel:` gets a phase for each axis longer than 1, since they take turns, and in it
 * a group for each line along that axis. On failure the traffic is all zero. */
int ht_pattern_traffic(const struct ht_pattern *pattern, struct ht_traffic *traffic);

#endif
