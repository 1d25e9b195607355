/* The order in which a script that sorts hosts by their switches has them. */
#ifndef HT_MAP_TRAINING_SWITCH_ORDER_H
#define HT_MAP_TRAINING_SWITCH_ORDER_H

#include "map/hosts.h"
#include "map/slots.h"

/* Lists the slots, or else those of `hosts`, by the names of their switches: the outermost first,
 * and leaf9 before leaf10. As in their own order, each group is one run. */
void ht_order_by_switch_names(const hiertopo_slots *slots, const struct ht_host_job *hosts,
                              int order[]);

#endif
