#include "map/training/training.h"

#include "base/alloc.h"
#include "base/log.h"
#include "map/narrow.h"
#include "map/order.h"
#include "map/registry.h"
#include "map/routes/choice.h"
#include "map/training/bundles.h"
#include "map/training/splits.h"
#include "map/training/switch_order.h"
#include "model/phase_time.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* A search over more single ranks than this takes seconds, and their groups map as well. */
#define MOST_SEARCHED_RANKS 16384

/* Whole groups can cost time on the other axes: at most this part more than a plain order takes. */
#define MOST_SLOWDOWN 0.15

/* What the time counts with narrower uplinks, where their rates are guesses. */
#define NARROW_WEIGHT 0.25

struct rating {
    struct ht_splits splits;
    double seconds;      /* of a step, in which the axes take turns */
    double wary_seconds; /* with a part of what it takes if guessed uplinks are narrow */
    struct ht_outcome outcome;
};

/* The keys of a vertex's ranks lie between these. */
struct key_range {
    int least, most;
};

struct training {
    const hiertopo_graph *graph;
    const hiertopo_slots *slots;
    int objective;
    hiertopo_slots *narrow[HT_MAX_NARROW_SLOTS];
    int *trial, *best;
    struct rating rating; /* of the best */
    struct rating old, sorted;
    bool has_moved;

    /* What moves: whole hosts, or else ranks. */
    const struct ht_host_job *hosts;
    const hiertopo_graph *vertex_graph;
    hiertopo_slots vertex_slots; /* borrowed, but for an order of their own: by switch names */
    hiertopo_map_options vertex_options;
    int *vertex_mapping;
    struct key_range *keys;
    int *sequence, *labels;
};

/* Classes of single ranks, as in the mode `node`, leave few bundles that could trade. */
bool ht_maps_as_training(const hiertopo_graph *graph, const hiertopo_slots *slots,
                         const hiertopo_map_options *options, bool whole_hosts)
{
    struct ht_mapper mapper;

    return ht_is_training(graph) && slots->links && graph->vertex_count == slots->count &&
           (whole_hosts || !options->classes) &&
           ht_mapper_find(options->mapper, &mapper) == HIERTOPO_SUCCESS && mapper.built_in;
}

bool ht_training_needs_search(const hiertopo_graph *graph, const hiertopo_slots *slots,
                              const hiertopo_map_options *options)
{
    return !ht_maps_as_training(graph, slots, options, false) ||
           slots->count <= MOST_SEARCHED_RANKS || options->effort == HIERTOPO_EFFORT_BEST;
}

static int time_step(const struct ht_traffic *traffic, const hiertopo_slots *slots,
                     const int mapping[], double *seconds, struct ht_score *score)
{
    HT_AUTO(ht_timer_free) struct ht_timer timer = {0};

    *seconds = 0;
    HT_TRY(ht_timer_create(slots->links, &timer));
    HT_EACH_PHASE(phase, traffic)
    {
        HT_TRY(ht_phase_visit(traffic, phase,
                              ht_timer_visitors(&timer, mapping, (struct ht_sending){0})));
        *seconds += ht_timer_end_phase(&timer).all;
    }
    *score = ht_loads_score(&timer.loads);
    return HIERTOPO_SUCCESS;
}

static int rate(const struct training *training, const int mapping[], struct rating *rating)
{
    const hiertopo_graph *graph = training->graph;
    struct ht_level_sums sums;
    double if_narrow = 0;

    rating->splits = ht_count_splits(graph, training->slots, mapping);
    HT_TRY(time_step(graph->traffic, training->slots, mapping, &rating->seconds,
                     &rating->outcome.score));
    if (training->narrow[0])
        HT_TRY(time_step(graph->traffic, training->narrow[0], mapping, &if_narrow,
                         &(struct ht_score){0}));
    rating->wary_seconds = rating->seconds + NARROW_WEIGHT * if_narrow;
    HT_TRY(ht_level_sums_count(graph, training->slots, mapping, &sums));
    return ht_level_sums_cost(&sums, training->slots, &rating->outcome.cost);
}

/* A step waits for its slowest group. So while one stays split, more whole ones excuse a longer
 * time only if that rests on guessed rates. */
static bool is_worth_its_time(const struct training *training, const struct rating *rating,
                              const struct rating *plain)
{
    const enum ht_split kind = ht_worst_difference(rating->splits, plain->splits);
    const bool is_excused = ht_compare_splits(rating->splits, plain->splits) < 0 &&
                            (rating->splits.of[kind] == 0 || training->narrow[0]);

    return !ht_is_less(plain->seconds * (is_excused ? 1 + MOST_SLOWDOWN : 1), rating->seconds);
}

