/* Whether a run's traffic was the pattern that its user named. A pure function. */
#ifndef HT_PLAN_PATTERN_TRUTH_H
#define HT_PLAN_PATTERN_TRUTH_H

#include "plan/pattern/recognize.h"

enum ht_truth {
    HT_PATTERN_TRUE,
    HT_PATTERN_PARTLY_TRUE, /* it has the traffic's shape, but clearly more is sent */
    HT_PATTERN_NOT_TRUE,
    HT_PATTERN_UNTESTED /* nothing was sent */
};

struct ht_pattern_check {
    enum ht_truth truth;
    struct ht_recognition given, found; /* the latter only where the former is not all there is */
};

/* A pattern for another number of ranks explains nothing. */
int ht_pattern_check(const struct ht_pattern *pattern, const hiertopo_graph *graph,
                     struct ht_pattern_check *check);

struct ht_truth_text {
    char text[2 * sizeof(struct ht_pattern_text) + 256];
};

struct ht_truth_text ht_truth_text(const struct ht_pattern_check *check);

#endif
