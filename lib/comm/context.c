/* An attribute of the program's communicator frees its context. A table, and not that attribute,
 * finds it: a lasting keyval would not outlive an MPI session. */
#include "comm/context.h"

#include "comm/copy.h"
#include "comm/mpi_status.h"

#include <pthread.h>

static struct entry {
    bool is_used;
    MPI_Comm user;
    struct ht_context context;
} entries[HT_MAX_KEPT_CONTEXTS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct entry *find_entry(MPI_Comm user)
{
    struct entry *found = NULL;

    pthread_mutex_lock(&lock);
    for (struct entry *entry = entries; entry < entries + HT_COUNT(entries); entry++)
        if (entry->is_used && entry->user == user)
            found = entry;
    pthread_mutex_unlock(&lock);
    return found;
}

/* NULL if all are in use. */
static struct entry *take_entry(MPI_Comm user)
{
    struct entry *found = NULL;

    pthread_mutex_lock(&lock);
    for (struct entry *entry = entries; !found && entry < entries + HT_COUNT(entries); entry++)
        if (!entry->is_used)
            found = entry;
    if (found)
        *found = (struct entry){true, user, HT_CONTEXT_OF(MPI_COMM_NULL)};
    pthread_mutex_unlock(&lock);
    return found;
}

static int free_entry(MPI_Comm user, int keyval, void *value, void *state)
{
    struct entry *entry = value;
    int has_ended;

    (void)user, (void)keyval, (void)state;
    /* Open MPI may get to MPI_COMM_WORLD only once it takes no more calls. */
    MPI_Finalized(&has_ended);
    if (!has_ended)
        ht_context_free(&entry->context);
    pthread_mutex_lock(&lock);
    entry->is_used = false;
    pthread_mutex_unlock(&lock);
    return MPI_SUCCESS;
}

/* Local. NULL if the context cannot be kept. Else the caller frees *keyval. */
static struct entry *attach_entry(MPI_Comm user, int *keyval)
{
    struct entry *entry = take_entry(user);

    if (entry &&
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_entry, keyval, NULL) == MPI_SUCCESS) {
        if (MPI_Comm_set_attr(user, *keyval, entry) == MPI_SUCCESS)
            return entry;
        MPI_Comm_free_keyval(keyval);
    }
    if (entry)
        free_entry(user, MPI_KEYVAL_INVALID, entry, NULL);
    return NULL;
}

/* Collective. A context is kept on all ranks or on none. With *can_keep as the colour, the split
 * that makes the copy also tells whether they agree. */
static int copy_and_agree(MPI_Comm user, bool *can_keep, MPI_Comm *copy)
{
    MPI_Comm alike;
    int sizes[2];

    HT_TRY_MPI(MPI_Comm_split(user, *can_keep, 0, &alike));
    MPI_Comm_size(user, &sizes[0]);
    MPI_Comm_size(alike, &sizes[1]);
    if (sizes[0] == sizes[1]) {
        *copy = alike;
        return HIERTOPO_SUCCESS;
    }
    *can_keep = false;
    MPI_Comm_free(&alike);
    return ht_mpi_status(ht_comm_copy(user, copy));
}

/* Collective. */
static int make_context(MPI_Comm user, struct ht_context *temporary, struct entry **kept)
{
    int keyval;
    struct entry *entry = attach_entry(user, &keyval);
    bool can_keep = entry != NULL;

    int status = copy_and_agree(user, &can_keep, &temporary->all);
    if (!entry)
        return status;
    if (status == HIERTOPO_SUCCESS && can_keep) {
        entry->context.all = temporary->all;
        temporary->all = MPI_COMM_NULL;
        *kept = entry;
    } else {
        MPI_Comm_delete_attr(user, keyval);
    }
    MPI_Comm_free_keyval(&keyval); /* it lives as long as its attribute */
    return status;
}

/* The program may have set another since the last call. */
static int follow_error_handler(MPI_Comm user, const struct ht_context *context)
{
    MPI_Errhandler handler;

    HT_TRY_MPI(MPI_Comm_get_errhandler(user, &handler));
    if (handler == MPI_ERRHANDLER_NULL)
        return HIERTOPO_SUCCESS;

    int code = MPI_Comm_set_errhandler(context->all, handler);
    if (code == MPI_SUCCESS && context->host != MPI_COMM_NULL)
        code = MPI_Comm_set_errhandler(context->host, handler);
    if (code == MPI_SUCCESS && context->physical_host != MPI_COMM_NULL)
        code = MPI_Comm_set_errhandler(context->physical_host, handler);
    MPI_Errhandler_free(&handler);
    return ht_mpi_status(code);
}

int ht_context_find(MPI_Comm user, struct ht_context *temporary, struct ht_context **context)
{
    struct entry *entry = find_entry(user);

    if (!entry)
        HT_TRY(make_context(user, temporary, &entry));
    *context = entry ? &entry->context : temporary;
    return follow_error_handler(user, *context);
}

void ht_comm_release(MPI_Comm *mpi)
{
    if (*mpi != MPI_COMM_NULL)
        MPI_Comm_free(mpi);
}

void ht_context_free(struct ht_context *context)
{
    ht_comm_release(&context->physical_host);
    ht_comm_release(&context->host);
    ht_comm_release(&context->all);
}
