#include "comm/reorder/permutation.h"

#include "base/alloc.h"
#include "base/sized.h"
#include "map/order.h"

#include <pthread.h>

/* The attribute's key exists only while it is in use, since a program of MPI sessions has no
 * MPI_Finalize in which to free it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int shared_key;
static int key_users;

/* Counts one more user and returns the key. If there is none, `candidate` becomes the key, unless
 * it is MPI_KEYVAL_INVALID too. */
static int hold_key(int candidate)
{
    pthread_mutex_lock(&lock);
    const int key = shared_key = key_users > 0 ? shared_key : candidate;
    key_users += key != MPI_KEYVAL_INVALID;
    pthread_mutex_unlock(&lock);
    return key;
}

static void drop_key(int key)
{
    pthread_mutex_lock(&lock);
    const bool was_last = key != MPI_KEYVAL_INVALID && --key_users == 0;
    pthread_mutex_unlock(&lock);
    if (was_last)
        MPI_Comm_free_keyval(&key);
}

void ht_permutation_release(struct ht_permutation *permutation)
{
    if (!permutation || atomic_fetch_sub(&permutation->references, 1) > 1)
        return;
    drop_key(permutation->key);
    free(permutation->new_ranks);
    free(permutation->old_ranks);
    free(permutation);
}

static int on_duplicate(MPI_Comm comm, int key, void *context, void *value, void *copy, int *keep)
{
    struct ht_permutation *permutation = value;

    (void)comm, (void)key, (void)context;
    atomic_fetch_add(&permutation->references, 1);
    *(void **)copy = permutation;
    *keep = 1;
    return MPI_SUCCESS;
}

static int on_free(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)context;
    ht_permutation_release(value);
    return MPI_SUCCESS;
}

static int allocate(int size, struct ht_permutation **permutation)
{
    HT_TRY(HT_ALLOC(*permutation, 1));
    atomic_init(&(*permutation)->references, 1);
    (*permutation)->key = MPI_KEYVAL_INVALID;
    (*permutation)->size = size;
    HT_TRY(HT_ALLOC((*permutation)->new_ranks, size));
    return HT_ALLOC((*permutation)->old_ranks, size);
}

int ht_permutation_create(const struct ht_comm *comm, const struct ht_order *order,
                          struct ht_permutation **permutation)
{
    HT_TRY(ht_agree(comm, allocate(comm->size, permutation)));

    struct ht_permutation *made = *permutation;
    made->report = order->report;
    /* Not MPI_Allgather(), for which SimGrid sends a message between every two ranks. */
    HT_TRY_MPI(MPI_Gather(&order->new_rank, 1, MPI_INT, made->new_ranks, 1, MPI_INT, 0, comm->mpi));
    HT_TRY_MPI(MPI_Bcast(made->new_ranks, comm->size, MPI_INT, 0, comm->mpi));
    HT_TRY_MPI(MPI_Bcast(&made->report, sizeof made->report, MPI_BYTE, 0, comm->mpi));

    made->report.size = sizeof made->report;
    made->report.reason = ht_kept_text(made->report.kept);
    for (int rank = 0; rank < comm->size; rank++)
        made->old_ranks[rank] = HIERTOPO_NONE;
    for (int rank = 0; rank < comm->size; rank++)
        if (made->new_ranks[rank] != HIERTOPO_NONE)
            made->old_ranks[made->new_ranks[rank]] = rank;
    return HIERTOPO_SUCCESS;
}

int ht_permutation_attach(struct ht_permutation *permutation, MPI_Comm comm)
{
    int made;

    /* No lock may span an MPI call, so threads race, and the losers free their keys. */
    permutation->key = hold_key(MPI_KEYVAL_INVALID);
    if (permutation->key == MPI_KEYVAL_INVALID) {
        HT_TRY_MPI(MPI_Comm_create_keyval(on_duplicate, on_free, &made, NULL));
        permutation->key = hold_key(made);
        if (permutation->key != made)
            MPI_Comm_free_keyval(&made);
    }
    HT_TRY_MPI(MPI_Comm_set_attr(comm, permutation->key, permutation));
    atomic_fetch_add(&permutation->references, 1);
    return HIERTOPO_SUCCESS;
}

int ht_permutation_find(MPI_Comm comm, const struct ht_permutation **permutation)
{
    int code = MPI_SUCCESS;
    int found = 0;

    HT_TRY(ht_comm_check(comm));

    const int key = hold_key(MPI_KEYVAL_INVALID);
    if (key != MPI_KEYVAL_INVALID)
        code = MPI_Comm_get_attr(comm, key, (void *)permutation, &found);
    drop_key(key);
    HT_TRY_MPI(code);
    if (!found)
        return ht_fail(HIERTOPO_ERR_ARG,
                       "the communicator is not the result of a hiertopo_reorder_* call");
    return HIERTOPO_SUCCESS;
}

int hiertopo_reorder_new_rank(MPI_Comm comm, int old_rank)
{
    const struct ht_permutation *permutation;

    if (ht_permutation_find(comm, &permutation) || old_rank < 0 || old_rank >= permutation->size)
        return HIERTOPO_NONE;
    return permutation->new_ranks[old_rank];
}

int hiertopo_reorder_old_rank(MPI_Comm comm, int new_rank)
{
    const struct ht_permutation *permutation;

    if (ht_permutation_find(comm, &permutation) || new_rank < 0 || new_rank >= permutation->size)
        return HIERTOPO_NONE;
    return permutation->old_ranks[new_rank];
}

int hiertopo_reorder_query(MPI_Comm comm, hiertopo_reorder_report *report)
{
    const struct ht_permutation *permutation;

    if (!report)
        return ht_fail(HIERTOPO_ERR_ARG, "report is NULL");
    HT_TRY(ht_sized_check(report, "report"));
    HT_TRY(ht_permutation_find(comm, &permutation));
    ht_sized_copy(report, &permutation->report);
    return HIERTOPO_SUCCESS;
}
