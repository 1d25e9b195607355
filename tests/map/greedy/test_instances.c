/* Costs on the recorded problems, against the best peer's and the known optima. */
#include "base/alloc.h"
#include "base/reader.h"
#include "generate.h"
#include "map/slots_file.h"
#include "support/support.h"

#include <hiertopo/traffic.h>
#include <math.h>
#include <string.h>

/* The last three columns of peers.tsv; 0 where one is empty. */
struct references {
    int64_t best, optimum, blocks;
};

static int64_t cut_last_number(char *line)
{
    char *tab = strrchr(line, '\t');

    if (!tab)
        stop_test("too few columns in '%s'", line);
    *tab = '\0';
    return strtoll(tab + 1, NULL, 10);
}

/* The reader trims the tabs of empty columns at the end, so the count of the others is needed. */
static struct references parse_row(char *line, int column_count)
{
    int64_t last[3] = {0};
    int present = 1;

    for (const char *at = line; *at; at++)
        present += *at == '\t';
    for (int i = 2 - (column_count - present); i >= 0; i--)
        last[i] = cut_last_number(line);
    line[strcspn(line, "\t")] = '\0';
    return (struct references){last[0], last[1], last[2]};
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

struct target {
    int effort, max_count;
    double mean, worst;
};

static void reaches_target(void **state)
{
    const struct target *target = *state;
    struct ht_reader table;
    double log_sum = 0;
    int count = 0, column_count = 1;

    assert_success(ht_reader_open(&table, data_path("mapping/instances/peers.tsv")));
    for (const char *header = ht_reader_line(&table); *header; header++)
        column_count += *header == '\t';
    for (char *line; (line = ht_reader_content(&table, "#"));) {
        struct references known = parse_row(line, column_count);
        int64_t cost = cost_at(line, target->effort, target->max_count);
        double ratio = (double)cost / (double)known.best;

        if (cost == 0)
            continue;
        if (ratio > target->worst)
            stop_test("%s: %.4f times the best peer's cost", line, ratio);
        if (target->effort == HIERTOPO_EFFORT_BEST &&
            ((known.optimum && cost != known.optimum) || (known.blocks && cost > known.blocks)))
            stop_test("%s: J %lld misses the optimum or the blocks", line, (long long)cost);
        log_sum += log(ratio);
        count++;
    }
    ht_reader_close(&table);
    assert_true(count > 0);
    if (exp(log_sum / count) > target->mean)
        stop_test("the mean is %.4f times the best peer's cost", exp(log_sum / count));
}

/* The figures of docs/benchmarks/mapping.md, rounded up. */
int main(void)
{
    struct target fast = {HIERTOPO_EFFORT_FAST, 16384, 0.997, 1.036};
    struct target normal = {HIERTOPO_EFFORT_DEFAULT, 16384, 0.991, 1.014};
    struct target best = {HIERTOPO_EFFORT_BEST, 1024, 0.989, 1}; /* the larger take seconds */
    const struct CMUnitTest tests[] = {
        {"fast", reaches_target, NULL, NULL, &fast},
        {"default", reaches_target, NULL, NULL, &normal},
        {"best", reaches_target, NULL, NULL, &best},
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
