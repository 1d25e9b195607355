#include "run/record/epochs.h"

/* A rank with very many peers gets fewer epochs. */
#define MOST_TOTALS (1 << 18)

static bool add_all(struct ht_table *sums, const struct ht_table *totals)
{
    bool is_whole = true;

    for (size_t i = 0; i < totals->capacity; i++)
        if (totals->entries[i].is_used)
            is_whole &= ht_table_sum(sums, totals->entries[i].key, &totals->entries[i]);
    return is_whole;
}

static void halve(struct ht_epochs *epochs)
{
    for (int from = 1; from <= epochs->last; from++) {
        struct ht_table *to = &epochs->totals[from / 2];

        if (from % 2 == 0) {
            *to = epochs->totals[from];
            epochs->totals[from] = (struct ht_table){0};
        } else {
            epochs->has_lost |= !add_all(to, &epochs->totals[from]);
            ht_table_clear(&epochs->totals[from]);
        }
    }
    epochs->last /= 2;
    epochs->width *= 2;
}

static size_t count_totals(const struct ht_epochs *epochs)
{
    size_t count = 0;

    for (int epoch = 0; epoch <= epochs->last; epoch++)
        count += epochs->totals[epoch].count;
    return count;
}

void ht_epochs_advance(struct ht_epochs *epochs, int64_t time)
{
    if (time < ht_epochs_end(epochs))
        return;
    while (time / epochs->width >= HT_EPOCHS ||
           (epochs->last > 1 && count_totals(epochs) > MOST_TOTALS))
        halve(epochs);
    epochs->last = (int)(time / epochs->width);
}

void ht_epochs_widen(struct ht_epochs *epochs, int64_t width)
{
    while (epochs->width < width)
        halve(epochs);
}

void ht_epochs_copy(const struct ht_epochs *epochs, struct ht_epochs *copy)
{
    *copy = (struct ht_epochs){
        .width = epochs->width, .last = epochs->last, .has_lost = epochs->has_lost};
    for (int epoch = 0; epoch <= epochs->last; epoch++)
        copy->has_lost |= !add_all(&copy->totals[epoch], &epochs->totals[epoch]);
}

void ht_epochs_free(struct ht_epochs *epochs)
{
    for (int epoch = 0; epoch <= epochs->last; epoch++)
        ht_table_clear(&epochs->totals[epoch]);
}
