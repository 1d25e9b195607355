/* Costs on the recorded problems, against those of other mappers and the known optima. */
#include "base/alloc.h"
#include "base/reader.h"
#include "generate.h"
#include "map/slots_file.h"
#include "support/support.h"

#include <hiertopo/traffic.h>
#include <math.h>
#include <string.h>

/* Columns of peers.tsv. An empty one reads as 0. */
enum column {
    IDENTITY = 2,
    FIRST_PEER,
    BEST_PEER = 10,
    OPTIMUM,
    BLOCKS,
    COLUMN_COUNT
};

/* Leaves only the instance's name in the line. */
static void parse_row(char *line, int64_t known[COLUMN_COUNT])
{
    for (int column = 0; column < COLUMN_COUNT; column++)
        known[column] = line ? strtoll(strsep(&line, "\t"), NULL, 10) : 0;
}

/* J; 0 if the instance has more than max_count processes. */
static int64_t cost_at(const char *name, int effort, int max_count)
{
    hiertopo_map_options options = {.size = sizeof options, .mapper = "greedy", .effort = effort};
    hiertopo_map_report report = {.size = sizeof report};
    struct instance instance = {0};
    int *mapping;

    assert_success(ht_slots_read(data_path("mapping/instances/%s.slots", name), &instance.slots));
    if (hiertopo_slots_count(instance.slots) <= max_count) {
        assert_success(hiertopo_traffic_read(data_path("mapping/instances/%s.graph", name), NULL,
                                             &instance.graph));
        assert_success(HT_ALLOC(mapping, max_count));
        assert_success(hiertopo_map(instance.graph, instance.slots, &options, mapping, &report));
        free(mapping);
    }
    free_instance(&instance);
    return report.cost_after;
}

/* No order beats a proven optimum, and none is taken that loses. `best` also reaches the optimum,
 * the best regular blocks, and the best peer. */
static bool is_in_bounds(int effort, int64_t cost, const int64_t known[COLUMN_COUNT])
{
    for (int column = BEST_PEER; effort == HIERTOPO_EFFORT_BEST && column <= BLOCKS; column++)
        if (known[column] && cost > known[column])
            return false;
    return cost >= known[OPTIMUM] && cost <= known[IDENTITY];
}

/* In parts of the best peer's cost on each instance: the mean is at most 1, and the worst at most
 * that of any one peer. */
static void is_no_worse_than_the_peers(void **state)
{
    const int effort = *(const int *)*state;
    const int max_count =
        effort == HIERTOPO_EFFORT_BEST ? 1024 : 16384; /* the larger take seconds */
    struct ht_reader table;
    double peers_worst[BEST_PEER] = {0};
    double log_sum = 0, worst = 0;
    int count = 0;

    assert_success(ht_reader_open(&table, data_path("mapping/instances/peers.tsv")));
    assert_non_null(ht_reader_line(&table));
    for (char *line; (line = ht_reader_content(&table, "#"));) {
        int64_t known[COLUMN_COUNT];

        parse_row(line, known);
        for (int peer = FIRST_PEER; peer < BEST_PEER; peer++)
            peers_worst[peer] =
                fmax(peers_worst[peer], (double)known[peer] / (double)known[BEST_PEER]);

        const int64_t cost = cost_at(line, effort, max_count);
        if (cost == 0)
            continue;
        if (!is_in_bounds(effort, cost, known))
            stop_test("%s: J %lld is out of bounds", line, (long long)cost);
        log_sum += log((double)cost / (double)known[BEST_PEER]);
        worst = fmax(worst, (double)cost / (double)known[BEST_PEER]);
        count++;
    }
    ht_reader_close(&table);
    assert_true(count > 0);
    if (log_sum > 0)
        stop_test("the mean is %.4f times the best peer's cost", exp(log_sum / count));
    for (int peer = FIRST_PEER; peer < BEST_PEER; peer++)
        if (worst > peers_worst[peer])
            stop_test("the worst is %.4f; in column %d it is %.4f", worst, peer, peers_worst[peer]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        {"fast", is_no_worse_than_the_peers, NULL, NULL, &(int){HIERTOPO_EFFORT_FAST}},
        {"default", is_no_worse_than_the_peers, NULL, NULL, &(int){HIERTOPO_EFFORT_DEFAULT}},
        {"best", is_no_worse_than_the_peers, NULL, NULL, &(int){HIERTOPO_EFFORT_BEST}},
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
