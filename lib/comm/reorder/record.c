#include "comm/reorder/record.h"

#include "base/alloc.h"
#include "base/sized.h"
#include "map/map.h"

/* Made by the first call that needs it, and freed by MPI_Finalize(). */
static atomic_int record_key = MPI_KEYVAL_INVALID;

static void release(struct ht_record *record)
{
    if (!record || atomic_fetch_sub(&record->references, 1) > 1)
        return;
    free(record->new_ranks);
    free(record->old_ranks);
    free(record);
}

static int on_duplicate(MPI_Comm comm, int key, void *context, void *value, void *copy, int *keep)
{
    struct ht_record *record = value;

    (void)comm, (void)key, (void)context;
    atomic_fetch_add(&record->references, 1);
    *(void **)copy = record;
    *keep = 1;
    return MPI_SUCCESS;
}

static int on_free(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)context;
    release(value);
    return MPI_SUCCESS;
}

static int on_finalize(MPI_Comm comm, int key, void *value, void *context)
{
    int old_key = atomic_exchange(&record_key, MPI_KEYVAL_INVALID);

    (void)comm, (void)key, (void)value, (void)context;
    return MPI_Comm_free_keyval(&old_key);
}

/* MPI_Finalize() starts by deleting the attributes of MPI_COMM_SELF. */
static int free_key_at_finalize(void)
{
    int hook;

    int status =
        ht_mpi_status(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &hook, NULL));
    if (status != HIERTOPO_SUCCESS)
        return status;
    status = ht_mpi_status(MPI_Comm_set_attr(MPI_COMM_SELF, hook, NULL));
    MPI_Comm_free_keyval(&hook); /* it lives as long as its attribute */
    return status;
}

/* No lock may span an MPI call, so threads race, and the losers free their keys. */
static int make_key(void)
{
    int none = MPI_KEYVAL_INVALID;
    int key;

    if (atomic_load(&record_key) != none)
        return HIERTOPO_SUCCESS;

    int status = ht_mpi_status(MPI_Comm_create_keyval(on_duplicate, on_free, &key, NULL));
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (atomic_compare_exchange_strong(&record_key, &none, key))
        return free_key_at_finalize();
    return ht_mpi_status(MPI_Comm_free_keyval(&key));
}

hiertopo_reorder_report ht_report_unasked(void)
{
    return (hiertopo_reorder_report){
        .cost_before = HIERTOPO_NONE,
        .cost_after = HIERTOPO_NONE,
        .between_hosts_before = HIERTOPO_NONE,
        .between_hosts_after = HIERTOPO_NONE,
        .kept = HIERTOPO_KEPT_ASKED,
    };
}

int ht_comm_reorder(const struct ht_comm *comm, int new_rank, MPI_Comm *ordered)
{
    bool is_in = new_rank != HIERTOPO_NONE;
    int code = MPI_Comm_split(comm->user, is_in ? 0 : MPI_UNDEFINED, is_in ? new_rank : 0, ordered);

    return ht_agree_on_made(comm, code, ordered);
}

static int create(int old_size, struct ht_record **record)
{
    if (HT_ALLOC(*record, 1))
        return HIERTOPO_ERR_NOMEM;
    atomic_init(&(*record)->references, 1);
    (*record)->old_size = old_size;
    if (HT_ALLOC((*record)->new_ranks, old_size) || HT_ALLOC((*record)->old_ranks, old_size))
        return HIERTOPO_ERR_NOMEM;
    return make_key();
}

static int fill(const struct ht_comm *comm, MPI_Comm newcomm, struct ht_record *record)
{
    int mine = HIERTOPO_NONE;

    if (newcomm != MPI_COMM_NULL)
        MPI_Comm_rank(newcomm, &mine);

    /* Not MPI_Allgather(), for which SimGrid sends a message between every two ranks. */
    int status =
        ht_mpi_status(MPI_Gather(&mine, 1, MPI_INT, record->new_ranks, 1, MPI_INT, 0, comm->mpi));
    if (status == HIERTOPO_SUCCESS)
        status = ht_mpi_status(MPI_Bcast(record->new_ranks, comm->size, MPI_INT, 0, comm->mpi));
    if (status == HIERTOPO_SUCCESS)
        status = ht_mpi_status(
            MPI_Bcast(&record->report, sizeof record->report, MPI_BYTE, 0, comm->mpi));
    if (status != HIERTOPO_SUCCESS)
        return status;

    record->report.size = sizeof record->report;
    record->report.reason = ht_kept_text(record->report.kept);
    for (int old_rank = 0; old_rank < record->old_size; old_rank++) {
        if (record->new_ranks[old_rank] != HIERTOPO_NONE) {
            record->old_ranks[record->new_ranks[old_rank]] = old_rank;
            record->new_size++;
        }
    }
    return HIERTOPO_SUCCESS;
}

int ht_record_attach(const struct ht_comm *comm, int status, const hiertopo_reorder_report *report,
                     MPI_Comm *newcomm)
{
    struct ht_record *record = NULL;

    if (status == HIERTOPO_SUCCESS)
        status = create(comm->size, &record);
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS) {
        record->report = *report;
        status = fill(comm, *newcomm, record);
        if (status == HIERTOPO_SUCCESS && *newcomm != MPI_COMM_NULL) {
            status = ht_mpi_status(MPI_Comm_set_attr(*newcomm, atomic_load(&record_key), record));
            if (status == HIERTOPO_SUCCESS)
                record = NULL; /* the communicator owns it now */
        }
        status = ht_agree(comm, status);
    }
    if (status != HIERTOPO_SUCCESS)
        ht_comm_release(newcomm);
    release(record);
    return status;
}

int ht_record_find(MPI_Comm comm, const struct ht_record **record)
{
    int key = atomic_load(&record_key);
    int found = 0;

    int status = ht_comm_check(comm);
    if (status == HIERTOPO_SUCCESS && key != MPI_KEYVAL_INVALID)
        status = ht_mpi_status(MPI_Comm_get_attr(comm, key, (void *)record, &found));
    if (status == HIERTOPO_SUCCESS && !found)
        return ht_fail(HIERTOPO_ERR_ARG,
                       "the communicator is not the result of a hiertopo_reorder_* call");
    return status;
}

int hiertopo_reorder_new_rank(MPI_Comm comm, int old_rank)
{
    const struct ht_record *record;

    if (ht_record_find(comm, &record) || old_rank < 0 || old_rank >= record->old_size)
        return HIERTOPO_NONE;
    return record->new_ranks[old_rank];
}

int hiertopo_reorder_old_rank(MPI_Comm comm, int new_rank)
{
    const struct ht_record *record;

    if (ht_record_find(comm, &record) || new_rank < 0 || new_rank >= record->new_size)
        return HIERTOPO_NONE;
    return record->old_ranks[new_rank];
}

int hiertopo_reorder_query(MPI_Comm comm, hiertopo_reorder_report *report)
{
    const struct ht_record *record;

    if (!report)
        return ht_fail(HIERTOPO_ERR_ARG, "report is NULL");

    int status = ht_sized_check(report, "report");
    if (status == HIERTOPO_SUCCESS)
        status = ht_record_find(comm, &record);
    if (status == HIERTOPO_SUCCESS)
        ht_sized_copy(report, &record->report);
    return status;
}
