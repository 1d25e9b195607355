/* Finding the new order of a graph, in the mode that the options ask for. */
#ifndef HT_COMM_REORDER_ORDER_H
#define HT_COMM_REORDER_ORDER_H

#include "comm/comm.h"

#include <hiertopo/reorder.h>

/* Both ends are old ranks, and the weight is at least 0. */
struct ht_edge {
    int source;
    int destination;
    int64_t weight;
};

struct ht_order {
    int new_rank;
    hiertopo_reorder_report report; /* on rank 0 */
};

/* Collective; agreed. Each rank gives the edges whose source it is. */
int ht_order_find(const struct ht_comm *comm, const struct ht_edge edges[], int edge_count,
                  struct ht_order *order);

#endif
