/* What each objective promises, scored by the definitions in jobs.c. */
#include "jobs.h"
#include "simulate.h"
#include "support/support.h"

#include "map/cost.h"
#include "map/graph.h"
#include "map/grid/choice.h"

#include <math.h>
#include <string.h>

#define MOST_RANKS 256
#define RATES "host=10,switch1=25,switch2=40"

static const double rates[3] = {10, 25, 40};

static const struct job_plan plans[] = {
    {.hosts = 12, .busy = 0.95, .per_host = 4, .rates = RATES},
    {.hosts = 24, .busy = 0.5, .per_host = 2, .round_robin = true, .rates = RATES},
    {.dims = {4, 3, 4}, .per_host = 1},
    {.dims = {9, 8}, .hosts = 16, .busy = 0.7, .per_host = 3, .round_robin = true},
};

static hiertopo_map_options options_for(int objective)
{
    return (hiertopo_map_options){.size = sizeof(hiertopo_map_options),
                                  .effort = HIERTOPO_EFFORT_FAST,
                                  .objective = objective};
}

static void assert_near(double value, double expected)
{
    if (fabs(value - expected) > 1e-9 * expected)
        stop_test("%.12g, expected %.12g", value, expected);
}

static void check_prediction(const struct job *job, const hiertopo_graph *graph,
                             const int mapping[], int64_t cost,
                             const hiertopo_prediction *prediction)
{
    int64_t expected;

    assert_success(hiertopo_map_cost(graph, job->slots, mapping, &expected));
    assert_int_equal(cost, expected);
    assert_near(prediction->hops, job_hops(job, graph, mapping));
    if (!job->plan.dims[0])
        assert_near(prediction->seconds, job_seconds(job, graph, mapping, rates));
}

/* Every graph here is shuffled or badly numbered, so each objective has something to gain. */
static void check_report(const struct job *job, const hiertopo_graph *graph, int objective,
                         const int mapping[], const hiertopo_map_report *report)
{
    check_prediction(job, graph, NULL, report->cost_before, &report->before);
    check_prediction(job, graph, mapping, report->cost_after, &report->after);
    assert_int_equal(report->kept, HIERTOPO_KEPT_NOT);
    if (objective == HIERTOPO_OBJECTIVE_HOPS)
        assert_true(report->after.hops < report->before.hops);
    if (objective == HIERTOPO_OBJECTIVE_AUTO || objective == HIERTOPO_OBJECTIVE_DISTANCE)
        assert_true(report->cost_after < report->cost_before);
    if (objective == HIERTOPO_OBJECTIVE_AUTO || objective == HIERTOPO_OBJECTIVE_TIME)
        assert_true(report->after.seconds <= report->before.seconds);
}

typedef void way_to_map(const hiertopo_graph *graph, const hiertopo_slots *slots,
                        const hiertopo_map_options *options, int mapping[],
                        hiertopo_map_report *report);

static void map_centrally(const hiertopo_graph *graph, const hiertopo_slots *slots,
                          const hiertopo_map_options *options, int mapping[],
                          hiertopo_map_report *report)
{
    report->size = sizeof *report;
    assert_success(hiertopo_map(graph, slots, options, mapping, report));
}

static hiertopo_map_options with_defaults(hiertopo_map_options options)
{
    options.mapper = "auto";
    options.threads = 1;
    return options;
}

static void map_distributed(const hiertopo_graph *graph, const hiertopo_slots *slots,
                            const hiertopo_map_options *options, int mapping[],
                            hiertopo_map_report *report)
{
    const hiertopo_map_options complete = with_defaults(*options);
    struct simulation simulation;

    assert_success(simulate_distributed(graph, slots, &complete, mapping, &simulation));
    *report = simulation.report;
}

static const struct ht_grid grid = {2, {8, 6}, {true, true}, {2, 20}};

static hiertopo_graph *graph_of_grid(void)
{
    struct edges edges = generate_product((struct axis[]){{48, AXIS_CLIQUE, 1}, {0}});

    for (struct edge *edge = edges.list; edge < edges.list + edges.count; edge++) {
        const int rows = abs(edge->a / 6 - edge->b / 6);
        const int columns = abs(edge->a % 6 - edge->b % 6);

        edge->weight = columns == 0 && (rows == 1 || rows == 7)      ? grid.weights[0]
                       : rows == 0 && (columns == 1 || columns == 5) ? grid.weights[1]
                                                                     : 0;
    }
    return finish_graph(&edges, NULL);
}

