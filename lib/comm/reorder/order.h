/* Finding the new order of a graph, in the mode that the options ask for. */
#ifndef HT_COMM_REORDER_ORDER_H
#define HT_COMM_REORDER_ORDER_H

#include "comm/comm.h"
#include "map/divide/edges.h"

#include <hiertopo/reorder.h>

struct ht_order {
    int new_rank;                   /* HIERTOPO_NONE for a process that is left out */
    hiertopo_reorder_report report; /* on rank 0; `size` and `reason` need not be set */
};

/* An edge to MPI_PROC_NULL costs nothing, just as a self-edge. */
static inline struct ht_edge ht_edge_from(int source, int destination, int64_t weight)
{
    return (struct ht_edge){source, destination == MPI_PROC_NULL ? source : destination, weight};
}

/* Collective; agreed. Each rank gives the edges whose source it is. */
int ht_order_find(const struct ht_comm *comm, const struct ht_edge edges[], int edge_count,
                  struct ht_order *order);

/* Whether giving rank 0 to the process in this slot would lead the program's own MPI_Reduce into
 * the fault of ht_mpi_reduce_is_faulty(), which the old order does not. */
bool ht_order_isolates_rank_0(const hiertopo_slots *slots, int slot);

/* Copies a mapping's result into the report, and says under `verbose` how `what` was ordered. */
void ht_order_report(const struct ht_comm *comm, const char *what,
                     const hiertopo_map_report *result, hiertopo_reorder_report *report);

/* Collective; agreed. In the mode `node`, replaces each host's result, and the weight of the edges
 * that leave it, by the job's. Ranks that lead no host give zeros. */
int ht_add_up_hosts(const struct ht_comm *comm, hiertopo_map_report *result, int64_t *leaving);

#endif
