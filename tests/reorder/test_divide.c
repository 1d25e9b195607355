/* The pure parts of the modes. */
#include "map/divide/edges.h"
#include "map/slots.h"
#include "simulate.h"
#include "support/support.h"

#define MOST 600
#define LEVELS 4

/* Ranks on switches, hosts, packages and cores, and the edges among them. */
struct job {
    int size;
    int ids[MOST][LEVELS];
    int edge_count;
    struct ht_edge edges[8 * MOST];
};

static const int64_t costs[LEVELS] = {300, 100, 10, 1};

/* Hosts of 1 to `largest` ranks, 5 under a switch, whose ranks are scattered. */
static void place_at_random(struct job *job, int largest, uint64_t *random)
{
    int ranks[MOST];

    random_permutation(random, job->size, ranks);
    for (int placed = 0, host = 0; placed < job->size; host++) {
        int count = 1 + random_below(random, largest);
        for (int core = 0; core < count && placed < job->size; core++) {
            int *ids = job->ids[ranks[placed++]];
            ids[0] = host / 5, ids[1] = host, ids[2] = core % 2, ids[3] = core;
        }
    }
}

static void place_in_order(struct job *job, int host_size)
{
    for (int rank = 0; rank < job->size; rank++) {
        job->ids[rank][1] = rank / host_size;
        job->ids[rank][3] = rank;
    }
}

/* A ring through each run of `length` vertices. */
static void add_rings(struct job *job, const int vertices[], int length)
{
    for (int i = 0; i < job->size; i++)
        job->edges[job->edge_count++] =
            (struct ht_edge){vertices[i], vertices[i - i % length + (i + 1) % length], 1};
}

static int64_t cost_of(const struct job *job, const int mapping[])
{
    int64_t sum = 0;

    for (const struct ht_edge *edge = job->edges; edge < job->edges + job->edge_count; edge++) {
        const int *a = job->ids[mapping[edge->source]];
        const int *b = job->ids[mapping[edge->destination]];
        int level = 0;

        while (level < LEVELS && a[level] == b[level])
            level++;
        sum += level < LEVELS ? edge->weight * costs[level] : 0;
    }
    return sum;
}

static void pose(const struct job *job, hiertopo_graph **graph, hiertopo_slots **slots)
{
    int64_t leaving;

    assert_success(
        ht_graph_among(job->size, NULL, job->edges, (size_t)job->edge_count, graph, &leaving));
    assert_success(hiertopo_slots_create(job->size, LEVELS, costs, &job->ids[0][0], slots));
    (*slots)->host_levels = 2;
    ht_slots_collapse(*slots);
}

static int64_t centralized_cost(const struct job *job)
{
    hiertopo_graph *graph;
    hiertopo_slots *slots;
    int mapping[MOST];

    pose(job, &graph, &slots);
    assert_success(hiertopo_map(graph, slots, NULL, mapping, NULL));
    hiertopo_graph_free(graph);
    hiertopo_slots_free(slots);
    return cost_of(job, mapping);
}

/* Also checks what holds for any job: a permutation, a true report, and no rise in cost. */
static hiertopo_map_report run(const struct job *job, const char *mapper, int mapping[])
{
    const hiertopo_map_options options = {.size = sizeof options, .mapper = mapper};
    int identity[MOST], uses[MOST] = {0};
    struct simulation simulation;
    hiertopo_graph *graph;
    hiertopo_slots *slots;

    pose(job, &graph, &slots);
    assert_success(simulate_distributed(graph, slots, &options, mapping, &simulation));
    hiertopo_graph_free(graph);
    hiertopo_slots_free(slots);

    for (int v = 0; v < job->size; v++) {
        identity[v] = v;
        assert_in_range(mapping[v], 0, job->size - 1);
        assert_int_equal(uses[mapping[v]]++, 0);
    }
    assert_int_equal(simulation.report.cost_before, cost_of(job, identity));
    assert_int_equal(simulation.report.cost_after, cost_of(job, mapping));
    if (simulation.report.kept == HIERTOPO_KEPT_NOT)
        assert_true(simulation.report.cost_after < simulation.report.cost_before);
    else
        assert_memory_equal(mapping, identity, (size_t)job->size * sizeof *mapping);
    return simulation.report;
}