static void map_as_grid(const hiertopo_graph *graph, const hiertopo_slots *slots,
                        const hiertopo_map_options *options, int mapping[],
                        hiertopo_map_report *report)
{
    const hiertopo_map_options complete = with_defaults(*options);
    struct ht_grid_choice choice;
    int by_slot[MOST_RANKS];

    assert_success(ht_grid_choose(&grid, slots, &complete, &choice, by_slot));
    assert_int_equal(choice.report.kept, HIERTOPO_KEPT_NOT);
    for (int slot = 0; slot < graph->vertex_count; slot++)
        mapping[choice.in_blocks ? ht_blocks_cell(&grid, &choice.blocks, by_slot[slot])
                                 : by_slot[slot]] = slot;
    *report = choice.report;
}

/* Also, `hops` and `time` are never worse than `distance` by their own measure, and on the whole
 * they are better. */
static void check_objectives(way_to_map *map, const struct job_plan *first, size_t count)
{
    double hops = 1;
    double seconds = 1;

    for (size_t i = 0; i < count; i++) {
        uint64_t random = i;
        struct job job = make_job(first[i], &random);
        struct edges edges =
            i % 2 ? generate_power_law(job.size, &random) : generate_mesh(job.size, 2, &random);
        hiertopo_graph *graph = finish_graph(&edges, &random);
        hiertopo_map_report reports[4];
        int mapping[MOST_RANKS];

        if (map == map_as_grid) {
            hiertopo_graph_free(graph);
            graph = graph_of_grid();
        }
        for (int objective = 0; objective < 4; objective++) {
            const hiertopo_map_options options = options_for(objective);

            map(graph, job.slots, &options, mapping, &reports[objective]);
            check_report(&job, graph, objective, mapping, &reports[objective]);
        }

        const hiertopo_prediction *plain = &reports[HIERTOPO_OBJECTIVE_DISTANCE].after;
        assert_true(reports[HIERTOPO_OBJECTIVE_HOPS].after.hops <= plain->hops);
        assert_true(reports[HIERTOPO_OBJECTIVE_TIME].after.seconds <= plain->seconds);
        hops *= reports[HIERTOPO_OBJECTIVE_HOPS].after.hops / plain->hops;
        seconds *= reports[HIERTOPO_OBJECTIVE_TIME].after.seconds / plain->seconds;
        hiertopo_graph_free(graph);
        free_job(&job);
    }
    assert_true(hops < 1 && seconds < 1);
}

static void centrally(void **state)
{
    (void)state;
    check_objectives(map_centrally, plans, HT_COUNT(plans));
}

static void distributed(void **state)
{
    (void)state;
    check_objectives(map_distributed, plans, HT_COUNT(plans));
}

static void for_a_grid(void **state)
{
    (void)state;
    check_objectives(map_as_grid, plans + 1, HT_COUNT(plans) - 1);
}

static void classes_hold_and_results_repeat(void **state)
{
    (void)state;

    for (size_t i = 0; i < 2 * HT_COUNT(plans); i++) {
        uint64_t random = i;
        struct job job = make_job(plans[i / 2], &random);
        struct edges edges =
            generate_product((struct axis[]){{12, AXIS_RING, 3}, {4, AXIS_RING, 2}, {0}});
        hiertopo_graph *graph = finish_graph(&edges, &random);
        hiertopo_map_options options =
            options_for(i % 2 ? HIERTOPO_OBJECTIVE_TIME : HIERTOPO_OBJECTIVE_HOPS);
        int classes[MOST_RANKS], mapping[MOST_RANKS], again[MOST_RANKS];
        hiertopo_map_report report;

        for (int v = 0; v < job.size; v++)
            classes[v] = v == 0 ? -1 : v < 30;
        options.classes = classes;
        map_centrally(graph, job.slots, &options, mapping, &report);
        check_report(&job, graph, options.objective, mapping, &report);
        for (int v = 0; v < job.size; v++)
            assert_int_equal(classes[mapping[v]], classes[v]);
        map_centrally(graph, job.slots, &options, again, &report);
        assert_memory_equal(mapping, again, (size_t)job.size * sizeof *mapping);
        hiertopo_graph_free(graph);
        free_job(&job);
    }
}

