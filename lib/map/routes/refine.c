#include "map/routes/refine.h"

#include "base/alloc.h"
#include "map/cost.h"
#include "map/order.h"
#include "map/parts.h"
#include "map/registry.h"
#include "map/routes/anneal.h"
#include "map/routes/choice.h"
#include "map/routes/embed.h"

#include <string.h>

/* The work of a round; see struct ht_schedule. */
#define BASE_WORK 1.6e8
#define WORK_PER_ARC 800
#define WORK_PER_PAIR 4e4
#define OVERHEAD_PER_ARC 1200

/* `auto` runs in every call that asks for nothing, so it stays quick. */
#define AUTO_SHARE 0.2

#define HALVINGS_A_STEP 3

static const struct {
    int rounds;
    double work;
    double heat; /* for ranks at busy links; a short round cannot cool from as high as a long one */
} efforts[] = {
    [HIERTOPO_EFFORT_FAST] = {1, 0.1, 2},
    [HIERTOPO_EFFORT_DEFAULT] = {1, 1, 2},
    [HIERTOPO_EFFORT_BEST] = {12, 2, 4},
};

struct refinement {
    struct ht_search search;
    struct ht_choice choice;
    int *chosen; /* the order of choice.best */

    /* The searches go on from the order that is best for their own goal, whether or not `auto`
     * could take it. */
    int goal; /* `hops` or `time` */
    int *start;
    struct ht_outcome at_start;
    int *trial;
    double work;
};

static void copy_order(const struct refinement *refinement, int to[], const int from[])
{
    memcpy(to, from, (size_t)refinement->search.slots->count * sizeof *to);
}

static int measure(const struct ht_search *search, const int mapping[], struct ht_outcome *outcome)
{
    struct ht_level_sums traffic;

    HT_TRY(ht_level_sums_count(search->graph, search->slots, mapping, &traffic));
    ht_level_sums_cost(&traffic, search->slots, &outcome->cost);
    return ht_score_mapping(search->graph, search->slots, mapping, &outcome->score);
}

static int consider_trial(struct refinement *refinement)
{
    const size_t size = (size_t)refinement->search.slots->count * sizeof(int);
    struct ht_outcome outcome;

    if (memcmp(refinement->trial, refinement->start, size) == 0)
        return HIERTOPO_SUCCESS;
    HT_TRY(measure(&refinement->search, refinement->trial, &outcome));
    if (ht_choice_consider(&refinement->choice, &outcome))
        copy_order(refinement, refinement->chosen, refinement->trial);
    if (ht_outcome_is_better(refinement->goal, &outcome, &refinement->at_start)) {
        refinement->at_start = outcome;
        copy_order(refinement, refinement->start, refinement->trial);
    }
    return HIERTOPO_SUCCESS;
}

/* For a trial in which vertices have changed hosts. */
static int finish_trial(struct refinement *refinement)
{
    const struct ht_search *search = &refinement->search;

    HT_TRY(ht_reorder_hosts(search->graph, search->slots, search->options, refinement->start,
                            refinement->trial));
    return consider_trial(refinement);
}

/* Anneals the trial, moving the groups of one level. The schedule's work is a part of the whole. */
static int anneal(struct refinement *refinement, enum ht_goal goal, int level, int tier_count,
                  struct ht_schedule schedule)
{
    struct ht_search *search = &refinement->search;
    struct ht_units units;

    schedule.work *= refinement->work;

    const bool for_time = goal != HT_TREE_HOPS && goal != HT_TORUS_HOPS;
    int status = ht_units_create(search, refinement->trial, level, for_time, &units);
    if (status == HIERTOPO_SUCCESS)
        status = goal == HT_CABLES ? ht_spread_over_cables(search, schedule.work, &units)
                 : goal == HT_TORUS_HOPS
                     ? ht_shorten_routes(search, schedule, &units)
                     : ht_balance_links(search, goal, tier_count, schedule, &units);
    if (status == HIERTOPO_SUCCESS)
        ht_units_apply(&units, search->slots, refinement->trial);
    ht_units_free(&units);
    return status;
}

/* The outermost level with enough groups to give a large torus its rough layout; the hosts' level
 * where these are few enough to find theirs by themselves. */
