/* Memory runs out in a call that needs no MPI: it says so, and nothing is left. The files are those
 * of the fuzzers' corpus, which is the working folder. */
#include "failing_heap.h"
#include "support/support.h"

#include "network/probe/probe.h"

#include <glob.h>
#include <hiertopo/machine.h>
#include <hiertopo/report.h>
#include <hiertopo/traffic.h>
#include <stdio.h>
#include <stdlib.h>

#define NODE "node=pack:2 core:1 pu:1"
#define RANKS 8

typedef int step(const char *argument);

/* Returns how many allocations the step makes. */
static long fail_each_allocation(step *take, const char *argument)
{
    const int unhindered = take(argument);

    for (long index = 0;; index++) {
        long leaked;

        heap_arm(index);
        const int status = take(argument);
        const bool failed = heap_disarm(&leaked);
        if (leaked != 0 || status != (failed ? HIERTOPO_ERR_NOMEM : unhindered))
            fail_msg("%s, allocation %ld: %ld blocks leaked; %s: %s", argument, index, leaked,
                     hiertopo_strerror(status), hiertopo_last_error());
        if (!failed)
            return index;
    }
}

static void fail_for_each_file(step *take, const char *pattern)
{
    glob_t files;
    long allocations = 0;

    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        allocations += fail_each_allocation(take, files.gl_pathv[i]);
    globfree(&files);
    assert_true(allocations > 0);
}

static int read_traffic(const char *path)
{
    hiertopo_graph *graph;

    const int status = hiertopo_traffic_read(path, NULL, &graph);
    assert_true((status == HIERTOPO_SUCCESS) == (graph != NULL));
    hiertopo_graph_free(graph);
    return status;
}

static int finish(int status, hiertopo_machine *machine)
{
    assert_true((status == HIERTOPO_SUCCESS) == (machine != NULL));
    hiertopo_machine_free(machine);
    return status;
}

static int read_placement(const char *path)
{
    const char *const options[] = {"node=pack:2 core:8 pu:2", NULL};
    hiertopo_machine *machine;

    const int status = hiertopo_machine_read(path, options, &machine);
    return finish(status, machine);
}

static int lay_out(const char *hosts, const char *network, hiertopo_machine **machine)
{
    const hiertopo_layout layout = {
        .size = sizeof layout, .hosts = hosts, .distribution = HIERTOPO_DISTRIBUTION_ROUND_ROBIN};
    char option[4096];

    snprintf(option, sizeof option, "network=%s", network);
    return hiertopo_machine_lay_out(&layout, (const char *[]){NODE, option, NULL}, machine);
}

static int read_network(const char *path)
{
    hiertopo_machine *machine;

    const int status = lay_out("n1,n2", path, &machine);
    return finish(status, machine);
}

static void reading_fails_cleanly(void **state)
{
    (void)state;

    fail_for_each_file(read_traffic, "traffic/*");
    fail_for_each_file(read_placement, "placement/*");
    fail_for_each_file(read_network, "network/*");
}

static hiertopo_machine *job;

static int find_groups(const char *hint)
{
    int groups[RANKS];

    return hiertopo_machine_groups(job, hint, groups);
}

/* Maps and draws. The argument is the objective's number. */
static int map_ring(const char *objective)
{
    const int from[RANKS] = {0, 1, 2, 3, 4, 5, 6, 7}, to[RANKS] = {1, 2, 3, 4, 5, 6, 7, 0};
    const hiertopo_map_options options = {.size = sizeof options, .objective = *objective - '0'};
    hiertopo_graph *graph;
    hiertopo_slots *slots = NULL;
    int mapping[RANKS];
    char *svg = NULL;

    int status = hiertopo_graph_create_directed(RANKS, RANKS, from, to, NULL, NULL, &graph);
    if (status == HIERTOPO_SUCCESS)
        status = hiertopo_machine_slots(job, &slots);
    if (status == HIERTOPO_SUCCESS)
        status = hiertopo_map(graph, slots, &options, mapping, NULL);
    if (status == HIERTOPO_SUCCESS)
        status = hiertopo_traffic_draw(graph, slots, mapping, "ring", 1, &svg);
    assert_true((status == HIERTOPO_SUCCESS) == (svg != NULL));
    free(svg);
    hiertopo_slots_free(slots);
    hiertopo_graph_free(graph);
    return status;
}

