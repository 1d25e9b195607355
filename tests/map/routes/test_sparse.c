/* Small, sparse problems, where links fall idle and weights lie far apart. They run with
 * floating-point traps, and with the annealers' sums checked against a fresh count. */
#include "jobs.h"
#include "support/support.h"

#include "map/map.h"

#define MOST_RANKS 64
#define PROBLEMS 1500

static const double rates[3] = {10, 25, 40};

static struct job random_job(uint64_t *random)
{
    static const char *const nodes[] = {NULL, "pack:2 core:4 pu:1", "pack:4 l3:2 core:1 pu:1"};
    static const char *const all_rates[] = {
        "host=10,switch1=25,switch2=40", "", "core=1G,l3cache=2G",
        "host=1e18,switch=1,torus=1,package=1", "host=1,switch=1e18,torus=1e18,package=1e18"};
    struct job_plan plan = {.hosts = 1 + random_below(random, 8)};

    plan.per_host = 1 + random_below(random, 8);
    plan.busy = random_below(random, 3) * 0.49;
    plan.round_robin = random_below(random, 2);
    plan.node = nodes[random_below(random, HT_COUNT(nodes))];
    plan.rates = all_rates[random_below(random, HT_COUNT(all_rates))];
    if (random_below(random, 3) == 0) {
        plan.dims[0] = 4 + random_below(random, 3);
        plan.dims[1] = 2 + random_below(random, 3);
    }
    return make_job(plan, random);
}

/* Rings that may fit a host, or else random edges. J stays within 63 bits. */
static hiertopo_graph *random_graph(const struct job *job, uint64_t *random)
{
    const int count = random_below(random, job->size + 1);
    const int ring = random_below(random, 2) * job->plan.per_host;
    const int bits = 1 + random_below(random, 2) * 44;
    int sources[MOST_RANKS], destinations[MOST_RANKS];
    int64_t bytes[MOST_RANKS], messages[MOST_RANKS];
    hiertopo_graph *graph;

    for (int e = 0; e < count; e++) {
        sources[e] = ring ? e : random_below(random, job->size);
        destinations[e] = ring ? e - e % ring + (e + 1) % ring : random_below(random, job->size);
        bytes[e] = (int64_t)(1 + random_below(random, 3)) << random_below(random, bits);
        messages[e] = (int64_t)1 << random_below(random, bits);
    }
    if (random_below(random, 2))
        assert_success(
            hiertopo_graph_create(job->size, count, sources, destinations, bytes, &graph));
    else
        assert_success(
            hiertopo_graph_create_directed(job->size, count, sources, destinations, bytes,
                                           random_below(random, 2) ? messages : NULL, &graph));
    return graph;
}

static void no_objective_loses(void **state)
{
    const int classes[MOST_RANKS] = {1};
    int mapping[MOST_RANKS];
    (void)state;

    for (uint64_t seed = 0; seed < PROBLEMS; seed++) {
        uint64_t random = seed;
        struct job job = random_job(&random);
        hiertopo_graph *graph = random_graph(&job, &random);
        const hiertopo_map_options options = {
            .size = sizeof options,
            .effort = seed % 41 ? HIERTOPO_EFFORT_FAST : HIERTOPO_EFFORT_DEFAULT,
            .objective = seed % 2 ? HIERTOPO_OBJECTIVE_TIME : random_below(&random, 3),
            .classes = seed % 3 ? NULL : classes};
        hiertopo_map_report report = {.size = sizeof report};
        int64_t cost;

        assert_success(ht_map(graph, job.slots, &options, seed % 7 == 0, mapping, &report));
        assert_success(hiertopo_map_cost(graph, job.slots, mapping, &cost));
        if (options.objective == HIERTOPO_OBJECTIVE_HOPS
                ? job_hops(&job, graph, mapping) > job_hops(&job, graph, NULL) * (1 + 1e-8)
            : options.objective == HIERTOPO_OBJECTIVE_TIME
                ? !(report.after.seconds <= report.before.seconds * (1 + 1e-8))
                : cost > report.cost_before)
            stop_test("seed %d: the new order is worse", (int)seed);
        hiertopo_graph_free(graph);
        free_job(&job);
    }
}

/* Each ring fits a host, so that the best order leaves every link between hosts idle. */
static void two_rings_leave_the_network_idle(void **state)
{
    const int sources[] = {0, 1, 2, 3, 4, 5, 6, 7}, destinations[] = {1, 2, 3, 0, 5, 6, 7, 4};
    const struct job_plan plan = {
        .hosts = 2, .per_host = 4, .round_robin = true, .node = "pack:2 core:4 pu:1"};
    hiertopo_map_options options = {.size = sizeof options};
    uint64_t random = 0;
    struct job job = make_job(plan, &random);
    hiertopo_graph *graph;
    int mapping[8];
    (void)state;

    assert_success(hiertopo_graph_create(8, 8, sources, destinations, NULL, &graph));
    for (int i = 0; i < 12; i++) {
        options.objective = i % 4;
        options.effort = i / 4;
        assert_success(hiertopo_map(graph, job.slots, &options, mapping, NULL));
        assert_true(job_seconds(&job, graph, mapping, rates) == 0);
    }
    hiertopo_graph_free(graph);
    free_job(&job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_objective_loses),
        cmocka_unit_test(two_rings_leave_the_network_idle),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
