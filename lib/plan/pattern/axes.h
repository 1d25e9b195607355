/* Finding the axes along which ranks are numbered. */
#ifndef HT_PLAN_PATTERN_AXES_H
#define HT_PLAN_PATTERN_AXES_H

#include "plan/pattern/rows.h"

/* With more, ranks that are numbered by bisection would pass for a grid of 2 x 2 x ... */
#define HT_MAX_FOUND_AXES 5

/* The two grids that explain the rows best: one of lines and rings, and one whose axes may also be
 * all-to-alls. Their weights are in the rows' terms, and no axis of size 2 wraps. The rows must be
 * of two ranks or more. */
int ht_axes_find(const struct ht_rows *rows, struct ht_pattern *halo, struct ht_pattern *mixed);

#endif