static void fail_on_network(const char *text)
{
    const char *const hints[] = {"socket", "auto", "subcomm_min_size:3"};
    const char *const objectives[] = {"0", "1", "2", "3"};

    assert_success(lay_out("n[1-4]", scratch_file("network", text), &job));
    for (size_t i = 0; i < HT_COUNT(hints); i++) {
        assert_success(find_groups(hints[i]));
        assert_true(fail_each_allocation(find_groups, hints[i]) > 0);
    }
    for (size_t i = 0; i < HT_COUNT(objectives); i++) {
        assert_success(map_ring(objectives[i]));
        assert_true(fail_each_allocation(map_ring, objectives[i]) > 0);
    }
    hiertopo_machine_free(job);
}

static void grouping_and_mapping_fail_cleanly(void **state)
{
    (void)state;

    fail_on_network("SwitchName=a Nodes=n[1,3]\nSwitchName=b Nodes=n[2,4]\n"
                    "SwitchName=top Switches=a,b\n");
    fail_on_network("TorusName=t Dims=4x1x1 Nodes=n1,n3,n2,n4\n");
}

struct meter {
    struct ht_meter base;
    const char *leaves; /* a letter for each host */
};

static int measure_slow_uplinks(struct ht_meter *base, const int partners[], bool is_rough,
                                double rates[])
{
    const char *leaves = ((struct meter *)base)->leaves;
    (void)is_rough;

    for (int host = 0; host < RANKS; host++)
        rates[host] = partners[host] >= 0 && leaves[partners[host]] == leaves[host] ? 1e9 : 1e8;
    return HIERTOPO_SUCCESS;
}

static int probe_network(const char *leaves)
{
    struct meter meter = {{.measure = measure_slow_uplinks}, leaves};
    struct ht_network network = {0};
    struct ht_probe probe;

    int status = ht_probe_hosts(RANKS, &meter.base, &probe);
    if (status == HIERTOPO_SUCCESS)
        status = ht_probe_network(&probe, &network);
    ht_network_free(&network);
    ht_probe_free(&probe);
    return status;
}

static void probing_fails_cleanly(void **state)
{
    const char *const networks[] = {"aaaaaaaa", "abcabcaa"};
    (void)state;

    for (size_t i = 0; i < HT_COUNT(networks); i++) {
        assert_success(probe_network(networks[i]));
        assert_true(fail_each_allocation(probe_network, networks[i]) > 0);
    }
}

static int report(const char *path)
{
    char *forms[3];
    const int status = hiertopo_report(path, path, NULL, (const char *[]){"mapper=greedy", NULL},
                                       &forms[0], &forms[1], &forms[2]);

    for (size_t i = 0; i < HT_COUNT(forms); i++) {
        assert_true((status == HIERTOPO_SUCCESS) == (forms[i] != NULL));
        free(forms[i]);
    }
    return status;
}

static void reporting_fails_cleanly(void **state)
{
    (void)state;
    fail_for_each_file(report, "traffic/edges.csv");
    fail_for_each_file(report, "../../tools/recorded_by_1.1.traffic");
    assert_true(fail_each_allocation(report, "parallel:tp=2,ep=2,dp=2,pp=2") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reporting_fails_cleanly),
        cmocka_unit_test(reading_fails_cleanly),
        cmocka_unit_test(grouping_and_mapping_fail_cleanly),
        cmocka_unit_test(probing_fails_cleanly),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
