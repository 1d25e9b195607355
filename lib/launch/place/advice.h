/* What a rank has to say where `--place` cannot give what was asked for. */
#ifndef HT_LAUNCH_PLACE_ADVICE_H
#define HT_LAUNCH_PLACE_ADVICE_H

#include "launch/place/variables.h"

#define HT_MAX_ADVICE 12

struct ht_advice {
    int count;
    char lines[HT_MAX_ADVICE][384];
};

/* `variables` are the rank's own. What is most likely the same on all hosts is said only by the
 * rank that `speaks_for_job`. */
void ht_advise(const struct ht_rank_setting *setting, const struct ht_variables *variables,
               bool speaks_for_job, struct ht_advice *advice);

#endif