static bool is_better(const struct training *training, const struct rating *a)
{
    const struct rating *b = &training->rating;
    const int more_splits = ht_compare_splits(a->splits, b->splits);
    const struct rating *more_whole = more_splits < 0 ? a : b;

    if (more_splits != 0)
        return is_worth_its_time(training, more_whole, &training->old) &&
                       is_worth_its_time(training, more_whole, &training->sorted)
                   ? more_splits < 0
                   : a->seconds < b->seconds;
    if (training->objective == HIERTOPO_OBJECTIVE_DISTANCE)
        return a->outcome.cost < b->outcome.cost;
    if (training->objective != HIERTOPO_OBJECTIVE_HOPS &&
        (ht_is_less(a->wary_seconds, b->wary_seconds) ||
         ht_is_less(b->wary_seconds, a->wary_seconds)))
        return a->wary_seconds < b->wary_seconds;
    return ht_outcome_is_better(training->objective, &a->outcome, &b->outcome);
}

/* Sets *rating, unless the mapping is the best one already. */
static int consider_rated(struct training *training, const int mapping[], const char *name,
                          struct rating *rating)
{
    const size_t size = (size_t)training->slots->count * sizeof *mapping;
    const int *split = rating->splits.of;

    if (memcmp(mapping, training->best, size) == 0)
        return HIERTOPO_SUCCESS;
    HT_TRY(rate(training, mapping, rating));
    ht_log("%s: time %.4g; %d tensor groups leave a host and %d a leaf; %d expert groups a leaf",
           name, rating->seconds, split[HT_TENSOR_OVER_HOSTS], split[HT_TENSOR_OVER_LEAVES],
           split[HT_EXPERT_OVER_LEAVES]);
    if (is_better(training, rating)) {
        training->rating = *rating;
        training->has_moved = true;
        memcpy(training->best, mapping, size);
    }
    return HIERTOPO_SUCCESS;
}

static int consider(struct training *training, const int mapping[], const char *name)
{
    return consider_rated(training, mapping, name, &(struct rating){0});
}

/* The order of ranks that the vertices' mapping stands for. */
static const int *expand_trial(const struct training *training)
{
    if (training->hosts)
        ht_host_job_expand(training->hosts, training->trial);
    return training->trial;
}

/* Takes an axis out of a number, and returns the position on it. */
static int take_axis(int *number, struct ht_group_shape axis)
{
    const int position = *number / axis.stride % axis.size;

    *number = *number / axis.stride / axis.size * axis.stride + *number % axis.stride;
    return position;
}

/* The rank's number if the tensor axis varied fastest, and then the expert axis. */
static int key_of(struct ht_group_shape tensor, struct ht_group_shape expert, int rank)
{
    const int in_tensor = take_axis(&rank, tensor);

    if (expert.stride > tensor.stride)
        expert.stride /= tensor.size;

    const int in_expert = take_axis(&rank, expert);
    return (rank * expert.size + in_expert) * tensor.size + in_tensor;
}

static int compare_keys(const void *left, const void *right, void *context)
{
    const struct key_range *keys = context;

    return keys[*(const int *)left].least - keys[*(const int *)right].least;
}

static void sort_by_keys(const struct training *training, struct ht_group_shape tensor,
                         struct ht_group_shape expert)
{
    const struct ht_host_job *hosts = training->hosts;
    const int count = training->vertex_slots.count;

    for (int v = 0; v < count; v++) {
        struct key_range range = {INT_MAX, 0};

        for (int i = hosts ? hosts->first[v] : v; i < (hosts ? hosts->first[v + 1] : v + 1); i++) {
            const int key = key_of(tensor, expert, hosts ? hosts->ranks[i] : i);

            range.least = key < range.least ? key : range.least;
            range.most = key > range.most ? key : range.most;
        }
        training->keys[v] = range;
    }
    ht_old_order(count, training->sequence);
    qsort_r(training->sequence, (size_t)count, sizeof *training->sequence, compare_keys,
            training->keys);
}

/* Joins the vertices that have keys in the same block of that size. */
static int join_blocks(const struct training *training, int size, struct ht_bundles *bundles)
{
    for (int i = 0, label = 0, reach = -1; i < training->vertex_slots.count; i++) {
        const struct key_range range = training->keys[training->sequence[i]];

        label += range.least / size > reach;
        reach = range.most / size > reach ? range.most / size : reach;
        training->labels[training->sequence[i]] = label;
    }
    return ht_bundles_join(bundles, training->labels);
}

static int try_sort(struct training *training)
{
    HT_AUTO(ht_bundles_free) struct ht_bundles bundles = {0};

    ht_old_order(training->vertex_slots.count, training->sequence);
    HT_TRY(ht_bundles_create(&training->vertex_slots, training->sequence,
                             training->vertex_options.classes, training->vertex_mapping, &bundles));
    HT_TRY(ht_bundles_line_up(&bundles));
    return consider_rated(training, expand_trial(training), "sorted by switch", &training->sorted);
}

