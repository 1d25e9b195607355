/* More effort never gives a worse result, by the definitions in jobs.c. */
#include "jobs.h"
#include "support/support.h"

#include "map/grid/choice.h"
#include "map/map.h"

#include <math.h>

#define MOST_RANKS 1500
#define RATES "host=10,switch1=60,switch2=200"

static const double rates[3] = {10, 60, 200};

static const int efforts[] = {HIERTOPO_EFFORT_FAST, HIERTOPO_EFFORT_DEFAULT, HIERTOPO_EFFORT_BEST};

enum way {
    AS_GRAPH,
    WITH_CLASSES,
    AS_GRID,
    WHOLE_HOSTS,
    BY_SCOTCH,
    WAY_COUNT
};

struct problem {
    struct job job;
    struct ht_grid grid;
    hiertopo_graph *graph;
    enum way way;
};

/* Its cells have the numbers that they have in MPI. */
static struct edges edges_of_grid(const struct ht_grid *grid)
{
    struct edges edges = {.vertex_count = ht_grid_cell_count(grid)};

    for (int d = grid->ndims - 1, stride = 1; d >= 0; stride *= grid->dims[d--]) {
        for (int cell = 0; cell < edges.vertex_count; cell++) {
            const int at = cell / stride % grid->dims[d], next = (at + 1) % grid->dims[d];

            if (next > 0 || grid->periods[d])
                add_edge(&edges, cell, cell + (next - at) * stride, grid->weights[d]);
        }
    }
    return edges;
}

static void map(const struct problem *problem, int objective, int effort, int mapping[])
{
    hiertopo_map_options options = {.size = sizeof options,
                                    .mapper = "greedy",
                                    .threads = 1,
                                    .objective = objective,
                                    .effort = effort};
    int classes[MOST_RANKS], by_slot[MOST_RANKS];
    struct ht_grid_choice choice;

    for (int v = 0; v < problem->job.size; v++)
        classes[v] = v % 5 == 0;
    options.classes = problem->way == WITH_CLASSES ? classes : NULL;
#ifdef HT_HAVE_SCOTCH
    options.mapper = problem->way == BY_SCOTCH ? "scotch" : "greedy";
#endif
    if (problem->way != AS_GRID) {
        assert_success(ht_map(problem->graph, problem->job.slots, &options,
                              problem->way == WHOLE_HOSTS, mapping, NULL));
        return;
    }
    assert_success(ht_grid_choose(&problem->grid, problem->job.slots, &options, &choice, by_slot));
    ht_old_order(problem->job.size, mapping);
    for (int slot = 0; choice.report.kept == HIERTOPO_KEPT_NOT && slot < problem->job.size; slot++)
        mapping[choice.in_blocks ? ht_blocks_cell(&problem->grid, &choice.blocks, by_slot[slot])
                                 : by_slot[slot]] = slot;
}

/* `auto` may trade J for time, but never the other way. */
static double judge(const struct problem *problem, int objective, const int mapping[])
{
    struct ht_score score;
    int64_t cost;

    assert_success(hiertopo_map_cost(problem->graph, problem->job.slots, mapping, &cost));
    if (objective == HIERTOPO_OBJECTIVE_DISTANCE)
        return (double)cost;
    if (objective == HIERTOPO_OBJECTIVE_HOPS)
        return job_hops(&problem->job, problem->graph, mapping);
    if (!problem->job.plan.dims[0])
        return job_seconds(&problem->job, problem->graph, mapping, rates);
    assert_success(ht_score_mapping(problem->graph, problem->job.slots, mapping, &score));
    return score.seconds;
}

/* Returns the result of the last effort over that of the first. */
static double check_efforts(const struct problem *problem, int objective, int count, int seed)
{
    double results[HT_COUNT(efforts)];
    int mapping[MOST_RANKS];

    for (int i = 0; i < count; i++) {
        map(problem, objective, efforts[i], mapping);
        results[i] = judge(problem, objective, mapping);
        if (i > 0 && results[i] > results[i - 1] * (1 + 1e-8))
            stop_test("seed %d, objective %d: effort %d gives %g after %g", seed, objective,
                      efforts[i], results[i], results[i - 1]);
    }
    return results[count - 1] / results[0];
}

static void free_problem(struct problem *problem)
{
    hiertopo_graph_free(problem->graph);
    free_job(&problem->job);
}