static double least_seconds(const struct job *job, const hiertopo_graph *graph, int mapping[],
                            int placed)
{
    double least = placed == job->size ? job_seconds(job, graph, mapping, rates) : INFINITY;

    for (int v = placed; v < job->size; v++) {
        const int slot = mapping[v];

        mapping[v] = mapping[placed];
        mapping[placed] = slot;
        least = fmin(least, least_seconds(job, graph, mapping, placed + 1));
        mapping[placed] = mapping[v];
        mapping[v] = slot;
    }
    return least;
}

static void time_finds_the_best_of_all_orders_of_six(void **state)
{
    const hiertopo_map_options options = options_for(HIERTOPO_OBJECTIVE_TIME);
    (void)state;

    for (uint64_t seed = 0; seed < 20; seed++) {
        uint64_t random = seed;
        struct job job =
            make_job((struct job_plan){.hosts = 3, .per_host = 2, .rates = RATES}, &random);
        struct edges edges = generate_dense(job.size, &random);
        hiertopo_graph *graph = finish_graph(&edges, NULL);
        hiertopo_map_report report;
        int mapping[MOST_RANKS];

        map_centrally(graph, job.slots, &options, mapping, &report);
        assert_near(report.after.seconds, least_seconds(&job, graph, mapping, 0));
        hiertopo_graph_free(graph);
        free_job(&job);
    }
}

/* Two hosts of two. Now 10 bytes go each way; the orders with less J send 12 or 14 one way. */
static void auto_keeps_an_order_that_is_faster(void **state)
{
    const int sources[] = {0, 3, 0, 2};
    const int destinations[] = {2, 1, 1, 3};
    const int64_t bytes[] = {10, 10, 6, 6};
    uint64_t random = 0;
    struct job job =
        make_job((struct job_plan){.hosts = 2, .per_host = 2, .rates = "host=2"}, &random);
    hiertopo_map_options options = options_for(HIERTOPO_OBJECTIVE_DISTANCE);
    hiertopo_map_report report;
    hiertopo_graph *graph;
    int mapping[4];
    (void)state;

    assert_success(
        hiertopo_graph_create_directed(4, 4, sources, destinations, bytes, NULL, &graph));
    map_centrally(graph, job.slots, &options, mapping, &report);
    assert_true(report.before.seconds == 5 && report.after.seconds == 6);

    options.objective = HIERTOPO_OBJECTIVE_AUTO;
    map_centrally(graph, job.slots, &options, mapping, &report);
    assert_int_equal(report.kept, HIERTOPO_KEPT_SLOWER);
    assert_memory_equal(mapping, ((int[]){0, 1, 2, 3}), sizeof mapping);
    assert_true(report.after.seconds == 5 && report.cost_after == report.cost_before);
    hiertopo_graph_free(graph);
    free_job(&job);
}

/* By the default rates the hosts' links are the busiest, but the leaves may be slower than that. */
static void auto_does_not_load_a_switch_on_a_guess(void **state)
{
    static const double only_leaves[3] = {INFINITY, 1, INFINITY};
    (void)state;

    for (uint64_t seed = 0; seed < 5; seed++) {
        uint64_t random = seed;
        struct job job = make_job((struct job_plan){.hosts = 64, .per_host = 4}, &random);
        struct edges edges = generate_mesh(job.size, 3, &random);
        hiertopo_graph *graph = finish_graph(&edges, &random);
        hiertopo_map_options options = options_for(HIERTOPO_OBJECTIVE_DISTANCE);
        hiertopo_map_report report;
        int plain[MOST_RANKS], chosen[MOST_RANKS];

        map_centrally(graph, job.slots, &options, plain, &report);
        options.objective = HIERTOPO_OBJECTIVE_AUTO;
        map_centrally(graph, job.slots, &options, chosen, &report);
        assert_true(job_seconds(&job, graph, chosen, only_leaves) <=
                    job_seconds(&job, graph, plain, only_leaves));
        hiertopo_graph_free(graph);
        free_job(&job);
    }
}

