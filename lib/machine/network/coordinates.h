/* MPICH's coordinates file: a line that is skipped, then "RANK: GROUP SWITCH PORT" for each rank of
 * the world. */
#ifndef HT_MACHINE_NETWORK_COORDINATES_H
#define HT_MACHINE_NETWORK_COORDINATES_H

#include "base/reader.h"
#include "machine/network/wiring.h"

/* Whether the text starts with a rank and its colon. */
bool ht_is_coordinates_line(const char *text);

/* Gives each process a row, since two on one host may be on different switches. Like MPICH, it
 * reads no further than the job needs. */
int ht_coordinates_read(struct ht_reader *reader, const struct ht_fabric_query *query,
                        struct ht_wiring *wiring, struct ht_fabric *fabric);

#endif
