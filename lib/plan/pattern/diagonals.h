/* Finding a grid's diagonal neighbours. */
#ifndef HT_PLAN_PATTERN_DIAGONALS_H
#define HT_PLAN_PATTERN_DIAGONALS_H

#include "plan/pattern/axes.h"

/* Adds those that matter to a grid from ht_axes_find(), with weights in the rows' terms. */
void ht_diagonals_find(const struct ht_rows *rows, struct ht_pattern *grid);

#endif
