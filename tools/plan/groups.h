/* What becomes of a training job's tensor and expert groups. */
#ifndef HT_TOOLS_PLAN_GROUPS_H
#define HT_TOOLS_PLAN_GROUPS_H

#include "base/json.h"
#include "plan/plan.h"

/* Nothing for other traffic. */
void ht_groups_print(const struct ht_launch_plan *plan, FILE *file);

/* The member `groups`; null for other traffic. */
void ht_groups_print_json(const struct ht_launch_plan *plan, struct ht_json *json);

#endif