static int coarsest_level(const hiertopo_slots *slots)
{
    int level = slots->host_levels - 1;

    if (slots->group_counts[level] > 1024)
        while (level > 0 && slots->group_counts[level - 1] >= 200)
            level--;
    return level;
}

/* Large groups first, then hosts, then vertices. Each finer step starts cooler, so that it keeps
 * the layout that it is given. */
static int shorten_on_torus(struct refinement *refinement, double share)
{
    const hiertopo_slots *slots = refinement->search.slots;
    const int hosts = slots->host_levels - 1;
    const int coarsest = coarsest_level(slots);
    const bool one_each = slots->group_counts[hosts] == slots->count;
    const int steps = (hosts - coarsest + HALVINGS_A_STEP - 1) / HALVINGS_A_STEP + 1 + !one_each;
    struct ht_schedule schedule = {share / steps, 0.3, 0.03};

    copy_order(refinement, refinement->trial, refinement->start);
    for (int level = coarsest; level < hosts + HALVINGS_A_STEP; level += HALVINGS_A_STEP) {
        HT_TRY(anneal(refinement, HT_TORUS_HOPS, level < hosts ? level : hosts, 0, schedule));
        schedule = (struct ht_schedule){share / steps, 0.15, 0.02};
    }
    if (!one_each)
        HT_TRY(anneal(refinement, HT_TORUS_HOPS, slots->level_count, 0, schedule));
    return finish_trial(refinement);
}

/* Anneals the trial for the first so many tiers: its busiest link, and then the rest. */
static int balance(struct refinement *refinement, int level, int tiers, double share)
{
    const double heat = efforts[refinement->search.options->effort].heat;
    /* A whole host changes a link by much more than one rank does, and so freezes later. */
    const struct ht_schedule busiest = level < refinement->search.slots->level_count
                                           ? (struct ht_schedule){0.9 * share, 1.2, 0.05}
                                           : (struct ht_schedule){0.9 * share, heat, 0.25};

    if (refinement->goal == HIERTOPO_OBJECTIVE_HOPS)
        return anneal(refinement, HT_TREE_HOPS, level, tiers, (struct ht_schedule){share, 1, 0.1});
    HT_TRY(anneal(refinement, HT_BUSIEST, level, tiers, busiest));
    return anneal(refinement, HT_REST, level, tiers, (struct ht_schedule){0.1 * share, 0.1, 0.01});
}

/* Hosts first, then ranks. That leaves the hosts in any order under switches that are not busy, so
 * they are sorted again, down to a temperature that an idle link feels. */
static int balance_network(struct refinement *refinement, double share)
{
    const hiertopo_slots *slots = refinement->search.slots;
    const struct ht_links *links = slots->links;
    const int tiers = links->host_tier + 1;
    const int hosts = slots->host_levels - 1;
    const bool hosts_move =
        slots->group_counts[hosts] < slots->count && (tiers > 1 || links->points);
    const double part = hosts_move ? fmin(0.3, 8.0 * ht_host_count(links) / slots->count) : 0;

    if (hosts_move) {
        copy_order(refinement, refinement->trial, refinement->start);
        HT_TRY(balance(refinement, hosts, tiers, 0.8 * part * share));
        HT_TRY(finish_trial(refinement));
    }
    copy_order(refinement, refinement->trial, refinement->start);
    HT_TRY(balance(refinement, slots->level_count, tiers, (1 - part) * share));
    if (hosts_move && refinement->goal == HIERTOPO_OBJECTIVE_TIME)
        HT_TRY(anneal(refinement, HT_REST, hosts, tiers,
                      (struct ht_schedule){0.2 * part * share, 0.1, 1e-4}));
    return finish_trial(refinement);
}

/* The tiers down to the busiest link's, if that lies inside a host and serves several slots. */
static int busy_inner_tiers(const struct refinement *refinement)
{
    const hiertopo_slots *slots = refinement->search.slots;
    const int busiest = refinement->at_start.score.busiest;
    const int tier = busiest == HIERTOPO_NONE ? 0 : ht_link_tier(slots->links, busiest);

    return tier > slots->links->host_tier && tier < slots->links->tier_count &&
                   slots->links->tiers[tier].link_count < slots->count
               ? tier + 1
               : 0;
}

