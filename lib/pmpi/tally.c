#include "tally.h"

#include <pthread.h>
#include <stdatomic.h>

#define KEY(handle) ((uint64_t)(uintptr_t)(handle))

static atomic_bool is_on;
static atomic_bool has_missed;
static int keyval; /* an attribute that only tells when its communicator is freed */

/* Never held across an MPI call. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ht_table sent;  /* world rank: bytes */
static struct ht_table plans; /* persistent request: world rank: bytes at each start */
static struct ht_table peers; /* communicator: each rank that was sent to: world rank */

bool ht_tally_is_on(void)
{
    return is_on && !ht_is_inside;
}

void ht_tally_miss(void)
{
    has_missed = true;
}

static void remove_key(struct ht_table *table, uint64_t key)
{
    pthread_mutex_lock(&lock);
    ht_table_remove(table, key);
    pthread_mutex_unlock(&lock);
}

/* MPI reuses handles. */
static int forget_comm(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key, (void)value, (void)state;
    remove_key(&peers, KEY(comm));
    return MPI_SUCCESS;
}

void ht_tally_start(void)
{
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_comm, &keyval, NULL);
    is_on = true;
}

bool ht_tally_stop(struct ht_table *totals)
{
    is_on = false;
    PMPI_Comm_free_keyval(&keyval);
    ht_table_clear(&plans);
    ht_table_clear(&peers);
    *totals = sent;
    sent = (struct ht_table){0};
    return !has_missed;
}

/* MPI_UNDEFINED for a process of another world. */
static int translate(MPI_Comm comm, int rank)
{
    MPI_Group group;
    MPI_Group world;
    int world_rank = MPI_UNDEFINED;
    int is_inter = 0;

    PMPI_Comm_test_inter(comm, &is_inter);
    if ((is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group) != MPI_SUCCESS) {
        ht_tally_miss();
        return world_rank;
    }
    if (PMPI_Comm_group(MPI_COMM_WORLD, &world) == MPI_SUCCESS) {
        PMPI_Group_translate_ranks(group, 1, &rank, world, &world_rank);
        PMPI_Group_free(&world);
    } else {
        ht_tally_miss();
    }
    PMPI_Group_free(&group);
    return world_rank;
}

/* With the lock held. The table is NULL if there was no memory for it. */
static void add(struct ht_table *table, uint64_t key, int64_t number)
{
    struct ht_entry *entry = table ? ht_table_add(table, key) : NULL;

    if (entry)
        entry->number += number;
    else
        ht_tally_miss();
}

/* With the lock held. */
static const struct ht_entry *find_peer(MPI_Comm comm, int rank)
{
    const struct ht_entry *known = ht_table_find(&peers, KEY(comm));

    return known && known->table ? ht_table_find(known->table, KEY(rank)) : NULL;
}

/* Translating takes time in the communicator's size, so it is done once for each peer. */
static int learn_peer(MPI_Comm comm, int rank)
{
    int world_rank = translate(comm, rank);

    pthread_mutex_lock(&lock);
    bool is_first = !ht_table_find(&peers, KEY(comm));
    if (!find_peer(comm, rank))
        add(ht_table_within(&peers, KEY(comm)), KEY(rank), world_rank);
    pthread_mutex_unlock(&lock);

    if (is_first && PMPI_Comm_set_attr(comm, keyval, NULL) != MPI_SUCCESS)
        ht_tally_miss();
    return world_rank;
}

static int world_rank_of(MPI_Comm comm, int rank)
{
    if (comm == MPI_COMM_WORLD)
        return rank;

    pthread_mutex_lock(&lock);
    const struct ht_entry *peer = find_peer(comm, rank);
    int world_rank = peer ? (int)peer->number : 0;
    pthread_mutex_unlock(&lock);
    return peer ? world_rank : learn_peer(comm, rank);
}

void ht_tally_send(MPI_Comm comm, int rank, MPI_Count count, MPI_Datatype type,
                   const MPI_Request *persistent)
{
    MPI_Count size = 0;

    if (!ht_tally_is_on() || rank == MPI_PROC_NULL || count <= 0)
        return;
    PMPI_Type_size_x(type, &size);

    int world_rank = world_rank_of(comm, rank);
    if (size <= 0 || world_rank == MPI_UNDEFINED)
        return;
    pthread_mutex_lock(&lock);
    add(persistent ? ht_table_within(&plans, KEY(*persistent)) : &sent, KEY(world_rank),
        count * size);
    pthread_mutex_unlock(&lock);
}

/* With the lock held. */
static void move_plan(MPI_Request from, MPI_Request to)
{
    struct ht_table *fresh = ht_table_within(&plans, KEY(to));
    struct ht_table *old = ht_table_within(&plans, KEY(from));

    if (fresh && old) {
        struct ht_table unused = *fresh;
        *fresh = *old;
        *old = unused;
    } else {
        ht_tally_miss();
    }
    ht_table_remove(&plans, KEY(from));
}

void ht_tally_restart(MPI_Request before, MPI_Request after)
{
    if (!ht_tally_is_on())
        return;

    pthread_mutex_lock(&lock);
    const struct ht_entry *known = ht_table_find(&plans, KEY(before));
    const struct ht_table *plan = known ? known->table : NULL;

    for (size_t i = 0; plan && i < plan->capacity; i++)
        if (plan->entries[i].is_used)
            add(&sent, plan->entries[i].key, plan->entries[i].number);
    if (plan && after != before)
        move_plan(before, after);
    pthread_mutex_unlock(&lock);
}

void ht_tally_forget(MPI_Request request)
{
    if (ht_tally_is_on())
        remove_key(&plans, KEY(request));
}