static int try_whole_groups(struct training *training, bool was_searched)
{
    const struct ht_group_shape tensor = ht_group_shape(training->graph, HT_TENSOR_PARALLEL);
    const struct ht_group_shape expert = ht_group_shape(training->graph, HT_EXPERT_PARALLEL);
    HT_AUTO(ht_bundles_free) struct ht_bundles bundles = {0};

    sort_by_keys(training, tensor, expert);
    HT_TRY(ht_bundles_create(&training->vertex_slots, training->sequence,
                             training->vertex_options.classes, training->vertex_mapping, &bundles));
    HT_TRY(join_blocks(training, tensor.size, &bundles));
    HT_TRY(join_blocks(training, tensor.size * expert.size, &bundles));
    HT_TRY(ht_bundles_line_up(&bundles));
    HT_TRY(consider(training, expand_trial(training), "whole groups in a row"));
    if (bundles.count == training->vertex_slots.count && was_searched)
        return HIERTOPO_SUCCESS; /* the search has had the same vertices */
    HT_TRY(ht_bundles_arrange(&bundles, training->vertex_graph, &training->vertex_options));
    return consider(training, expand_trial(training), "whole groups, mapped");
}

static int try_orders(struct training *training, const int searched[])
{
    HT_TRY(try_sort(training));
    if (searched)
        HT_TRY(consider(training, searched, "searched"));
    return try_whole_groups(training, searched != NULL);
}

static void free_training(struct training *training)
{
    for (int i = 0; i < HT_MAX_NARROW_SLOTS; i++)
        hiertopo_slots_free(training->narrow[i]);
    free(training->vertex_slots.order);
    free(training->trial);
    free(training->keys);
    free(training->sequence);
    free(training->labels);
}

static int prepare(struct training *training, const struct ht_host_job *hosts)
{
    training->vertex_slots = hosts ? *hosts->slots : *training->slots;
    HT_TRY(HT_ALLOC(training->vertex_slots.order, training->vertex_slots.count));
    ht_order_by_switch_names(training->slots, hosts, training->vertex_slots.order);
    HT_TRY(HT_ALLOC(training->trial, training->slots->count));
    if (training->slots->links->host_tier > 0)
        HT_TRY(ht_narrow_slots(training->slots, training->narrow));
    training->hosts = hosts;
    training->vertex_graph = hosts ? hosts->graph : training->graph;
    training->vertex_mapping = hosts ? hosts->mapping : training->trial;
    if (hosts)
        training->vertex_options.classes = hosts->classes;
    HT_TRY(HT_ALLOC(training->keys, training->vertex_slots.count));
    HT_TRY(HT_ALLOC(training->sequence, training->vertex_slots.count));
    return HT_ALLOC(training->labels, training->vertex_slots.count);
}

static void report_on(const struct training *training, hiertopo_map_report *report)
{
    const struct ht_links *links = training->slots->links;
    struct ht_mapper mapper;

    if (ht_mapper_find(training->vertex_options.mapper, &mapper) == HIERTOPO_SUCCESS)
        snprintf(report->mapper, sizeof report->mapper, "%s", mapper.name);
    if (report->kept == HIERTOPO_KEPT_NOT)
        report->kept = HIERTOPO_KEPT_NO_GAIN;
    if (training->has_moved)
        report->kept = HIERTOPO_KEPT_NOT;
    report->cost_before = training->old.outcome.cost;
    report->cost_after = training->rating.outcome.cost;
    report->before = ht_prediction_of(links, &training->old.outcome.score);
    report->after = ht_prediction_of(links, &training->rating.outcome.score);
}

int ht_map_training(const hiertopo_graph *graph, const hiertopo_slots *slots,
                    const hiertopo_map_options *options, const struct ht_host_job *hosts,
                    int mapping[], hiertopo_map_report *report)
{
    HT_AUTO(free_training)
    struct training training = {graph, slots, options->objective, .best = mapping,
                                .vertex_options = *options};
    HT_AUTO_FREE int *searched = NULL;
    const bool was_searched = hosts || ht_training_needs_search(graph, slots, options);

    if (!ht_maps_as_training(graph, slots, options, hosts != NULL))
        return HIERTOPO_SUCCESS;
    HT_TRY(prepare(&training, hosts));
    HT_TRY(HT_ALLOC(searched, slots->count));
    memcpy(searched, mapping, (size_t)slots->count * sizeof *mapping);
    ht_old_order(slots->count, mapping);
    HT_TRY(rate(&training, NULL, &training.old));
    training.rating = training.sorted = training.old;

    if (training.old.outcome.cost > 0)
        HT_TRY(try_orders(&training, was_searched ? searched : NULL));
    report_on(&training, report);
    return HIERTOPO_SUCCESS;
}
