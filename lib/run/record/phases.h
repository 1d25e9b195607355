/* Divides a run's epochs into phases. A loop is a window of epochs whose traffic recurs: what goes
 * to a peer at some size in one half of the window does so in the other half too. The longest loops
 * are phases, and so is what lies between them.
 *
 * Each rank knows only its own traffic, so there are three pure steps. The caller sums the arrays
 * of the first two over all ranks, whose epochs must be equally wide. */
#ifndef HT_RUN_PHASES_H
#define HT_RUN_PHASES_H

#include "run/record/epochs.h"
#include "traffic/traffic.h"

#define HT_WINDOWS (HT_EPOCHS * (HT_EPOCHS + 1) / 2)

struct ht_recurrence {
    double weights[HT_EPOCHS]; /* of all that was sent in each */

    float one_off[HT_WINDOWS]; /* how many epochs' worth of a window's traffic does not recur */
};

/* Start with all zero. `groups` are those that the keys number. */
void ht_phases_weigh(const struct ht_epochs *epochs, const struct ht_rank_group groups[],
                     struct ht_recurrence *recurrence);
int ht_phases_find_one_offs(const struct ht_epochs *epochs, const struct ht_rank_group groups[],
                            struct ht_recurrence *recurrence);

/* Phases count from 0, in the order of time. */
void ht_phases_divide(const struct ht_recurrence *recurrence, int phase_of[HT_EPOCHS]);

#endif
