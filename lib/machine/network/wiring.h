/* What every source of network facts boils down to: switches, the links between them, and the leaf
 * and coordinates of each row of the fabric. A block, a ring and a torus count as switches. */
#ifndef HT_MACHINE_NETWORK_WIRING_H
#define HT_MACHINE_NETWORK_WIRING_H

#include "machine/network/fabric.h"
#include "machine/network/names.h"

/* The level of what stands in for the leaf of a host that has none. */
#define HT_NO_LEVEL (-1)

/* From the level of `upper` on, the two are one group. */
struct ht_link {
    int upper;
    int lower;
};

/* Starts as all zero. */
struct ht_wiring {
    struct ht_names switches;
    int *levels; /* by switch; 0 for a leaf, or HT_NO_LEVEL */
    struct ht_link *links;
    int *leaves; /* by row */
    size_t link_count;
    size_t level_capacity;
    size_t link_capacity;
};

/* Finds or adds a switch. Its name need only be unique within its level. */
int ht_wiring_switch(struct ht_wiring *wiring, int level, const char *name, int *number);

int ht_wiring_link(struct ht_wiring *wiring, int upper, int lower);

/* Allocates the leaves, and the fabric's `row_of`, `coordinates` and `lengths`. */
int ht_wiring_rows(struct ht_wiring *wiring, int size, int row_count, int dimension_count,
                   struct ht_fabric *fabric);

/* Likewise, and gives each process its station's row. */
int ht_wiring_station_rows(struct ht_wiring *wiring, const struct ht_fabric_query *query,
                           int dimension_count, struct ht_fabric *fabric);

/* Fills in the fabric's switches, once the leaves are set. Switches that share children are one,
 * named after the first of the highest. */
int ht_wiring_group(const struct ht_wiring *wiring, struct ht_fabric *fabric);

void ht_wiring_free(struct ht_wiring *wiring);

#endif
