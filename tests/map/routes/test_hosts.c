/* The mode `hosts`: whole hosts trade their ranks. */
#include "jobs.h"
#include "support/support.h"

#include "map/map.h"

#include <hiertopo/machine.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MOST_RANKS 128
#define RATES "host=10,switch1=25,switch2=40"

static const double rates[3] = {10, 25, 40};

static hiertopo_map_report map_hosts(const hiertopo_graph *graph, const hiertopo_slots *slots,
                                     int objective, const int classes[], int mapping[])
{
    const hiertopo_map_options options = {.size = sizeof options,
                                          .effort = HIERTOPO_EFFORT_FAST,
                                          .objective = objective,
                                          .classes = classes};
    hiertopo_map_report report = {.size = sizeof report};
    int64_t cost;

    assert_success(ht_map(graph, slots, &options, true, mapping, &report));
    assert_success(hiertopo_map_cost(graph, slots, NULL, &cost));
    assert_int_equal(report.cost_before, cost);
    assert_success(hiertopo_map_cost(graph, slots, mapping, &cost));
    assert_int_equal(report.cost_after, cost);
    return report;
}

/* Two ranks share a host exactly if they did, and then in the same order. */
static void check_whole(int size, const int host_of[], const int classes[], const int mapping[])
{
    for (int a = 0; a < size; a++) {
        assert_true(!classes || classes[mapping[a]] == classes[a]);
        for (int b = a + 1; b < size; b++) {
            assert_int_equal(host_of[mapping[a]] == host_of[mapping[b]], host_of[a] == host_of[b]);
            assert_true(host_of[a] != host_of[b] || mapping[a] < mapping[b]);
        }
    }
}

static void every_objective_gains_with_whole_hosts(void **state)
{
    static const struct job_plan plans[] = {
        {.hosts = 20, .busy = 0.8, .per_host = 4, .rates = RATES},
        {.hosts = 24, .busy = 0.7, .per_host = 3, .round_robin = true, .rates = RATES},
        {.dims = {4, 3, 4}, .per_host = 2},
        {.dims = {9, 8}, .hosts = 16, .busy = 0.7, .per_host = 3, .round_robin = true},
    };
    int classes[MOST_RANKS] = {1};
    int mapping[MOST_RANKS];
    uint64_t random = 1;
    (void)state;

    for (size_t i = 0; i < 8 * HT_COUNT(plans); i++) {
        struct job job = make_job(plans[i / 8], &random);
        struct edges edges = generate_mesh(job.size, 2, &random);
        hiertopo_graph *graph = finish_graph(&edges, &random);
        const int objective = (int)(i % 4);
        const int *kept_apart = i % 8 < 4 ? NULL : classes;
        hiertopo_map_report report = map_hosts(graph, job.slots, objective, kept_apart, mapping);

        check_whole(job.size, job.node_of, kept_apart, mapping);
        assert_true(fabs(report.after.hops / job_hops(&job, graph, mapping) - 1) < 1e-9);
        assert_int_equal(report.kept, HIERTOPO_KEPT_NOT);
        if (objective == HIERTOPO_OBJECTIVE_HOPS)
            assert_true(job_hops(&job, graph, mapping) < job_hops(&job, graph, NULL));
        else if (objective != HIERTOPO_OBJECTIVE_TIME)
            assert_true(report.cost_after < report.cost_before);
        else if (!job.plan.dims[0])
            assert_true(job_seconds(&job, graph, mapping, rates) <=
                        job_seconds(&job, graph, NULL, rates));
        hiertopo_graph_free(graph);
        free_job(&job);
    }
}

/* Hosts A and B are on one leaf, C and D on another. Ranks are bound from the last core down on A
 * and C, so that the order of the ranks is not that of the cores. */
