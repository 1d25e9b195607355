#include "run/record/phases.h"

#include "base/alloc.h"
#include "model/links/loads.h"
#include "run/record/key.h"

/* With what lies before, between and after them, they must fit HT_MAX_PHASES. */
#define MOST_LOOPS 3
#define LEAST_BUSY_EPOCHS 3

/* So no epoch of a loop is mostly another phase's. */
#define MOST_ONE_OFF 0.5

static double weight_of(const struct ht_entry *total, const struct ht_rank_group groups[])
{
    const struct ht_what what = ht_what_of(total->key);

    if (!total->is_used || what.way == HT_IN_FUNCTION)
        return 0;
    return ((double)total->number + HT_MESSAGE_BYTES * (double)total->terms) *
           (what.way == HT_ON_GROUP ? groups[what.group].size : 1);
}

void ht_phases_weigh(const struct ht_epochs *epochs, const struct ht_rank_group groups[],
                     struct ht_recurrence *recurrence)
{
    for (int epoch = 0; epoch <= epochs->last; epoch++)
        for (size_t i = 0; i < epochs->totals[epoch].capacity; i++)
            recurrence->weights[epoch] += weight_of(&epochs->totals[epoch].entries[i], groups);
}

/* The shares that one peer, or one collective, has of each epoch's traffic. */
struct history {
    float shares[HT_EPOCHS];
};

struct histories {
    struct ht_table numbers; /* by key, from 1 */
    size_t count, capacity;
    struct history *all;
};

/* Sizes vary a little from step to step, and roots take turns. */
static uint64_t loose_key(uint64_t key)
{
    struct ht_what what = ht_what_of(key);

    what.region = HT_UNMARKED;
    what.size /= 2;
    what.rank = what.way == HT_ON_GROUP ? 0 : what.rank;
    return ht_key_of(what);
}

static int note(struct histories *histories, uint64_t key, int epoch, double share)
{
    struct ht_entry *entry = ht_table_add(&histories->numbers, loose_key(key));

    if (!entry)
        return HIERTOPO_ERR_NOMEM;
    if (entry->number == 0) {
        HT_TRY(HT_RESERVE(histories->all, histories->capacity, histories->count + 1));
        histories->all[histories->count++] = (struct history){{0}};
        entry->number = (int64_t)histories->count;
    }
    histories->all[entry->number - 1].shares[epoch] += (float)share;
    return HIERTOPO_SUCCESS;
}

static int collect(const struct ht_epochs *epochs, const struct ht_rank_group groups[],
                   const double weights[], struct histories *histories)
{
    for (int epoch = 0; epoch <= epochs->last; epoch++) {
        for (size_t i = 0; i < epochs->totals[epoch].capacity; i++) {
            const struct ht_entry *total = &epochs->totals[epoch].entries[i];
            const double weight = weight_of(total, groups);

            if (weight > 0)
                HT_TRY(note(histories, total->key, epoch, weight / weights[epoch]));
        }
    }
    return HIERTOPO_SUCCESS;
}

static int window_of(int first, int last)
{
    return last * (last + 1) / 2 + first;
}

static void add_one_offs(const struct history *history, struct ht_recurrence *recurrence)
{
    double before[HT_EPOCHS + 1] = {0};

    for (int epoch = 0; epoch < HT_EPOCHS; epoch++)
        before[epoch + 1] = before[epoch] + history->shares[epoch];
    for (int first = 0; first < HT_EPOCHS; first++) {
        for (int end = first + 2; end <= HT_EPOCHS && before[first] < before[HT_EPOCHS]; end++) {
            const int middle = (first + end) / 2;

            if (before[middle] == before[first] || before[middle] == before[end])
                recurrence->one_off[window_of(first, end - 1)] +=
                    (float)(before[end] - before[first]);
        }
    }
}

int ht_phases_find_one_offs(const struct ht_epochs *epochs, const struct ht_rank_group groups[],
                            struct ht_recurrence *recurrence)
{
    struct histories histories = {0};
    const int status = collect(epochs, groups, recurrence->weights, &histories);

    for (size_t i = 0; i < histories.count; i++)
        add_one_offs(&histories.all[i], recurrence);
    ht_table_clear(&histories.numbers);
    free(histories.all);
    return status;
}

/* Gives `number` to the loop with the most busy epochs, among the epochs that have none. */
static void mark_longest_loop(const struct ht_recurrence *recurrence, int number, int loop_of[])
{
    int most_busy = LEAST_BUSY_EPOCHS - 1;
    int best_first = 0;
    int best_last = -1;

    for (int first = 0; first < HT_EPOCHS; first++) {
        int busy = 0;

        for (int last = first; recurrence->weights[first] > 0 && last < HT_EPOCHS && !loop_of[last];
             last++) {
            busy += recurrence->weights[last] > 0;
            if (busy > most_busy && recurrence->weights[last] > 0 &&
                recurrence->one_off[window_of(first, last)] <= MOST_ONE_OFF) {
                most_busy = busy;
                best_first = first;
                best_last = last;
            }
        }
    }
    for (int epoch = best_first; epoch <= best_last; epoch++)
        loop_of[epoch] = number;
}

/* An epoch without traffic belongs to the phase before it. */
void ht_phases_divide(const struct ht_recurrence *recurrence, int phase_of[HT_EPOCHS])
{
    int loop_of[HT_EPOCHS] = {0};
    int last_loop = -1;
    int phase = -1;

    for (int number = 1; number <= MOST_LOOPS; number++)
        mark_longest_loop(recurrence, number, loop_of);
    for (int epoch = 0; epoch < HT_EPOCHS; epoch++) {
        if (recurrence->weights[epoch] > 0 && loop_of[epoch] != last_loop) {
            last_loop = loop_of[epoch];
            phase++;
        }
        phase_of[epoch] = phase > 0 ? phase : 0;
    }
}
