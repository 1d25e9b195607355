#include "run/record/tally.h"

#include "run/record/ranks.h"

#include <pthread.h>

atomic_bool ht_tally_state;
static atomic_bool has_missed;

/* Never held across an MPI call. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ht_table totals;
static struct ht_table plans; /* persistent request: what each start adds to the totals */

void ht_tally_miss(void)
{
    has_missed = true;
}

void ht_tally_start(MPI_Comm world)
{
    ht_ranks_start(world);
    ht_tally_state = true;
}

bool ht_tally_stop(struct ht_tally *tally)
{
    ht_tally_state = false;
    ht_ranks_stop(&tally->groups, &tally->group_count);
    ht_table_clear(&plans);
    ht_table_sort(&totals);
    tally->totals = totals;
    totals = (struct ht_table){0};
    return !has_missed;
}

void ht_tally_free(struct ht_tally *tally)
{
    ht_table_clear(&tally->totals);
    ht_phase_free(&(struct ht_phase){.group_count = tally->group_count, .groups = tally->groups});
}

/* With the lock held. The table is NULL if there was no memory for it. */
static void add(struct ht_table *table, uint64_t key, int64_t bytes, int64_t messages)
{
    struct ht_entry *entry = table ? ht_table_add(table, key) : NULL;

    if (entry && !__builtin_add_overflow(entry->number, bytes, &entry->number))
        entry->terms += messages;
    else
        ht_tally_miss();
}

static void add_one(const MPI_Request *persistent, int kind, int rank, int64_t bytes)
{
    if (rank == HT_RANK_LOST)
        ht_tally_miss();
    if (rank < 0)
        return;
    pthread_mutex_lock(&lock);
    add(persistent ? ht_table_within(&plans, HT_KEY(*persistent)) : &totals,
        (uint64_t)kind << 32 | (uint64_t)rank, bytes, 1);
    pthread_mutex_unlock(&lock);
}

void ht_tally_send(struct ht_call call, int rank, int64_t bytes)
{
    add_one(call.persistent, HT_TALLY_SENT, ht_translate_rank(call.comm, rank), bytes);
}

void ht_tally_access(MPI_Win window, enum ht_tally_kind direction, int rank, int64_t bytes)
{
    add_one(NULL, direction, ht_translate_window_rank(window, rank), bytes);
}

/* An allreduce has no root, so that place keeps the long ones apart from the short. */
void ht_tally_collective(struct ht_call call, enum ht_collective_kind kind, int root, int64_t bytes)
{
    int group = ht_group_number(call.comm);

    if (group == HT_RANK_LOST)
        ht_tally_miss();
    if (group >= 0)
        add_one(call.persistent, HT_TALLY_COLLECTIVE + group * HT_COLLECTIVE_KINDS + (int)kind,
                kind == HT_ALLREDUCE ? bytes >= HT_LONG_ALLREDUCE : root, bytes);
}

/* With the lock held. */
static void move_plan(MPI_Request from, MPI_Request to)
{
    struct ht_table *fresh = ht_table_within(&plans, HT_KEY(to));
    struct ht_table *old = ht_table_within(&plans, HT_KEY(from));

    if (fresh && old) {
        struct ht_table unused = *fresh;
        *fresh = *old;
        *old = unused;
    } else {
        ht_tally_miss();
    }
    ht_table_remove(&plans, HT_KEY(from));
}

void ht_tally_restart(MPI_Request before, MPI_Request after)
{
    pthread_mutex_lock(&lock);
    const struct ht_entry *known = ht_table_find(&plans, HT_KEY(before));
    const struct ht_table *plan = known ? known->table : NULL;

    for (size_t i = 0; plan && i < plan->capacity; i++)
        if (plan->entries[i].is_used)
            add(&totals, plan->entries[i].key, plan->entries[i].number, plan->entries[i].terms);
    if (plan && after != before)
        move_plan(before, after);
    pthread_mutex_unlock(&lock);
}

void ht_tally_forget(MPI_Request request)
{
    pthread_mutex_lock(&lock);
    ht_table_remove(&plans, HT_KEY(request));
    pthread_mutex_unlock(&lock);
}
