/* Point-to-point and one-sided calls, and neighborhood collectives. */
#include "run/record/count.h"

#include "run/record/ranks.h"

#include <stdlib.h>

#define START_BATCH 64

void ht_count_message(MPI_Comm comm, int rank, int64_t bytes, struct ht_amounts *amounts)
{
    ht_amounts_add(amounts, (struct ht_what){.rank = ht_translate_rank(comm, rank)}, bytes);
}

void ht_count_one_sided(const struct ht_call *call, struct ht_amounts *amounts)
{
    const int rank = ht_translate_window_rank(call->window, call->peer);

    if (call->sent.type && call->op != MPI_NO_OP)
        ht_amounts_add(amounts, (struct ht_what){.rank = rank}, ht_block_bytes(&call->sent, 0));
    if (call->received.type)
        ht_amounts_add(amounts, (struct ht_what){.way = HT_FETCHED, .rank = rank},
                       ht_block_bytes(&call->received, 0));
}

/* Each lists the ranks that this process sends to, in the order of the send buffer, in a new array;
 * NULL if memory runs out. */

static int *grid_neighbors(MPI_Comm comm, int *degree)
{
    int ndims = 0;

    PMPI_Cartdim_get(comm, &ndims);
    *degree = 2 * ndims;

    int *ranks = calloc((size_t)*degree + 1, sizeof *ranks);
    for (int d = 0; ranks && d < ndims; d++)
        PMPI_Cart_shift(comm, d, 1, &ranks[2 * d], &ranks[2 * d + 1]);
    return ranks;
}

static int *graph_neighbors(MPI_Comm comm, int *degree)
{
    int rank;

    PMPI_Comm_rank(comm, &rank);
    PMPI_Graph_neighbors_count(comm, rank, degree);

    int *ranks = calloc((size_t)*degree + 1, sizeof *ranks);
    if (ranks)
        PMPI_Graph_neighbors(comm, rank, *degree, ranks);
    return ranks;
}

static int *dist_graph_neighbors(MPI_Comm comm, int *degree)
{
    int indegree = 0;
    int is_weighted;

    PMPI_Dist_graph_neighbors_count(comm, &indegree, degree, &is_weighted);

    int *ranks = calloc(2 * ((size_t)*degree + (size_t)indegree) + 1, sizeof *ranks);
    if (ranks) {
        int *weights = ranks + *degree;
        int *sources = weights + *degree;

        PMPI_Dist_graph_neighbors(comm, indegree, sources, sources + indegree, *degree, ranks,
                                  weights);
    }
    return ranks;
}

void ht_count_neighbors(const struct ht_call *call, struct ht_amounts *amounts)
{
    int topology = MPI_UNDEFINED;
    int degree = 0;

    if (PMPI_Topo_test(call->comm, &topology) != MPI_SUCCESS || topology == MPI_UNDEFINED)
        return;

    int *ranks = topology == MPI_CART    ? grid_neighbors(call->comm, &degree)
                 : topology == MPI_GRAPH ? graph_neighbors(call->comm, &degree)
                                         : dist_graph_neighbors(call->comm, &degree);
    if (!ranks)
        ht_tally_miss();
    for (int i = 0; ranks && i < degree; i++)
        if (ranks[i] != MPI_PROC_NULL)
            ht_count_message(call->comm, ranks[i], ht_block_bytes(&call->sent, i), amounts);
    free(ranks);
}

int ht_count_start(int next(MPI_Request *), MPI_Request *request)
{
    MPI_Request before = request ? *request : MPI_REQUEST_NULL;
    int code = next(request);

    if (code == MPI_SUCCESS && request)
        ht_tally_restart(before, *request);
    return code;
}

/* In batches, which the standard defines to be the same, to have room for the old handles. */
int ht_count_startall(int next(int, MPI_Request *), int count, MPI_Request requests[])
{
    MPI_Request before[START_BATCH];
    int code = MPI_SUCCESS;

    if (count <= 0 || !requests)
        return next(count, requests);
    for (int size; code == MPI_SUCCESS && count > 0; count -= size, requests += size) {
        size = count < START_BATCH ? count : START_BATCH;
        for (int i = 0; i < size; i++)
            before[i] = requests[i];
        code = next(size, requests);
        for (int i = 0; code == MPI_SUCCESS && i < size; i++)
            ht_tally_restart(before[i], requests[i]);
    }
    return code;
}

/* Forgets first: once the request is freed, another thread may be given its handle. */
int ht_count_request_free(int next(MPI_Request *), MPI_Request *request)
{
    if (request)
        ht_tally_forget(*request);
    return next(request);
}

int ht_count_pcontrol(int next(int, void *, void *, void *), int level, void *a, void *b, void *c)
{
    ht_tally_control(level);
    return next(level, a, b, c);
}
