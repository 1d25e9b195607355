#include "plan/pattern/trial.h"

#include "base/alloc.h"
#include "base/log.h"
#include "launch/describe.h"
#include "map/cost.h"
#include "plan/decide.h"
#include "plan/judge.h"
#include "traffic/pattern_traffic.h"

#include <limits.h>

#define CLEARLY_WORSE 1.1
#define UNTRIED INT_MIN

/* With fewer, nearly any order is as good as another. */
#define LEAST_HOSTS 4
#define LARGEST_HOST 128

/* A quick search will do for so many arcs, or if the traffic is so like the pattern. */
#define MANY_ARCS (1 << 18)
#define NEARLY_ALL 0.95

static int make_up_machine(int ranks, struct ht_trial_machine *made)
{
    const hiertopo_layout layout = {
        .size = sizeof layout, .ranks = ranks, .ranks_per_host = made->hosts_of};
    HT_AUTO_FREE struct ht_options *options = NULL;
    const char *defaults[HT_OPTION_COUNT];
    hiertopo_machine *machine;

    for (int row = 0; row < HT_OPTION_COUNT; row++)
        defaults[row] = ""; /* and not the user's variables, which describe another machine */
    HT_TRY(HT_ALLOC(options, 1));
    HT_TRY(ht_options_resolve(defaults, options));
    snprintf(options->node, sizeof options->node, "core:%d pu:1", made->hosts_of);
    HT_TRY(ht_machine_describe(&layout, options, false, &machine));

    const int status = hiertopo_machine_slots(machine, &made->owned);
    hiertopo_machine_free(machine);
    made->slots = made->owned;
    return status;
}

static int count_hosts(const hiertopo_slots *slots)
{
    return slots && slots->host_levels > 0 ? slots->group_counts[slots->host_levels - 1] : 1;
}

static void choose_machines(struct ht_trial *trial)
{
    int size = LARGEST_HOST;

    if (count_hosts(trial->given) > 1)
        trial->machines[trial->count++] =
            (struct ht_trial_machine){.slots = trial->given, .effort = UNTRIED};
    while (size * LEAST_HOSTS > trial->graph->vertex_count)
        size /= 2;
    for (int i = 0; i < 2 && size > 1 && count_hosts(trial->given) < LEAST_HOSTS; i++, size /= 4)
        trial->machines[trial->count++] =
            (struct ht_trial_machine){.hosts_of = size, .effort = UNTRIED};
}

/* The times of the busiest link when `run --traffic` has ordered the ranks for some basis. */
struct outcome {
    double of_traffic, of_basis;
};

static int rate(const hiertopo_graph *basis, struct ht_judge *judge, const int mapping[],
                struct outcome *outcome)
{
    struct ht_rating rating;
    struct ht_score score;

    HT_TRY(ht_judge_rate_likeliest(judge, mapping, false, &rating));
    HT_TRY(ht_score_mapping(basis, judge->slots, mapping, &score));
    *outcome = (struct outcome){judge->main_loop == HIERTOPO_NONE ? rating.in->score.seconds
                                                                  : rating.in->loop_link,
                                score.seconds};
    return HIERTOPO_SUCCESS;
}

static int try_order(const hiertopo_graph *basis, int effort, struct ht_judge *judge,
                     struct outcome *outcome)
{
    const struct ht_plan_request request = {.graph = basis,
                                            .slots = judge->slots,
                                            .options = {.size = sizeof request.options,
                                                        .mapper = "auto",
                                                        .objective = HIERTOPO_OBJECTIVE_TIME,
                                                        .effort = effort},
                                            .min_gain = HT_DEFAULT_MIN_GAIN};
    struct ht_plan plan;

    int status = ht_plan_decide(&request, &plan);
    if (status == HIERTOPO_SUCCESS)
        status = rate(basis, judge, plan.verdict == HT_REORDER ? plan.mapping : NULL, outcome);
    free(plan.mapping);
    return status;
}

static int try_on(const hiertopo_graph *graph, const hiertopo_graph *model, struct ht_match match,
                  struct ht_trial_machine *machine, bool *has_passed)
{
    const bool is_quick =
        match.likeness >= NEARLY_ALL || graph->first[graph->vertex_count] > MANY_ARCS;
    const int effort = is_quick ? HIERTOPO_EFFORT_FAST : HIERTOPO_EFFORT_DEFAULT;
    HT_AUTO(ht_judge_free) struct ht_judge judge = {0};
    struct outcome named, own;

    if (!machine->slots)
        HT_TRY(make_up_machine(graph->vertex_count, machine));
    HT_TRY(ht_judge_create(graph, machine->slots, NULL, &judge));
    HT_TRY(try_order(model, effort, &judge, &named));

    /* Traffic that is the pattern and more has no better order than the pattern alone has. */
    const double least = named.of_basis * match.even_bytes / (double)model->total_weight;
    *has_passed = named.of_traffic <= CLEARLY_WORSE * least;
    if (*has_passed)
        return HIERTOPO_SUCCESS;
    if (machine->effort != effort) {
        HT_TRY(try_order(graph, effort, &judge, &own));
        machine->effort = effort;
        machine->own = own.of_traffic;
    }
    *has_passed = named.of_traffic <= CLEARLY_WORSE * machine->own;
    ht_log("on %d hosts, the busiest link takes %.3g in the order of %s, and %.3g in its own",
           count_hosts(machine->slots), named.of_traffic,
           ht_pattern_text(&model->traffic->pattern).text, machine->own);
    return HIERTOPO_SUCCESS;
}

int ht_trial_run(struct ht_trial *trial, const struct ht_guess *guess, bool *has_passed)
{
    struct ht_traffic traffic;
    hiertopo_graph *model;
    int status = HIERTOPO_SUCCESS;

    if (trial->count == 0)
        choose_machines(trial);
    HT_TRY(ht_pattern_traffic(&guess->pattern, &traffic));
    HT_TRY(ht_graph_of_traffic(&traffic, &model));
    *has_passed = true;
    for (int i = 0; i < trial->count && *has_passed && status == HIERTOPO_SUCCESS; i++)
        status = try_on(trial->graph, model, guess->match, &trial->machines[i], has_passed);
    hiertopo_graph_free(model);
    return status;
}

void ht_trial_free(struct ht_trial *trial)
{
    for (int i = 0; i < trial->count; i++)
        hiertopo_slots_free(trial->machines[i].owned);
}
