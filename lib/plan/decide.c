#include "plan/decide.h"

#include "base/alloc.h"
#include "map/map.h"
#include "map/slots.h"
#include "model/links/links.h"

#include <math.h>

static int compare_keys(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static int64_t class_and_host(const struct ht_plan_request *request, int rank)
{
    const int *classes = request->options.classes;

    return (classes ? classes[rank] : 0) * (INT64_C(1) << 32) +
           ht_host_of(request->slots->links, rank);
}

/* Equal keys find the same place among the sorted ones, which serves as their class. */
static int split_classes_by_host(const struct ht_plan_request *request, int **classes)
{
    const size_t count = (size_t)request->slots->count;
    int64_t *keys;

    HT_TRY(HT_ALLOC(*classes, count));
    HT_TRY(HT_ALLOC(keys, count));
    for (int rank = 0; rank < request->slots->count; rank++)
        keys[rank] = class_and_host(request, rank);
    qsort(keys, count, sizeof *keys, compare_keys);
    for (int rank = 0; rank < request->slots->count; rank++) {
        const int64_t key = class_and_host(request, rank);

        (*classes)[rank] =
            (int)((int64_t *)bsearch(&key, keys, count, sizeof key, compare_keys) - keys);
    }
    free(keys);
    return HIERTOPO_SUCCESS;
}

static int find_order(const struct ht_plan_request *request, struct ht_plan *plan)
{
    hiertopo_map_options options = request->options;
    int *classes = NULL;

    int status =
        request->mode == HT_MODE_NODE ? split_classes_by_host(request, &classes) : HIERTOPO_SUCCESS;
    options.classes = classes ? classes : options.classes;
    if (status == HIERTOPO_SUCCESS)
        status = ht_map(request->graph, request->slots, &options, request->mode == HT_MODE_HOSTS,
                        plan->mapping, &plan->report);
    free(classes);
    return status;
}

static void unscale(hiertopo_prediction *prediction, double scale)
{
    prediction->seconds /= scale;
    prediction->hops /= scale;
}

static void set_gain(struct ht_plan *plan, enum ht_measure measure, double before, double after)
{
    plan->measure = measure;
    plan->gain = before > 0 ? 100 * (1 - after / before) : 0;
}

static void measure_gain(int objective, struct ht_plan *plan)
{
    const hiertopo_map_report *report = &plan->report;

    if (objective == HIERTOPO_OBJECTIVE_HOPS && report->before.hops > 0)
        set_gain(plan, HT_MEASURE_HOPS, report->before.hops, report->after.hops);
    else if (objective != HIERTOPO_OBJECTIVE_DISTANCE && report->before.seconds > 0)
        set_gain(plan, HT_MEASURE_TIME, report->before.seconds, report->after.seconds);
    else
        set_gain(plan, HT_MEASURE_DISTANCE, (double)report->cost_before,
                 (double)report->cost_after);
}

/* The run's estimate rests on the busiest link, so it cannot judge a gain in hops or distance. */
static enum ht_verdict judge(const struct ht_plan *plan)
{
    const double after = plan->run.is_guess ? plan->run.at_best : plan->run.after;

    if (plan->moved == 0)
        return HT_KEEP_NO_BETTER_ORDER;
    if (plan->gain < plan->min_gain)
        return HT_KEEP_SMALL_GAIN;
    if (plan->measure == HT_MEASURE_TIME &&
        after > plan->run.before * (1 - plan->min_run_gain / 100))
        return HT_KEEP_SMALL_PART_OF_RUN;
    return HT_REORDER;
}

int ht_plan_decide(const struct ht_plan_request *request, struct ht_plan *plan)
{
    const hiertopo_graph *graph = request->graph;

    *plan = (struct ht_plan){
        .report.size = sizeof plan->report,
        .min_gain = request->min_gain,
        .min_run_gain = fmin(request->min_gain, HT_DEFAULT_MIN_GAIN),
    };
    HT_TRY(HT_ALLOC(plan->mapping, graph->vertex_count));
    HT_TRY(find_order(request, plan));
    for (int rank = 0; rank < graph->vertex_count; rank++)
        plan->moved += plan->mapping[rank] != rank;
    unscale(&plan->report.before, hiertopo_traffic_scale(graph));
    unscale(&plan->report.after, hiertopo_traffic_scale(graph));
    measure_gain(request->options.objective, plan);
    if (graph->traffic && request->slots->links)
        plan->run = ht_estimate_run(graph->traffic, &plan->report);
    plan->verdict = judge(plan);
    return HIERTOPO_SUCCESS;
}
