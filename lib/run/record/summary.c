/* From the tally to traffic. */
#include "run/record/summary.h"

#include "base/alloc.h"
#include "base/integers.h"
#include "run/record/phases.h"
#include "run/record/ranks.h"
#include "run/record/tally.h"

#include <limits.h>
#include <string.h>

static const char *const function_names[HT_CALL_COUNT] = {
#define HT_CALL(name, ...) [HT_NUMBER_##name] = #name,
#include "calls.inc"
};

struct summary {
    MPI_Comm world;
    int rank;
    struct ht_tally tally;
    struct ht_rank_group *groups;
    struct ht_recurrence recurrence;

    bool is_by_region; /* and not by epoch */
    int phase_of[HT_EPOCHS];
    int last_phase, marked_phase;

    /* By phase. All are 64-bit integers, to be summed over the ranks. */
    struct sums {
        struct {
            int64_t calls, bytes, time;
        } functions[HT_CALL_COUNT];
        struct ht_volume sizes[HT_SIZE_CLASSES];
    } sums[HT_MAX_PHASES];
};

/* Collective. MPI_Pcontrol counts only if every rank has turned profiling on with it. */
static void agree_on_scale(struct summary *s)
{
    int64_t most[2 + HT_REGIONS] = {s->tally.epochs.width, s->tally.region < HT_ON};

    memcpy(most + 2, s->tally.in_region, sizeof s->tally.in_region);
    PMPI_Allreduce(MPI_IN_PLACE, most, HT_COUNT(most), MPI_INT64_T, MPI_MAX, s->world);
    ht_epochs_widen(&s->tally.epochs, most[0]);
    s->is_by_region = !most[1];
    s->marked_phase = -1;
    for (int region = 0, phase = 0; s->is_by_region && region < HT_REGIONS; region++) {
        s->phase_of[region] = s->last_phase = phase += region > 0 && most[2 + region] > 0;
        if (region == HT_ON)
            s->marked_phase = phase;
    }
}

