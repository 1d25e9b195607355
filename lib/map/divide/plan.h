/* How hard each rank works in the mode `distributed`. */
#ifndef HT_MAP_DIVIDE_PLAN_H
#define HT_MAP_DIVIDE_PLAN_H

#include <hiertopo/map.h>
#include <stdbool.h>

/* The effort for one try on a task of `count` ranks. */
int ht_effort_of_try(int effort, int count, int job_size);

/* Whether a rank should map the whole job in one go, beside those that cut it. */
int ht_is_worth_scouting(const hiertopo_graph *graph, bool *worth);

#endif
