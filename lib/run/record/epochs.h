/* Totals by equal stretches of time. Whenever they run out, each two become one, so their memory
 * does not grow with the length of the run. */
#ifndef HT_RUN_EPOCHS_H
#define HT_RUN_EPOCHS_H

#include "run/record/table.h"

#define HT_EPOCHS 64

/* Times are nanoseconds from the start. Start with all zero but the width. */
struct ht_epochs {
    int64_t width;
    int last;                          /* the one that is open */
    struct ht_table totals[HT_EPOCHS]; /* bytes as their numbers, and messages as their terms */
    bool has_lost;                     /* a total, for lack of memory */
};

static inline int64_t ht_epochs_end(const struct ht_epochs *epochs)
{
    return (epochs->last + 1) * epochs->width;
}

/* Opens the epoch that has that time, unless a later one is open. */
void ht_epochs_advance(struct ht_epochs *epochs, int64_t time);

/* Until they are at least that wide. */
void ht_epochs_widen(struct ht_epochs *epochs, int64_t width);

void ht_epochs_copy(const struct ht_epochs *epochs, struct ht_epochs *copy);
void ht_epochs_free(struct ht_epochs *epochs);

#endif
