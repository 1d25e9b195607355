#include "run/record/tally.h"

#include "base/alloc.h"
#include "run/record/ranks.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

atomic_bool ht_tally_state;
bool ht_tally_has_threads;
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
    int level;

    PMPI_Query_thread(&level);
    ht_tally_has_threads = level == MPI_THREAD_MULTIPLE;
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

/* In the order in which a recording lists them. */
static uint64_t key_of(struct ht_what what)
{
    return (uint64_t)what.way << 62 | (uint64_t)what.group << 37 | (uint64_t)what.collective << 32 |
           (uint64_t)what.is_long << 31 | (uint64_t)what.rank;
}

struct ht_what ht_what_of(uint64_t key)
{
    return (struct ht_what){.way = key >> 62,
                            .group = (int)(key >> 37) & (HT_MAX_GROUPS - 1),
                            .collective = key >> 32 & 31,
                            .is_long = key >> 31 & 1,
                            .rank = (int)(key & INT_MAX)};
}

void ht_amounts_free(struct ht_amounts *amounts)
{
    if (amounts->items != amounts->first)
        free(amounts->items);
}

static bool grow(struct ht_amounts *amounts)
{
    struct ht_amount *items = ht_alloc(amounts->capacity, 8 * sizeof *items);

    if (!items)
        return false;
    memcpy(items, amounts->items, amounts->count * sizeof *items);
    ht_amounts_free(amounts);
    amounts->items = items;
    amounts->capacity *= 8;
    return true;
}

void ht_amounts_add(struct ht_amounts *amounts, struct ht_what what, int64_t bytes)
{
    if (what.rank == HT_RANK_LOST || what.group == HT_RANK_LOST ||
        (amounts->count == amounts->capacity && !grow(amounts)))
        ht_tally_miss();
    else if (what.rank >= 0 && what.group >= 0)
        amounts->items[amounts->count++] = (struct ht_amount){key_of(what), bytes};
}

void ht_tally_add(struct ht_amounts *amounts, const MPI_Request *persistent)
{
    if (amounts->count > 0) {
        pthread_mutex_lock(&lock);
        struct ht_table *table =
            persistent ? ht_table_within(&plans, HT_KEY(*persistent)) : &totals;
        for (size_t i = 0; i < amounts->count; i++)
            add(table, amounts->items[i].key, amounts->items[i].bytes, 1);
        pthread_mutex_unlock(&lock);
    }
    ht_amounts_free(amounts);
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