static hiertopo_slots *slots_of(const char *hosts, int host_of[])
{
    const char *leaves = "SwitchName=x Nodes=A,B\nSwitchName=y Nodes=C,D\n"
                         "SwitchName=top Switches=x,y\n";
    char text[256] = "";
    int counts[4] = {0};
    hiertopo_machine *machine;
    hiertopo_slots *slots;

    for (int rank = 0; hosts[rank]; rank++) {
        const int host = host_of[rank] = hosts[rank] - 'A';
        const int index = counts[host]++;

        sprintf(text + strlen(text), "%c %d\n", hosts[rank], host % 2 ? index : 3 - index);
    }
    assert_success(
        place_job("pack:1 core:4 pu:1", text, scratch_file("leaves", leaves), false, &machine));
    assert_success(hiertopo_machine_slots(machine, &slots));
    hiertopo_machine_free(machine);
    return slots;
}

static void only_like_hosts_trade(void **state)
{
    static const struct {
        const char *name, *hosts;
        int talkers[2];
        int classes[12];
        int kept;
        int64_t cost; /* 100 within a leaf, 300 across */
    } cases[] = {
        {"blocks", "AABBCCDD", {1, 4}, {0}, HIERTOPO_KEPT_NOT, 100},
        {"round-robin", "ABCDABCD", {0, 6}, {0}, HIERTOPO_KEPT_NOT, 100},
        {"rank 0 stays", "AABBCCDD", {0, 4}, {1}, HIERTOPO_KEPT_NOT, 100},
        {"two sizes", "AAABBCCDDD", {0, 5}, {0}, HIERTOPO_KEPT_NOT, 100},
        {"a size for each leaf", "AAABBBCCDD", {0, 6}, {0}, HIERTOPO_KEPT_NO_GAIN, 300},
        {"all sizes differ", "ABBCCCDDDD", {0, 3}, {0}, HIERTOPO_KEPT_NO_GAIN, 300},
        {"two programs", "AABBCCDD", {0, 4}, {1, 2, 1, 2, 1, 2, 1, 2}, HIERTOPO_KEPT_NOT, 100},
        {"in two orders", "AABBCCDD", {0, 4}, {1, 2, 1, 2, 2, 1, 2, 1}, HIERTOPO_KEPT_NO_GAIN, 300},
        {"one leaf", "AABB", {0, 2}, {0}, HIERTOPO_KEPT_FLAT, 100},
        {"one host", "AAAA", {0, 2}, {0}, HIERTOPO_KEPT_NO_GAIN, 1},
    };
    int host_of[12], mapping[12];
    (void)state;

    for (size_t i = 0; i < 4 * HT_COUNT(cases); i++) {
        const size_t row = i / 4;
        const int size = (int)strlen(cases[row].hosts);
        hiertopo_slots *slots = slots_of(cases[row].hosts, host_of);
        hiertopo_graph *graph;

        assert_success(hiertopo_graph_create(size, 1, cases[row].talkers, cases[row].talkers + 1,
                                             NULL, &graph));
        hiertopo_map_report report =
            map_hosts(graph, slots, (int)(i % 4), cases[row].classes, mapping);
        check_whole(size, host_of, cases[row].classes, mapping);
        if (report.kept != cases[row].kept || report.cost_after != cases[row].cost)
            fail_msg("%s, objective %d: J is %d; %s", cases[row].name, (int)(i % 4),
                     (int)report.cost_after, ht_kept_text(report.kept));
        hiertopo_graph_free(graph);
        hiertopo_slots_free(slots);
    }
}

static void slots_without_hosts_are_refused(void **state)
{
    hiertopo_graph *graph;
    hiertopo_slots *slots;
    int mapping[2];
    (void)state;

    assert_success(hiertopo_graph_create(2, 0, NULL, NULL, NULL, &graph));
    assert_success(hiertopo_slots_create(2, 0, NULL, NULL, &slots));
    assert_fails(ht_map(graph, slots, NULL, true, mapping, NULL), HIERTOPO_ERR_OPTION, "machine");
    hiertopo_graph_free(graph);
    hiertopo_slots_free(slots);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_objective_gains_with_whole_hosts),
        cmocka_unit_test(only_like_hosts_trade),
        cmocka_unit_test(slots_without_hosts_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
