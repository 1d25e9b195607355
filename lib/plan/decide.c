#include "plan/decide.h"

#include "base/alloc.h"
#include "map/map.h"
#include "map/slots.h"
#include "model/links/links.h"

#include <math.h>

/* Names each class after its first slot on each host. */
static void split_classes_by_host(const struct ht_links *links, const int given[], int classes[])
{
    for (int i = 0; i < links->slot_count; i++) {
        const int slot = links->order[i];
        const int *first = links->order + ht_host_start(links, ht_host_of(links, slot));

        while (given && given[*first] != given[slot])
            first++;
        classes[slot] = *first;
    }
}

static int find_order(const struct ht_plan_request *request, struct ht_plan *plan)
{
    hiertopo_map_options options = request->options;
    int *classes = NULL;

    if (request->mode == HT_MODE_NODE) {
        HT_TRY(HT_ALLOC(classes, request->slots->count));
        split_classes_by_host(request->slots->links, options.classes, classes);
        options.classes = classes;
    }

    int status = ht_map(request->graph, request->slots, &options, request->mode == HT_MODE_HOSTS,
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
    if (graph->traffic && request->slots->links) {
        struct ht_rank_time *times;

        HT_TRY(ht_traffic_run_times(graph->traffic, &times));
        plan->run = ht_estimate_run(times, graph->vertex_count, &plan->report);
        free(times);
    }
    plan->verdict = judge(plan);
    return HIERTOPO_SUCCESS;
}
