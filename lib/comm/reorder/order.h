/* Finding the new order of a graph, in the mode that the options ask for. */
#ifndef HT_COMM_REORDER_ORDER_H
#define HT_COMM_REORDER_ORDER_H

#include "comm/comm.h"
#include "map/divide/edges.h"

#include <hiertopo/reorder.h>

struct ht_order {
    int new_rank;
    int heir; /* the old rank of the process that takes over this one's role */
    hiertopo_reorder_report report; /* on rank 0 */
};

/* ht_comm_open() for a call that follows the option `mapper`. A name that rank 0 does not know is
 * an error even if there turns out to be nothing to map. */
int ht_order_open(MPI_Comm user, MPI_Info info, struct ht_comm *comm);

/* Collective; agreed. Each rank gives the edges whose source it is. */
int ht_order_find(const struct ht_comm *comm, const struct ht_edge edges[], int edge_count,
                  struct ht_order *order);

#endif
