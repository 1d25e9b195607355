/* What costs a run time, how much, and what would win it back. Pure. */
#ifndef HT_PLAN_REPORT_FINDINGS_H
#define HT_PLAN_REPORT_FINDINGS_H

#include "plan/report/evidence.h"

enum ht_finding_kind {
    HT_FINDING_BINDING,
    HT_FINDING_ORDER,
    HT_FINDING_COLLECTIVES,
    HT_FINDING_IMBALANCE,
    HT_FINDING_LATENCY,
    HT_FINDING_BANDWIDTH,
    HT_FINDING_IO,
    HT_FINDING_SERIALIZATION,
    HT_FINDING_KINDS
};

extern const struct ht_finding_name {
    const char *key;
    const char *cause; /* follows "is lost to" */
} ht_finding_names[HT_FINDING_KINDS];

#define HT_UNKNOWN_SECONDS (-1.0)

struct ht_finding {
    enum ht_finding_kind kind;
    double seconds;
    bool is_bound;     /* the rates are guesses, and `seconds` the most that it can be */
    char *text;        /* may hold users' text, as it is */
    size_t command_at; /* the text ends with a command from there on; 0 if with none */
};

#define HT_MAX_FINDINGS 16

/* The costliest first. */
struct ht_findings {
    int count;
    struct ht_finding list[HT_MAX_FINDINGS];
};

/* Safe to free on failure too. */
int ht_findings_make(const struct ht_evidence *evidence, struct ht_findings *findings);
void ht_findings_free(struct ht_findings *findings);

#endif
