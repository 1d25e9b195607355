/* The new order without a topology. */
#include "base/alloc.h"
#include "comm/reorder/arguments.h"
#include "comm/reorder/order.h"
#include "comm/reorder/record.h"
#include "comm/reorder/vote.h"

#include <inttypes.h>

static int read_edges(const struct ht_comm *comm, int degree, const int destinations[],
                      const int64_t weights[], struct ht_edge **edges)
{
    int status = ht_check_count(degree, "degree");
    if (status == HIERTOPO_SUCCESS)
        status = ht_check_ranks(comm, degree, destinations, "destinations");
    if (status == HIERTOPO_SUCCESS)
        status = HT_ALLOC(*edges, degree);
    for (int i = 0; status == HIERTOPO_SUCCESS && i < degree; i++) {
        if (weights && weights[i] < 0)
            return ht_fail(HIERTOPO_ERR_ARG, "weights[%d] is negative: %" PRId64, i, weights[i]);
        (*edges)[i] = (struct ht_edge){comm->rank, destinations[i], weights ? weights[i] : 1};
    }
    return status;
}

static int compute(const struct ht_comm *comm, const struct ht_edge edges[], int degree,
                   int *new_rank, MPI_Comm *newcomm)
{
    struct ht_order order;

    int status =
        ht_vote(comm, newcomm ? HT_VOTE_YES : HT_VOTE_NO, "NULL for newcomm", "an address", NULL);
    if (status == HIERTOPO_SUCCESS)
        status = ht_order_find(comm, edges, degree, &order);
    if (status == HIERTOPO_SUCCESS && newcomm)
        status = ht_comm_reorder(comm, order.new_rank, newcomm);
    if (status == HIERTOPO_SUCCESS && newcomm)
        status = ht_record_attach(comm, status, &order.report, newcomm);
    if (status == HIERTOPO_SUCCESS)
        *new_rank = order.new_rank;
    return status;
}

int hiertopo_reorder_compute(MPI_Comm comm, int degree, const int destinations[],
                             const int64_t weights[], MPI_Info info, int *new_rank,
                             MPI_Comm *newcomm)
{
    struct ht_edge *edges = NULL;
    struct ht_comm ours;

    if (new_rank)
        *new_rank = HIERTOPO_NONE;
    if (newcomm)
        *newcomm = MPI_COMM_NULL;

    int status = ht_order_open(comm, info, &ours);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(&ours, new_rank ? read_edges(&ours, degree, destinations, weights, &edges)
                                          : ht_fail(HIERTOPO_ERR_ARG, "new_rank is NULL"));
    if (status == HIERTOPO_SUCCESS)
        status = compute(&ours, edges, degree, new_rank, newcomm);
    free(edges);
    ht_comm_close(&ours);
    return status;
}