static int search_for_time(struct refinement *refinement, double share)
{
    const hiertopo_slots *slots = refinement->search.slots;

    refinement->goal = HIERTOPO_OBJECTIVE_TIME;
    if (ht_outcome_is_better(refinement->goal, &refinement->choice.best, &refinement->at_start)) {
        refinement->at_start = refinement->choice.best;
        copy_order(refinement, refinement->start, refinement->chosen);
    }
    if (ht_host_count(slots->links) > 1) {
        share /= busy_inner_tiers(refinement) ? 2 : 1;
        HT_TRY(balance_network(refinement, share));
    }
    if (!busy_inner_tiers(refinement))
        return HIERTOPO_SUCCESS;
    copy_order(refinement, refinement->trial, refinement->start);
    HT_TRY(balance(refinement, slots->level_count, busy_inner_tiers(refinement), share));
    return consider_trial(refinement);
}

/* A last touch to a new order. It stands unless hosts that differ inside make it worse. */
static int spread_over_cables(struct refinement *refinement)
{
    const hiertopo_slots *slots = refinement->search.slots;
    struct ht_choice *choice = &refinement->choice;
    struct ht_outcome outcome;

    if (!choice->has_moved || slots->links->host_tier == 0 || slots->links->points)
        return HIERTOPO_SUCCESS;
    copy_order(refinement, refinement->trial, refinement->chosen);
    HT_TRY(anneal(refinement, HT_CABLES, slots->host_levels - 1, 0,
                  (struct ht_schedule){.work = 0.05}));
    HT_TRY(measure(&refinement->search, refinement->trial, &outcome));
    if (!ht_outcome_is_better(HIERTOPO_OBJECTIVE_TIME, &choice->best, &outcome)) {
        choice->best = outcome;
        copy_order(refinement, refinement->chosen, refinement->trial);
    }
    return HIERTOPO_SUCCESS;
}

/* Whether most vertices have the same number of edges, as in a grid. */
static bool is_regular(const hiertopo_graph *graph)
{
    int alike = 0;

    for (int v = 1; v < graph->vertex_count; v++)
        alike += graph->first[v + 1] - graph->first[v] == graph->first[v] - graph->first[v - 1];
    return alike > graph->vertex_count / 2;
}

/* A fraction of a second, and more for a large graph, in step with the time of its first mapping.
 * That of a grid takes next to none. */
static double work_of_round(const struct ht_search *search)
{
    const hiertopo_graph *graph = search->graph;
    const double size = (double)graph->first[graph->vertex_count] + graph->vertex_count;
    const double pairs = (double)graph->vertex_count * graph->vertex_count;
    const double work = is_regular(graph) ? fmax(BASE_WORK - OVERHEAD_PER_ARC * size, BASE_WORK / 8)
                                          : fmax(BASE_WORK, WORK_PER_ARC * size);

    return fmin(work, WORK_PER_PAIR * pairs) * efforts[search->options->effort].work *
           (search->options->objective == HIERTOPO_OBJECTIVE_AUTO ? AUTO_SHARE : 1);
}

static int search_orders(struct refinement *refinement)
{
    const struct ht_search *search = &refinement->search;
    const struct ht_links *links = search->slots->links;
    const bool by_hops = search->options->objective == HIERTOPO_OBJECTIVE_HOPS;
    const int rounds = efforts[search->options->effort].rounds;
    bool found = false;

    refinement->work = work_of_round(search);
    if (links->points)
        HT_TRY(ht_embed_grid(search, refinement->trial, &found));
    if (found && search->options->classes)
        HT_TRY(ht_keep_classes(search->graph, search->slots, search->options, refinement->trial));
    if (found)
        HT_TRY(finish_trial(refinement));

    for (int round = 0; round < rounds && links->points; round++)
        HT_TRY(shorten_on_torus(refinement, by_hops ? 0.6 : 0.3));
    for (int round = 0; round < rounds && by_hops && links->host_tier > 0 && !links->points;
         round++)
        HT_TRY(balance_network(refinement, 1));
    for (int round = 0; round < rounds && !by_hops; round++)
        HT_TRY(search_for_time(refinement, links->points ? 0.5 : 1));
    return search->options->objective == HIERTOPO_OBJECTIVE_TIME ? spread_over_cables(refinement)
                                                                 : HIERTOPO_SUCCESS;
}

