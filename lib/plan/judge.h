/* Times an order in each scenario that may be the true one, and compares orders by that. */
#ifndef HT_PLAN_JUDGE_H
#define HT_PLAN_JUDGE_H

#include "map/graph.h"
#include "map/narrow.h"
#include "model/run_time.h"

#define HT_MAX_SCENARIOS (HT_MAX_RULES * (1 + HT_MAX_NARROW_SLOTS) + 1)

/* A scenario is a machine and an MPI's rules. The first ones have the machine as described, and the
 * very first is the likeliest. One more may follow: that one with long latencies. */
struct ht_judge {
    const hiertopo_graph *graph;
    int main_loop; /* a phase, or HIERTOPO_NONE */
    const hiertopo_slots *slots;
    hiertopo_slots *narrow[HT_MAX_NARROW_SLOTS];
    int rules_count, scenario_count;
    enum ht_rules rules[HT_MAX_RULES];
    struct ht_latency_weights latency;
    struct ht_traffic *hidden; /* what an old recording's sends may really be; or NULL */
    double work, last_work;    /* in messages: all so far, and that of the last rating */
};

/* In seconds. The loop is the whole run where there is no main loop. */
struct ht_timing {
    double loop, whole;
    double loop_link;      /* the loop's busiest */
    struct ht_score score; /* of the whole run's loads */
};

struct ht_rating {
    struct ht_timing in[HT_MAX_SCENARIOS];
    struct ht_phase_time phases[HT_MAX_PHASES]; /* in the first one */
    double network_bytes;                       /* likewise: the most on a link, one way */
};

/* The slots must have links. Safe to free on failure too. */
int ht_judge_create(const hiertopo_graph *graph, const hiertopo_slots *slots, const char *mpi,
                    struct ht_judge *judge);
void ht_judge_free(struct ht_judge *judge);

/* Lets the recorded times correct guesses, given the rating of the recorded run. Returns whether
 * that has made all earlier ratings void. */
bool ht_judge_learn(struct ht_judge *judge, const struct ht_rating *recorded);

/* A NULL mapping puts rank r in slot r. */
int ht_judge_rate(struct ht_judge *judge, const int mapping[], bool with_ours,
                  struct ht_rating *rating);

/* The same, in the first scenario alone. */
int ht_judge_rate_likeliest(struct ht_judge *judge, const int mapping[], bool with_ours,
                            struct ht_rating *rating);

/* Like ht_judge_rate(). But routes may be static or not, so each phase of the first scenario gains
 * over the old rating only what it does in both cases. */
int ht_judge_rate_change(struct ht_judge *judge, const struct ht_rating *old, const int mapping[],
                         bool with_ours, struct ht_rating *rating);

/* By how much of the old rating the main loop, the whole run or their busiest links are slower,
 * summed over the scenarios; 0 if none is. */
double ht_judge_harm(const struct ht_judge *judge, const struct ht_rating *old,
                     const struct ht_rating *rating);

/* Of a long run, mostly in the likeliest scenario; 1 for the old rating. */
double ht_judge_cost(const struct ht_judge *judge, const struct ht_rating *old,
                     const struct ht_rating *rating);

/* Whether the loop or the whole run is faster under each of the rules. */
bool ht_judge_always_gains(const struct ht_judge *judge, const struct ht_rating *old,
                           const struct ht_rating *rating);

#endif
