#include <hiertopo/cart.h>

#include "comm/cart/arguments.h"
#include "comm/cart/place.h"
#include "comm/info.h"
#include "comm/reorder/record.h"
#include "comm/reorder/vote.h"

#include <inttypes.h>

/* An edge carries a message each way. */
static int double_weights(struct ht_grid *grid)
{
    int64_t total;

    for (int d = 0; d < grid->ndims; d++) {
        if (grid->weights[d] > INT64_MAX / 2)
            return ht_fail(HIERTOPO_ERR_LIMIT,
                           "weights[%d] is %" PRId64 "; both directions make more than 2^63 - 1", d,
                           grid->weights[d]);
        grid->weights[d] *= 2;
    }
    return ht_grid_total_weight(grid, &total);
}

/* Collective; agreed, together with `status`, which is that of the other arguments. */
static int read_grid(const struct ht_comm *comm, int ndims, const int dims[], const int periods[],
                     const int64_t weights[], int status, struct ht_grid *grid)
{
    const struct ht_cart_numbers numbers = {"weights", weights, .least = 0, .otherwise = 1};
    int cells;

    if (status == HIERTOPO_SUCCESS)
        status = ht_cart_read(ndims, dims, 1, periods, &numbers, grid);
    if (status == HIERTOPO_SUCCESS && ndims > 0 && !periods)
        status = ht_fail(HIERTOPO_ERR_ARG, "periods is NULL");
    if (status == HIERTOPO_SUCCESS)
        status = ht_cart_product(grid, comm->size, &cells);
    status = ht_agree(comm, status);
    if (status != HIERTOPO_SUCCESS)
        return status;
    return ht_agree(comm, ht_cart_compare(comm, grid, numbers.name));
}

/* All ranks have the same grid by now, so they fail alike. */
static int find_order(const struct ht_comm *comm, struct ht_grid grid, bool reorder,
                      struct ht_order *order)
{
    order->new_rank = comm->rank < ht_grid_cell_count(&grid) ? comm->rank : HIERTOPO_NONE;
    order->report = ht_report_unasked();
    if (!reorder)
        return HIERTOPO_SUCCESS;

    int status = double_weights(&grid);
    return status == HIERTOPO_SUCCESS ? ht_cart_place(comm, &grid, order) : status;
}

static int create_cart(const struct ht_comm *comm, const struct ht_grid *grid,
                       const struct ht_order *order, MPI_Info info, MPI_Comm *newcomm)
{
    int periods[HT_MAX_DIMS] = {0};
    MPI_Comm ordered;

    for (int d = 0; d < grid->ndims; d++)
        periods[d] = grid->periods[d];

    int status = ht_comm_reorder(comm, order->new_rank, &ordered);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (ordered != MPI_COMM_NULL)
        status =
            ht_mpi_status(MPI_Cart_create(ordered, grid->ndims, grid->dims, periods, 0, newcomm));
    if (status != HIERTOPO_SUCCESS)
        *newcomm = MPI_COMM_NULL;
    if (*newcomm != MPI_COMM_NULL)
        status = ht_info_pass_on(info, *newcomm);
    ht_comm_release(&ordered);
    return ht_record_attach(comm, status, &order->report, newcomm);
}

int hiertopo_reorder_cart_weighted(MPI_Comm comm, int ndims, const int dims[], const int periods[],
                                   const int64_t weights[], MPI_Info info, int reorder,
                                   MPI_Comm *newcomm)
{
    struct ht_order order;
    struct ht_comm ours;
    struct ht_grid grid;

    if (newcomm)
        *newcomm = MPI_COMM_NULL;

    int status = ht_comm_open(comm, info, &ours);
    if (status != HIERTOPO_SUCCESS)
        goto out;

    if (!newcomm)
        status = ht_fail(HIERTOPO_ERR_ARG, "newcomm is NULL");
    status = read_grid(&ours, ndims, dims, periods, weights, status, &grid);
    if (status == HIERTOPO_SUCCESS)
        status = ht_vote(&ours, reorder ? HT_VOTE_YES : HT_VOTE_NO, "reorder = 0", "another value",
                         NULL);
    if (status == HIERTOPO_SUCCESS)
        status = find_order(&ours, grid, reorder, &order);
    if (status == HIERTOPO_SUCCESS)
        status = create_cart(&ours, &grid, &order, info, newcomm);
out:
    ht_comm_close(&ours);
    return status;
}

int hiertopo_reorder_cart(MPI_Comm comm, int ndims, const int dims[], const int periods[],
                          MPI_Info info, int reorder, MPI_Comm *newcomm)
{
    return hiertopo_reorder_cart_weighted(comm, ndims, dims, periods, NULL, info, reorder, newcomm);
}

int hiertopo_reorder_cart_compute(MPI_Comm comm, int ndims, const int dims[], const int periods[],
                                  const int64_t weights[], MPI_Info info, int *new_rank,
                                  MPI_Comm *newcomm)
{
    struct ht_order order;
    struct ht_comm ours;
    struct ht_grid grid;

    if (newcomm)
        *newcomm = MPI_COMM_NULL;

    int status = ht_comm_open(comm, info, &ours);
    if (status != HIERTOPO_SUCCESS)
        goto out;

    if (!new_rank)
        status = ht_fail(HIERTOPO_ERR_ARG, "new_rank is NULL");
    status = read_grid(&ours, ndims, dims, periods, weights, status, &grid);
    if (status == HIERTOPO_SUCCESS)
        status = ht_vote(&ours, newcomm ? HT_VOTE_YES : HT_VOTE_NO, "NULL for newcomm",
                         "an address", NULL);
    if (status == HIERTOPO_SUCCESS)
        status = find_order(&ours, grid, true, &order);
    if (status == HIERTOPO_SUCCESS && newcomm)
        status = ht_comm_reorder(&ours, order.new_rank, newcomm);
    if (status == HIERTOPO_SUCCESS && newcomm)
        status = ht_record_attach(&ours, status, &order.report, newcomm);
out:
    if (new_rank)
        *new_rank = status == HIERTOPO_SUCCESS ? order.new_rank : HIERTOPO_NONE;
    ht_comm_close(&ours);
    return status;
}
