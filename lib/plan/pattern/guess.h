/* The patterns that some rows look like. */
#ifndef HT_PLAN_PATTERN_GUESS_H
#define HT_PLAN_PATTERN_GUESS_H

#include "plan/pattern/rows.h"

#define HT_MAX_GUESSES 3

struct ht_guesses {
    int count;
    struct ht_guess {
        struct ht_pattern pattern;
        struct ht_match match;
    } list[HT_MAX_GUESSES]; /* the best first */
};

/* Whether a pattern that matches so is the traffic's shape. */
bool ht_match_is_good(struct ht_match match);

/* Only those that match well. Their weights are rounded, and the heaviest is 1. */
int ht_guesses_make(const struct ht_rows *rows, struct ht_guesses *guesses);

#endif
