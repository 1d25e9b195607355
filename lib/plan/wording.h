/* A plan in words. */
#ifndef HT_PLAN_WORDING_H
#define HT_PLAN_WORDING_H

#include "plan/decide.h"

struct ht_phrase {
    char text[256];
};

/* The reason for its verdict, such as "predicted 1.0% less communication time, which is under 2%".
 */
struct ht_phrase ht_plan_reason(const struct ht_plan *plan);

#endif