/* On 5 x 5, from 0,0 and from 1,0 to 4,2: both wrap around, turn at 4,0, and share its link. */
static void routes_take_the_short_way_dimension_by_dimension(void **state)
{
    const hiertopo_map_options options = options_for(HIERTOPO_OBJECTIVE_DISTANCE);
    uint64_t random = 0;
    struct job job =
        make_job((struct job_plan){.dims = {5, 5}, .per_host = 1, .rates = "torus=2"}, &random);
    hiertopo_map_report report;
    hiertopo_graph *graph;
    int mapping[25];
    (void)state;

    assert_success(hiertopo_graph_create_directed(25, 3, (int[]){0, 1, 4}, (int[]){14, 14, 9},
                                                  (int64_t[]){6, 4, 2}, NULL, &graph));
    map_centrally(graph, job.slots, &options, mapping, &report);
    assert_near(report.before.hops, 6 * 3 + 4 * 4 + 2);
    assert_near(report.before.seconds, (6 + 4 + 2) / 2.0);
    assert_string_equal(report.before.link, "torus link from 4,0 along dimension 1");
    hiertopo_graph_free(graph);
    free_job(&job);
}

/* Each leaf has two cables, and a host's traffic comes down the one of its number's parity. Four
 * cliques fill the leaves, and a few of their members talk to other leaves. */
static void time_spreads_a_leaf_over_its_cables(void **state)
{
    const hiertopo_map_options options = options_for(HIERTOPO_OBJECTIVE_TIME);
    (void)state;

    for (uint64_t seed = 0; seed < 5; seed++) {
        uint64_t random = seed;
        struct job job = make_job(
            (struct job_plan){.hosts = 64, .per_host = 1, .rates = "host=10,switch1=20"}, &random);
        struct edges edges = generate_product(
            (struct axis[]){{NODES_PER_LEAF, AXIS_CLIQUE, 100}, {4, AXIS_RING, 1}, {0}});
        const int64_t *weights;
        const int *neighbors;
        hiertopo_map_report report;
        int mapping[64];
        int arriving[4][2] = {{0}};

        for (size_t e = 0; e < edges.count; e++)
            edges.list[e].weight *= edges.list[e].weight > 1 || random_below(&random, 4) == 0;

        hiertopo_graph *graph = finish_graph(&edges, &random);
        map_centrally(graph, job.slots, &options, mapping, &report);
        for (int v = 0; v < job.size; v++)
            for (int i = hiertopo_graph_neighbors(graph, v, &neighbors, &weights) - 1; i >= 0; i--)
                arriving[mapping[v] / NODES_PER_LEAF][mapping[v] % 2] += weights[i] == 1;
        for (int leaf = 0; leaf < 4; leaf++)
            assert_in_range(abs(arriving[leaf][0] - arriving[leaf][1]), 0, 2);
        hiertopo_graph_free(graph);
        free_job(&job);
    }
}

/* Training in blocks: each leaf has the ring of one pipeline stage, and all 16 of its hosts send
 * both ways along the pipeline. Half rings of two stages have the same J and the same busiest leaf,
 * but only 4 leaves are that busy instead of 6. */
static void time_breaks_a_tie_by_the_other_links(void **state)
{
    const hiertopo_map_options options = options_for(HIERTOPO_OBJECTIVE_TIME);
    uint64_t random = 0;
    struct job job = make_job(
        (struct job_plan){.hosts = 128, .per_host = 2, .rates = "host=100,switch1=10"}, &random);
    struct edges edges = generate_product(
        (struct axis[]){{2, AXIS_LINE, 100}, {16, AXIS_RING, 4}, {8, AXIS_LINE, 1}, {0}});
    hiertopo_graph *graph = finish_graph(&edges, NULL);
    hiertopo_map_report report;
    int mapping[MOST_RANKS];
    struct ht_score before, after;
    (void)state;

    map_centrally(graph, job.slots, &options, mapping, &report);
    assert_success(ht_score_mapping(graph, job.slots, NULL, &before));
    assert_success(ht_score_mapping(graph, job.slots, mapping, &after));
    assert_true(after.seconds == before.seconds && after.rest < before.rest);
    hiertopo_graph_free(graph);
    free_job(&job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(centrally),
        cmocka_unit_test(distributed),
        cmocka_unit_test(for_a_grid),
        cmocka_unit_test(classes_hold_and_results_repeat),
        cmocka_unit_test(time_finds_the_best_of_all_orders_of_six),
        cmocka_unit_test(auto_keeps_an_order_that_is_faster),
        cmocka_unit_test(auto_does_not_load_a_switch_on_a_guess),
        cmocka_unit_test(routes_take_the_short_way_dimension_by_dimension),
        cmocka_unit_test(time_breaks_a_tie_by_the_other_links),
        cmocka_unit_test(time_spreads_a_leaf_over_its_cables),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
