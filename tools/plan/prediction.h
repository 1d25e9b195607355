/* What a plan gains in seconds: the busiest link's time, and the estimate for the whole run. */
#ifndef HT_TOOLS_PREDICTION_H
#define HT_TOOLS_PREDICTION_H

#include "base/json.h"
#include "plan/plan.h"

#include <stdio.h>

/* Lines of the summary; none for slots without links. */
void ht_prediction_print(const struct ht_launch_plan *plan, FILE *file);

/* The members "prediction" and "run". */
void ht_prediction_print_json(const struct ht_launch_plan *plan, struct ht_json *json);

#endif
