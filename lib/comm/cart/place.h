/* Finding each process's cell. */
#ifndef HT_COMM_CART_PLACE_H
#define HT_COMM_CART_PLACE_H

#include "comm/reorder/order.h"
#include "map/grid/grid.h"

/* Collective; agreed. The lowest ranks share the cells, and the others get HIERTOPO_NONE. */
int ht_cart_place(const struct ht_comm *comm, const struct ht_grid *grid, struct ht_order *order);

#endif