/* The order with the least J need not suit the links best, and a better one may differ too much for
 * swaps to reach it. So a quicker mapping is tried too, where the first step has dropped its own
 * for the old order, or has given up regular blocks for the last percent of J. */
static int consider_second_mapping(struct refinement *refinement, int kept)
{
    const struct ht_search *search = &refinement->search;
    const bool is_best = search->options->effort == HIERTOPO_EFFORT_BEST;
    hiertopo_map_options quick = *search->options;

    if (quick.objective == HIERTOPO_OBJECTIVE_AUTO || (kept != HIERTOPO_KEPT_NO_GAIN && !is_best))
        return HIERTOPO_SUCCESS;
    quick.effort = is_best ? HIERTOPO_EFFORT_DEFAULT : HIERTOPO_EFFORT_FAST;
    HT_TRY(ht_greedy_map(search->graph, search->slots, &quick, refinement->trial, NULL));
    if (quick.classes)
        HT_TRY(ht_keep_classes(search->graph, search->slots, &quick, refinement->trial));
    return consider_trial(refinement);
}

/* `auto` only checks the order of a mapper that the program has registered. */
static bool wants_search(const struct refinement *refinement)
{
    const hiertopo_map_options *options = refinement->search.options;
    struct ht_mapper mapper;

    if (refinement->at_start.score.seconds == 0 ||
        options->objective == HIERTOPO_OBJECTIVE_DISTANCE)
        return false;
    return options->objective != HIERTOPO_OBJECTIVE_AUTO ||
           (ht_mapper_find(options->mapper, &mapper) == HIERTOPO_SUCCESS && mapper.built_in &&
            (refinement->choice.has_moved || refinement->choice.held_back ||
             refinement->search.slots->links->points));
}

static int refine(struct refinement *refinement, bool may_search, const hiertopo_map_report *report)
{
    const struct ht_search *search = &refinement->search;
    const int count = search->slots->count;
    struct ht_choice *choice = &refinement->choice;

    HT_TRY(HT_ALLOC(refinement->start, count));
    HT_TRY(HT_ALLOC(refinement->trial, count));
    copy_order(refinement, refinement->trial, refinement->chosen);
    ht_old_order(count, refinement->chosen);
    ht_old_order(count, refinement->start);
    choice->old.cost = report->cost_before;
    HT_TRY(ht_score_mapping(search->graph, search->slots, NULL, &choice->old.score));
    refinement->at_start = choice->best = choice->old;
    HT_TRY(consider_trial(refinement));
    if (!may_search || !wants_search(refinement))
        return HIERTOPO_SUCCESS;
    HT_TRY(consider_second_mapping(refinement, report->kept));
    return search_orders(refinement);
}

int ht_check_objective(const hiertopo_slots *slots, int objective)
{
    if (!slots->links && objective >= HIERTOPO_OBJECTIVE_HOPS)
        return ht_fail(HIERTOPO_ERR_OPTION,
                       "the objective '%s' needs links, which only the slots of a machine have",
                       objective == HIERTOPO_OBJECTIVE_HOPS ? "hops" : "time");
    return HIERTOPO_SUCCESS;
}

int ht_refine_mapping(const hiertopo_graph *graph, const hiertopo_slots *slots,
                      const hiertopo_map_options *options, bool may_search, int mapping[],
                      hiertopo_map_report *report)
{
    const bool by_hops = options->objective == HIERTOPO_OBJECTIVE_HOPS;
    struct refinement refinement = {
        .search = {graph, slots, options, options->seed},
        .choice.objective = options->objective,
        .chosen = mapping,
        .goal = by_hops || (slots->links && slots->links->points) ? HIERTOPO_OBJECTIVE_HOPS
                                                                  : HIERTOPO_OBJECTIVE_TIME,
    };

    if (!slots->links)
        return HIERTOPO_SUCCESS;

    int status = refine(&refinement, may_search, report);
    if (status == HIERTOPO_SUCCESS)
        ht_choice_report(&refinement.choice, slots, report);
    free(refinement.start);
    free(refinement.trial);
    return status;
}
