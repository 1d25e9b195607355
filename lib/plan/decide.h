/* What to do with some traffic on a machine, what that gains, and why. A pure function. */
#ifndef HT_PLAN_DECIDE_H
#define HT_PLAN_DECIDE_H

#include "base/options.h"
#include "map/graph_file.h"
#include "model/run_time.h"

#define HT_DEFAULT_MIN_GAIN 2.0

struct ht_plan_request {
    const hiertopo_graph *graph;
    const hiertopo_slots *slots;
    hiertopo_map_options options; /* with the classes within which ranks change places, if any */
    enum ht_mode mode;            /* `node` and `hosts` limit the moves, and need a machine */
    double min_gain;              /* in percent */
};

enum ht_verdict {
    HT_REORDER,
    HT_KEEP_NO_BETTER_ORDER, /* report.kept says why */
    HT_KEEP_SMALL_GAIN,
    HT_KEEP_SMALL_PART_OF_RUN
};

enum ht_measure {
    HT_MEASURE_DISTANCE,
    HT_MEASURE_HOPS,
    HT_MEASURE_TIME
};

struct ht_plan {
    enum ht_verdict verdict;
    int *mapping; /* the slot of each rank in the best order, even if that is not worth taking */
    int moved;    /* ranks */
    hiertopo_map_report report; /* its times and hops are in the file's own terms */
    enum ht_measure measure;    /* the objective's; J where no link carries anything */
    double gain, min_gain;      /* in percent of that */
    struct ht_run_estimate run; /* all zero without times, or without links */
    double min_run_gain;        /* in percent of the run */
};

/* The caller frees plan->mapping, also on failure. */
int ht_plan_decide(const struct ht_plan_request *request, struct ht_plan *plan);

#endif
