#include "run/record/ranks.h"

#include "base/alloc.h"
#include "base/integers.h"
#include "run/record/key.h"
#include "run/record/table.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* Asked about in place of a rank. */
#define WHOLE_GROUP (-1)

static MPI_Comm world;
static int world_size;
static MPI_Group world_group;
static int comm_keyval, window_keyval; /* attributes that only tell when their owner is freed */

/* Never held across an MPI call. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ht_table answers; /* communicator or window: rank: world rank */
static struct ht_table numbers; /* hash of a group's members: its number + 1 */
static struct ht_rank_group *groups;
static size_t group_count, group_capacity;

/* A thread's last answer holds until any handle is freed. */
static atomic_uint freed_handles;
static _Thread_local struct answer {
    uint64_t handle;
    int rank, value;
    unsigned freed_handles;
} last;

/* MPI reuses handles. */
static int forget(uint64_t handle)
{
    freed_handles++;
    pthread_mutex_lock(&lock);
    ht_table_remove(&answers, handle);
    pthread_mutex_unlock(&lock);
    return MPI_SUCCESS;
}

static int forget_comm(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)keyval, (void)value, (void)state;
    return forget(HT_KEY(comm));
}

static int forget_window(MPI_Win window, int keyval, void *value, void *state)
{
    (void)keyval, (void)value, (void)state;
    return forget(HT_KEY(window));
}

void ht_ranks_start(MPI_Comm program_world)
{
    world = program_world;
    PMPI_Comm_size(world, &world_size);
    PMPI_Comm_group(world, &world_group);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_comm, &comm_keyval, NULL);
    PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, forget_window, &window_keyval, NULL);
}

int ht_ranks_copy_groups(struct ht_rank_group **copy)
{
    pthread_mutex_lock(&lock);
    *copy = ht_copy(groups, group_count, sizeof *groups);
    pthread_mutex_unlock(&lock);
    return *copy ? HIERTOPO_SUCCESS : HIERTOPO_ERR_NOMEM;
}

void ht_ranks_stop(void)
{
    PMPI_Group_free(&world_group);
    PMPI_Comm_free_keyval(&comm_keyval);
    PMPI_Win_free_keyval(&window_keyval);
    ht_table_clear(&answers);
    ht_table_clear(&numbers);
    ht_phase_free_sent(&(struct ht_phase){.group_count = group_count, .groups = groups});
    groups = NULL;
    group_count = group_capacity = 0;
}

static bool recall(uint64_t handle, int rank, int *answer)
{
    const unsigned freed = freed_handles;

    *answer = last.value;
    if (last.handle == handle && last.rank == rank && last.freed_handles == freed)
        return true;
    pthread_mutex_lock(&lock);
    const struct ht_entry *known = ht_table_find(&answers, handle);
    const struct ht_entry *entry =
        known && known->table ? ht_table_find(known->table, HT_KEY(rank)) : NULL;
    if (entry) {
        *answer = (int)entry->number;
        last = (struct answer){handle, rank, *answer, freed};
    }
    pthread_mutex_unlock(&lock);
    return entry;
}

/* Returns whether this is the first answer about the handle. Without memory it is not kept. */
static bool remember(uint64_t handle, int rank, int answer)
{
    pthread_mutex_lock(&lock);
    bool is_first = !ht_table_find(&answers, handle);
    struct ht_table *table = ht_table_within(&answers, handle);
    struct ht_entry *entry = table ? ht_table_add(table, HT_KEY(rank)) : NULL;
    if (entry)
        entry->number = answer;
    pthread_mutex_unlock(&lock);
    return is_first;
}

/* With the lock held. Takes over *members if they make a new group. */
static int number_members(int size, int **members)
{
    uint64_t hash = 0;
    struct ht_entry *entry;

    for (int i = 0; i < size; i++) {
        if ((*members)[i] == MPI_UNDEFINED)
            return HT_RANK_OUTSIDE;
        hash = ht_hash(hash ^ (uint64_t)(*members)[i]);
    }
    for (; (entry = ht_table_add(&numbers, hash)) && entry->number; hash++) {
        const struct ht_rank_group *known = &groups[entry->number - 1];

        if (known->size == size && !memcmp(known->members, *members, (size_t)size * sizeof(int)))
            return (int)entry->number - 1;
    }
    if (!entry || group_count == HT_MAX_GROUPS ||
        HT_RESERVE(groups, group_capacity, group_count + 1))
        return HT_RANK_LOST;
    groups[group_count++] = (struct ht_rank_group){.size = size, .members = *members};
    *members = NULL;
    entry->number = (int64_t)group_count;
    return (int)group_count - 1;
}

static int number_group(MPI_Group group)
{
    int number = HT_RANK_LOST;
    int size = 0;

    PMPI_Group_size(group, &size);

    int *ranks = ht_alloc((size_t)size, sizeof *ranks);
    int *members = ht_alloc((size_t)size, sizeof *members);
    for (int rank = 0; ranks && rank < size; rank++)
        ranks[rank] = rank;
    if (ranks && members &&
        PMPI_Group_translate_ranks(group, size, ranks, world_group, members) == MPI_SUCCESS) {
        pthread_mutex_lock(&lock);
        number = number_members(size, &members);
        pthread_mutex_unlock(&lock);
    }
    free(ranks);
    free(members);
    return number;
}

/* Frees the group. */
static int translate(MPI_Group *group, int rank)
{
    int answer = HT_RANK_LOST;
    int size = 0;

    PMPI_Group_size(*group, &size);
    if (rank == WHOLE_GROUP)
        answer = number_group(*group);
    else if (rank >= size)
        answer = HT_RANK_OUTSIDE;
    else
        PMPI_Group_translate_ranks(*group, 1, &rank, world_group, &answer);
    PMPI_Group_free(group);
    return answer == MPI_UNDEFINED ? HT_RANK_OUTSIDE : answer;
}

static int look_up(MPI_Comm comm, int rank)
{
    MPI_Group group;
    int is_inter = 0;
    int answer;

    if (recall(HT_KEY(comm), rank, &answer))
        return answer;
    PMPI_Comm_test_inter(comm, &is_inter);
    if ((is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group) != MPI_SUCCESS)
        return HT_RANK_LOST;
    answer = translate(&group, rank);
    if (remember(HT_KEY(comm), rank, answer) &&
        PMPI_Comm_set_attr(comm, comm_keyval, NULL) != MPI_SUCCESS)
        return HT_RANK_LOST;
    return answer;
}

int ht_translate_rank(MPI_Comm comm, int rank)
{
    if (rank < 0)
        return HT_RANK_OUTSIDE;
    return comm == world && rank < world_size ? rank : look_up(comm, rank);
}

int ht_group_number(MPI_Comm comm)
{
    return look_up(comm, WHOLE_GROUP);
}

int ht_translate_window_rank(MPI_Win window, int rank)
{
    MPI_Group group;
    int answer;

    if (rank < 0)
        return HT_RANK_OUTSIDE;
    if (recall(HT_KEY(window), rank, &answer))
        return answer;
    if (PMPI_Win_get_group(window, &group) != MPI_SUCCESS)
        return HT_RANK_LOST;
    answer = translate(&group, rank);
    if (remember(HT_KEY(window), rank, answer) &&
        PMPI_Win_set_attr(window, window_keyval, NULL) != MPI_SUCCESS)
        return HT_RANK_LOST;
    return answer;
}
