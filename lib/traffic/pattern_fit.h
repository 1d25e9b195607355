/* Fitting a pattern's sizes to a number of ranks. */
#ifndef HT_TRAFFIC_PATTERN_FIT_H
#define HT_TRAFFIC_PATTERN_FIT_H

#include "traffic/pattern.h"

/* Fills the sizes of 0 as evenly as can be, the largest first. `ranks` is 0 where it is not known.
 * A failure says what would fit. */
int ht_pattern_fit(struct ht_pattern *pattern, int ranks);

#endif
