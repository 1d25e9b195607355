/* The new order without a topology. */
#include "base/alloc.h"
#include "comm/reorder/call.h"
#include "comm/reorder/lists.h"

#include <inttypes.h>

static int read_edges(const struct ht_comm *comm, int degree, const int destinations[],
                      const int64_t weights[], struct ht_edge **edges)
{
    HT_TRY(ht_check_count(degree, "degree"));
    HT_TRY(ht_check_ranks(comm, degree, destinations, "destinations"));
    HT_TRY(HT_ALLOC(*edges, degree));
    for (int i = 0; i < degree; i++) {
        if (weights && weights[i] < 0)
            return ht_fail(HIERTOPO_ERR_ARG, "weights[%d] is negative: %" PRId64, i, weights[i]);
        (*edges)[i] = ht_edge_from(comm->rank, destinations[i], weights ? weights[i] : 1);
    }
    return HIERTOPO_SUCCESS;
}

static int compute(struct ht_reorder_call *call, MPI_Comm user, int degree,
                   const int destinations[], const int64_t weights[], const int *new_rank)
{
    HT_AUTO_FREE struct ht_edge *edges = NULL;

    HT_TRY(ht_reorder_open(user, call));
    const int status = new_rank ? read_edges(&call->comm, degree, destinations, weights, &edges)
                                : ht_fail(HIERTOPO_ERR_ARG, "new_rank is NULL");
    HT_TRY(ht_reorder_agree(call, status, NULL, 0));
    HT_TRY(ht_order_find(&call->comm, edges, degree, &call->order));
    if (!call->wants_comm)
        return HIERTOPO_SUCCESS;
    HT_TRY(ht_reorder_split(call));
    return ht_reorder_attach(call, HIERTOPO_SUCCESS);
}

int hiertopo_reorder_compute(MPI_Comm comm, int degree, const int destinations[],
                             const int64_t weights[], MPI_Info info, int *new_rank,
                             MPI_Comm *newcomm)
{
    struct ht_reorder_call call = {.info = info, .reorder = true, .wants_comm = newcomm != NULL};
    const int status = compute(&call, comm, degree, destinations, weights, new_rank);

    return ht_reorder_close(&call, status, new_rank, newcomm);
}
