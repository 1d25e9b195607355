/* Naming the pattern of some traffic. A pure function. */
#ifndef HT_PLAN_PATTERN_RECOGNIZE_H
#define HT_PLAN_PATTERN_RECOGNIZE_H

#include "map/slots.h"
#include "plan/pattern/rows.h"

struct ht_recognition {
    struct ht_pattern pattern; /* of no kind if none is named */
    struct ht_match match;
    bool is_of_loop;  /* that is with the main loop's bytes */
    bool is_withheld; /* some pattern matches, but its order would be clearly worse */
    bool is_untried;  /* the pattern's order may be clearly worse */
};

/* `slots` are those of the traffic's machine, or NULL. */
int ht_pattern_recognize(const hiertopo_graph *graph, const hiertopo_slots *slots,
                         struct ht_recognition *found);

/* For a job that waits: only on small traffic is the pattern's order tried. */
int ht_pattern_recognize_quickly(const hiertopo_graph *graph, struct ht_recognition *found);

/* For a sentence: 100 only if next to nothing is missing. */
static inline int ht_percent_of(double share)
{
    return (int)(100 * share + (share > 0.99 ? 0.1 : 0.5));
}

#endif