/* A grid or a mesh, on a torus, on whole leaves, or on the nodes that other jobs have left. */
static struct problem random_problem(enum way way, int longest, uint64_t random)
{
    struct problem problem = {.grid.ndims = 2 + random_below(&random, 2), .way = way};
    struct job_plan plan = {.per_host = 2 + random_below(&random, longest), .rates = RATES};
    struct ht_grid *grid = &problem.grid;

    for (int d = 0; d < grid->ndims; d++) {
        grid->dims[d] = 3 + random_below(&random, longest - 2);
        grid->periods[d] = random_below(&random, 2);
        grid->weights[d] = 2 + 2 * random_below(&random, 4);
    }
    while (ht_grid_cell_count(grid) % plan.per_host != 0)
        plan.per_host--;
    plan.hosts = ht_grid_cell_count(grid) / plan.per_host;
    plan.busy = 0.3 * random_below(&random, 4);
    plan.round_robin = random_below(&random, 2);
    if (random_below(&random, 4) == 0)
        plan.dims[0] = plan.dims[1] = 2 + (int)sqrt(plan.hosts);
    problem.job = make_job(plan, &random);

    struct edges edges = way == AS_GRID || random_below(&random, 3)
                             ? edges_of_grid(grid)
                             : generate_mesh(problem.job.size, 2, &random);
    problem.graph = finish_graph(&edges, way == AS_GRID ? NULL : &random);
    return problem;
}

/* Returns the product of what check_efforts() does. */
static double check_random_problems(int objective, int problem_count, int longest, int effort_count)
{
    double product = 1;

    for (int seed = 1000 * objective; seed < 1000 * objective + problem_count; seed++) {
        struct problem problem = random_problem(seed % WAY_COUNT, longest, (uint64_t)seed);

        product *= check_efforts(&problem, objective, effort_count, seed);
        free_problem(&problem);
    }
    return product;
}

/* On the whole it is better. */
static void default_is_no_worse_than_fast(void **state)
{
    (void)state;
    assert_true(check_random_problems(HIERTOPO_OBJECTIVE_DISTANCE, 60, 8, 2) < 1);
    assert_true(check_random_problems(HIERTOPO_OBJECTIVE_AUTO, 20, 8, 2) < 1);
    check_random_problems(HIERTOPO_OBJECTIVE_HOPS, 5, 8, 2);
    check_random_problems(HIERTOPO_OBJECTIVE_TIME, 10, 8, 2);
}

/* The search's work grows with the square of so few ranks. */
static void best_is_no_worse_than_default(void **state)
{
    (void)state;
    check_random_problems(HIERTOPO_OBJECTIVE_DISTANCE, 20, 6, 3);
    check_random_problems(HIERTOPO_OBJECTIVE_AUTO, 5, 4, 3);
    check_random_problems(HIERTOPO_OBJECTIVE_HOPS, 1, 4, 3);
    check_random_problems(HIERTOPO_OBJECTIVE_TIME, 2, 4, 3);
}

/* Ragged hosts have less J here. A block of 2 x 3 x 1 has 2 x 3 edges of weight 3 and 2 x (2 + 6)
 * of weight 2, of which half goes each way. */
static void time_is_no_longer_than_in_blocks(void **state)
{
    uint64_t random = 0;
    struct problem problem = {
        .job = make_job((struct job_plan){.hosts = 240,
                                          .per_host = 6,
                                          .rates = "host=10,switch1=1G,switch2=1G"},
                        &random),
        .grid = {3, {10, 12, 12}, {false}, {3, 2, 2}},
    };
    struct edges edges = edges_of_grid(&problem.grid);
    int mapping[MOST_RANKS];
    (void)state;

    problem.graph = finish_graph(&edges, NULL);
    for (int i = 0; i < 4; i++) {
        problem.way = i < 2 ? AS_GRAPH : AS_GRID;
        map(&problem, HIERTOPO_OBJECTIVE_TIME, efforts[i % 2], mapping);
        assert_true(job_seconds(&problem.job, problem.graph, mapping, (double[]){10, 1e9, 1e9}) <=
                    50 / 2.0 / 10);
    }
    free_problem(&problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_is_no_worse_than_fast),
        cmocka_unit_test(best_is_no_worse_than_default),
        cmocka_unit_test(time_is_no_longer_than_in_blocks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
