#include "comm/gather.h"

#include "base/alloc.h"

/* One of these collectives, as this rank sees it. */
struct transfer {
    const struct ht_comm *comm;
    MPI_Comm over;
    bool is_root;
    int size;
    MPI_Datatype item; /* counts are in items, so that they stay within int for longer */
    int *counts;       /* on the root */
};

/* Local; the caller agrees on the status. */
static int begin(const struct ht_comm *comm, MPI_Comm over, size_t item_size, bool with_counts,
                 struct transfer *transfer)
{
    int rank;

    *transfer = (struct transfer){.comm = comm, .over = over, .item = MPI_DATATYPE_NULL};
    MPI_Comm_rank(over, &rank);
    MPI_Comm_size(over, &transfer->size);
    transfer->is_root = rank == 0;

    int status = ht_mpi_status(MPI_Type_contiguous((int)item_size, MPI_BYTE, &transfer->item));
    if (status == HIERTOPO_SUCCESS)
        status = ht_mpi_status(MPI_Type_commit(&transfer->item));
    if (status == HIERTOPO_SUCCESS && transfer->is_root && with_counts)
        status = HT_ALLOC(transfer->counts, transfer->size);
    return status;
}

static void end(struct transfer *transfer)
{
    if (transfer->item != MPI_DATATYPE_NULL)
        MPI_Type_free(&transfer->item);
    free(transfer->counts);
}

static int too_many_items(void)
{
    return ht_fail(HIERTOPO_ERR_LIMIT, "more than %d items would have to go to one rank", INT_MAX);
}

static int make_room(const struct transfer *transfer, size_t item_size, struct ht_gathered *all)
{
    if (HT_ALLOC(all->starts, (size_t)transfer->size + 1))
        return HIERTOPO_ERR_NOMEM;
    for (int rank = 0; rank < transfer->size; rank++)
        if (__builtin_add_overflow(all->starts[rank], transfer->counts[rank],
                                   &all->starts[rank + 1]))
            return too_many_items();
    all->items = ht_alloc((size_t)all->starts[transfer->size], item_size);
    return all->items ? HIERTOPO_SUCCESS : HIERTOPO_ERR_NOMEM;
}

static int gather(const struct transfer *transfer, const void *items, int count, size_t item_size,
                  struct ht_gathered *all)
{
    int status = ht_mpi_status(
        MPI_Gather(&count, 1, MPI_INT, transfer->counts, 1, MPI_INT, 0, transfer->over));
    if (status == HIERTOPO_SUCCESS && transfer->is_root)
        status = make_room(transfer, item_size, all);
    status = ht_agree(transfer->comm, status);
    if (status != HIERTOPO_SUCCESS)
        return status;
    return ht_agree(transfer->comm, ht_mpi_status(MPI_Gatherv(
                                        items, count, transfer->item, all->items, transfer->counts,
                                        all->starts, transfer->item, 0, transfer->over)));
}

int ht_gather(const struct ht_comm *comm, MPI_Comm over, const void *items, size_t count,
              size_t item_size, struct ht_gathered *all)
{
    struct transfer transfer;

    *all = (struct ht_gathered){0};
    int status = begin(comm, over, item_size, true, &transfer);
    status = ht_agree(comm, count > INT_MAX ? too_many_items() : status);
    if (status == HIERTOPO_SUCCESS)
        status = gather(&transfer, items, (int)count, item_size, all);
    end(&transfer);
    return status;
}

void ht_gathered_free(struct ht_gathered *all)
{
    free(all->items);
    free(all->starts);
    *all = (struct ht_gathered){0};
}

static int scatter(const struct transfer *transfer, const struct ht_gathered *all, size_t item_size,
                   void **items, int *count)
{
    const struct ht_gathered given = transfer->is_root ? *all : (struct ht_gathered){0};

    for (int rank = 0; transfer->is_root && rank < transfer->size; rank++)
        transfer->counts[rank] = given.starts[rank + 1] - given.starts[rank];

    int status = ht_mpi_status(
        MPI_Scatter(transfer->counts, 1, MPI_INT, count, 1, MPI_INT, 0, transfer->over));
    if (status == HIERTOPO_SUCCESS && !(*items = ht_alloc((size_t)*count, item_size)))
        status = HIERTOPO_ERR_NOMEM;
    status = ht_agree(transfer->comm, status);
    if (status != HIERTOPO_SUCCESS)
        return status;
    return ht_agree(transfer->comm, ht_mpi_status(MPI_Scatterv(
                                        given.items, transfer->counts, given.starts, transfer->item,
                                        *items, *count, transfer->item, 0, transfer->over)));
}

int ht_scatter(const struct ht_comm *comm, MPI_Comm over, const struct ht_gathered *all,
               size_t item_size, void **items, int *count)
{
    struct transfer transfer;

    *items = NULL;
    *count = 0;
    int status = ht_agree(comm, begin(comm, over, item_size, true, &transfer));
    if (status == HIERTOPO_SUCCESS)
        status = scatter(&transfer, all, item_size, items, count);
    end(&transfer);
    if (status != HIERTOPO_SUCCESS) {
        free(*items);
        *items = NULL;
    }
    return status;
}

int ht_broadcast(const struct ht_comm *comm, MPI_Comm over, size_t item_size, void **items,
                 int *count)
{
    struct transfer transfer;

    int status = begin(comm, over, item_size, false, &transfer);
    int told = ht_mpi_status(MPI_Bcast(count, 1, MPI_INT, 0, over));
    if (status == HIERTOPO_SUCCESS)
        status = told;
    if (!transfer.is_root) {
        *items = status == HIERTOPO_SUCCESS ? ht_alloc((size_t)*count, item_size) : NULL;
        if (status == HIERTOPO_SUCCESS && !*items)
            status = HIERTOPO_ERR_NOMEM;
    }
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(comm, ht_mpi_status(MPI_Bcast(*items, *count, transfer.item, 0, over)));
    end(&transfer);
    return status;
}
