/* SLURM_TOPOLOGY_ADDR and its pattern. They are discovered, not given: an address that cannot be
 * understood is no error, and only leaves its host alone in the network. */
#ifndef HT_MACHINE_NETWORK_ADDRESS_H
#define HT_MACHINE_NETWORK_ADDRESS_H

#include "machine/network/wiring.h"

struct ht_address {
    /* Hostlists of the switches above the host, the leaf's first; one may be empty. Or the name of
     * its block, ring or torus. */
    int level_count; /* 0 where nothing is known */
    const char *levels[HT_MAX_SWITCH_LEVELS];
    int dimension_count;
    int coordinates[HT_MAX_TORUS_DIMENSIONS];
    bool is_vague; /* dots in names hide the levels: only the leaf is known, by its whole path */
    char *text;    /* holds the strings */
};

/* Free `text`, also on failure. */
int ht_address_parse(const struct ht_station *station, struct ht_address *address);

/* Gives each station a row; or gives no rows, if none has a place. */
int ht_addresses_wire(const struct ht_fabric_query *query, struct ht_wiring *wiring,
                      struct ht_fabric *fabric);

#endif