/* Collective. Not MPI_Reduce, which is wrong in some MPIs at this size. */
static void sum_at_root(const struct summary *s, void *numbers, int count, MPI_Datatype type)
{
    MPI_Request request;

    PMPI_Ireduce(s->rank ? numbers : MPI_IN_PLACE, s->rank ? NULL : numbers, count, type, MPI_SUM,
                 0, s->world, &request);
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Collective. Only the functions and sizes that some rank has used go over the network. */
static void add_up_sums(struct summary *s)
{
    enum {
        MOST = HT_MAX_PHASES * sizeof(struct sums) / sizeof(int64_t)
    };
    const int total = (s->last_phase + 1) * (MOST / HT_MAX_PHASES);
    unsigned char is_used[MOST / CHAR_BIT + 1] = {0};
    int64_t *all = (int64_t *)s->sums;
    int64_t used[MOST] = {0};
    int count = 0;

    for (int i = 0; i < total; i++)
        is_used[i / CHAR_BIT] |= (unsigned char)((all[i] != 0) << i % CHAR_BIT);
    PMPI_Allreduce(MPI_IN_PLACE, is_used, total / CHAR_BIT + 1, MPI_BYTE, MPI_BOR, s->world);
    for (int i = 0; i < total; i++)
        if (is_used[i / CHAR_BIT] >> i % CHAR_BIT & 1)
            used[count++] = all[i];
    sum_at_root(s, used, count, MPI_INT64_T);
    for (int i = 0, next = 0; i < total; i++)
        if (is_used[i / CHAR_BIT] >> i % CHAR_BIT & 1)
            all[i] = used[next++];
}

/* Collective. */
static int find_phases(struct summary *s)
{
    struct ht_recurrence *recurrence = &s->recurrence;

    ht_phases_weigh(&s->tally.epochs, s->groups, recurrence);
    PMPI_Allreduce(MPI_IN_PLACE, recurrence->weights, HT_EPOCHS, MPI_DOUBLE, MPI_SUM, s->world);

    const int status = ht_phases_find_one_offs(&s->tally.epochs, s->groups, recurrence);
    sum_at_root(s, recurrence->one_off, HT_WINDOWS, MPI_FLOAT);
    ht_phases_divide(recurrence, s->phase_of);
    PMPI_Bcast(s->phase_of, HT_EPOCHS, MPI_INT, 0, s->world);
    s->last_phase = s->phase_of[HT_EPOCHS - 1];
    return status;
}

/* A pair's messages of all sizes become one flow. */
static bool take_total(struct sums *sums, const struct ht_entry *total, struct ht_table *sent)
{
    struct ht_what what = ht_what_of(total->key);

    if (what.way == HT_IN_FUNCTION) {
        sums->functions[what.rank].calls += total->terms;
        sums->functions[what.rank].bytes += total->number;
        sums->functions[what.rank].time += total->time;
        return true;
    }
    if (what.way != HT_ON_GROUP) {
        sums->sizes[what.size].bytes += total->number;
        sums->sizes[what.size].messages += total->terms;
        what.size = 0;
    }
    what.region = HT_UNMARKED;
    return ht_table_sum(sent, ht_key_of(what), total);
}

static int fold(struct summary *s, int phase, struct ht_table *sent)
{
    for (int epoch = 0; epoch <= s->tally.epochs.last; epoch++) {
        const struct ht_table *totals = &s->tally.epochs.totals[epoch];

        for (size_t i = 0; i < totals->capacity; i++) {
            const struct ht_entry *total = &totals->entries[i];

            if (total->is_used &&
                s->phase_of[s->is_by_region ? (int)ht_what_of(total->key).region : epoch] ==
                    phase &&
                !take_total(&s->sums[phase], total, sent))
                return HIERTOPO_ERR_NOMEM;
        }
    }
    return HIERTOPO_SUCCESS;
}

/* Sorted, the totals of a group follow each other. */
static int add_sent(const struct summary *s, struct ht_table *sent, struct ht_traffic *part)
{
    int last_group = -1;

    ht_table_sort(sent);
    for (size_t i = 0; i < sent->count; i++) {
        const struct ht_entry *total = &sent->entries[i];
        const struct ht_volume volume = {total->number, total->terms};
        const struct ht_what what = ht_what_of(total->key);

        if (what.way != HT_ON_GROUP) {
            HT_TRY(what.way == HT_SENT ? ht_traffic_add_pair(part, s->rank, what.rank, volume)
                                       : ht_traffic_add_pair(part, what.rank, s->rank, volume));
            continue;
        }
        if (what.group != last_group)
            HT_TRY(ht_traffic_add_group(part, s->groups[what.group].size,
                                        s->groups[what.group].members));
        last_group = what.group;
        HT_TRY(ht_traffic_add_collective(
            part, (struct ht_collective){what.collective, what.rank, volume.bytes, volume.messages,
                                         what.is_immediate, total->time}));
    }
    return HIERTOPO_SUCCESS;
}

static int64_t length_of(const struct summary *s, int phase)
{
    const int64_t width = s->tally.epochs.width;
    int64_t length = 0;

    for (int region = 0; s->is_by_region && region < HT_REGIONS; region++)
        length += s->phase_of[region] == phase ? s->tally.in_region[region] : 0;
    for (int epoch = 0; !s->is_by_region && epoch <= s->tally.epochs.last; epoch++)
        length += s->phase_of[epoch] == phase ? ht_lesser(width, s->tally.now - epoch * width) : 0;
    return length;
}

/* Threads that are in MPI at once may add up to more than the whole. */
static struct ht_rank_time time_of(const struct summary *s, int phase)
{
    struct ht_rank_time time = {.rank = s->rank, .in_all = length_of(s, phase)};

    for (int f = 0; f < HT_CALL_COUNT; f++) {
        time.in_mpi += s->sums[phase].functions[f].time;
        if (function_names[f] && strncmp(function_names[f], "MPI_File_", strlen("MPI_File_")) == 0)
            time.in_io += s->sums[phase].functions[f].time;
    }
    time.in_mpi = ht_lesser(time.in_mpi, time.in_all);
    time.in_io = ht_lesser(time.in_io, time.in_mpi);
    return time;
}

static int add_own(struct summary *s, int phase, struct ht_traffic *part)
{
    struct ht_table sent = {0};

    int status = fold(s, phase, &sent);
    if (status == HIERTOPO_SUCCESS)
        status = add_sent(s, &sent, part);
    ht_table_clear(&sent);
    HT_TRY(status);
    return ht_traffic_add_time(part, time_of(s, phase));
}

static int add_sums(const struct sums *sums, struct ht_phase *phase, struct ht_traffic *part)
{
    memcpy(phase->sizes, sums->sizes, sizeof phase->sizes);
    for (int f = 0; f < HT_CALL_COUNT; f++) {
        struct ht_call_total total = {"", sums->functions[f].calls, sums->functions[f].bytes,
                                      sums->functions[f].time};

        if (total.calls == 0 && total.time == 0)
            continue;
        snprintf(total.name, sizeof total.name, "%s", function_names[f]);
        HT_TRY(ht_traffic_add_calls(part, &total));
    }
    return HIERTOPO_SUCCESS;
}

/* Collective, whatever the status. */
static int summarize(struct summary *s, int status, struct ht_traffic *part)
{
    agree_on_scale(s);
    if (!s->is_by_region && find_phases(s) != HIERTOPO_SUCCESS)
        status = HIERTOPO_ERR_NOMEM;
    for (int number = 0; status == HIERTOPO_SUCCESS && number <= s->last_phase; number++) {
        ht_traffic_open_phase(part, number)->is_marked = s->rank == 0 && number == s->marked_phase;
        status = add_own(s, number, part);
    }
    add_up_sums(s);
    for (int number = 0; status == HIERTOPO_SUCCESS && s->rank == 0 && number <= s->last_phase;
         number++)
        status = add_sums(&s->sums[number], ht_traffic_open_phase(part, number), part);
    return s->tally.epochs.has_lost ? HIERTOPO_ERR_NOMEM : status;
}

int ht_summarize(MPI_Comm world, struct ht_traffic *part)
{
    struct summary summary = {.world = world};

    *part = (struct ht_traffic){0};
    PMPI_Comm_rank(world, &summary.rank);
    PMPI_Comm_size(world, &part->rank_count);
    ht_tally_copy(&summary.tally);

    int status = ht_ranks_copy_groups(&summary.groups);
    if (status != HIERTOPO_SUCCESS)
        ht_epochs_free(&summary.tally.epochs);
    status = summarize(&summary, status, part);
    ht_epochs_free(&summary.tally.epochs);
    free(summary.groups);
    return status;
}