static void any_job_gets_a_valid_mapping_and_the_same_one_again(void **state)
{
    uint64_t random = 1;
    (void)state;

    for (int trial = 0; trial < 40; trial++) {
        struct job job = {.size = 1 + trial * trial / 16};
        int mapping[MOST], again[MOST];

        place_at_random(&job, 1 + trial % 9, &random);
        job.edge_count = random_below(&random, 3 * job.size);
        for (int e = 0; e < job.edge_count; e++) {
            job.edges[e].source = random_below(&random, job.size);
            job.edges[e].destination = random_below(&random, job.size);
            job.edges[e].weight = (int64_t)random_below(&random, 50) << trial;
        }
        run(&job, NULL, mapping);
        run(&job, NULL, again);
        assert_memory_equal(mapping, again, (size_t)job.size * sizeof *mapping);
    }
}

static void rings_that_fit_the_hosts_are_found_and_then_kept(void **state)
{
    static const int host_counts[] = {2, 3, 11, 36, 75};
    uint64_t random = 2;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(host_counts); i++) {
        struct job job = {.size = 8 * host_counts[i]};
        int vertices[MOST], mapping[MOST];

        place_in_order(&job, 8);
        random_permutation(&random, job.size, vertices);
        add_rings(&job, vertices, 8);
        assert_int_equal(run(&job, NULL, mapping).cost_after, job.size * costs[3]);

        job.edge_count = 0;
        for (int v = 0; v < job.size; v++)
            vertices[v] = v;
        add_rings(&job, vertices, 8);
        assert_int_equal(run(&job, NULL, mapping).kept, HIERTOPO_KEPT_NO_GAIN);
    }
}

/* It works for one seed, and otherwise changes nothing. */
static int fickle(const hiertopo_graph *graph, const hiertopo_slots *slots,
                  const hiertopo_map_options *options, int mapping[], void *context)
{
    (void)context;
    return options->seed == 2 ? hiertopo_map(graph, slots, NULL, mapping, NULL) : HIERTOPO_SUCCESS;
}

static void the_best_try_wins(void **state)
{
    struct job job = {.size = 16};
    int vertices[MOST], mapping[MOST];
    uint64_t random = 3;
    (void)state;

    place_in_order(&job, 4);
    random_permutation(&random, job.size, vertices);
    add_rings(&job, vertices, 4);
    assert_success(hiertopo_mapper_register("fickle", fickle, NULL));

    hiertopo_map_report report = run(&job, "fickle", mapping);
    assert_string_equal(report.mapper, "fickle");
    assert_int_equal(report.cost_after, job.size * costs[3]);
}

static void a_small_job_costs_no_more_than_centralized(void **state)
{
    uint64_t random = 4;
    (void)state;

    for (int size = 20; size <= 200; size += 20) {
        struct job job = {.size = size};
        int vertices[MOST], mapping[MOST];

        place_at_random(&job, 12, &random);
        for (int ring = 0; ring < 2; ring++) {
            random_permutation(&random, size, vertices);
            add_rings(&job, vertices, 10);
        }
        assert_true(run(&job, NULL, mapping).cost_after <= centralized_cost(&job));
    }
}

static void a_hosts_graph_has_its_own_edges(void **state)
{
    const int members[] = {1, 4, 6};
    const struct ht_edge edges[] = {{1, 6, 5}, {6, 1, 2}, {4, 5, 30}, {6, 0, 400}, {4, 4, 9}};
    const struct ht_edge too_heavy[] = {{1, 0, INT64_MAX}, {4, 0, 1}};
    hiertopo_graph *graph;
    const int *neighbors;
    const int64_t *weights;
    int64_t leaving;
    (void)state;

    assert_success(ht_graph_among(3, members, edges, HT_COUNT(edges), &graph, &leaving));
    assert_int_equal(leaving, 430);
    assert_int_equal(hiertopo_graph_neighbors(graph, 1, NULL, NULL), 0);
    assert_int_equal(hiertopo_graph_neighbors(graph, 0, &neighbors, &weights), 1);
    assert_int_equal(neighbors[0], 2);
    assert_int_equal(weights[0], 7);
    hiertopo_graph_free(graph);

    assert_fails(ht_graph_among(3, members, too_heavy, 2, &graph, &leaving), HIERTOPO_ERR_LIMIT,
                 "leaves a host");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_job_gets_a_valid_mapping_and_the_same_one_again),
        cmocka_unit_test(rings_that_fit_the_hosts_are_found_and_then_kept),
        cmocka_unit_test(the_best_try_wins),
        cmocka_unit_test(a_small_job_costs_no_more_than_centralized),
        cmocka_unit_test(a_hosts_graph_has_its_own_edges),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
