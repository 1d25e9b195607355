/* Cost and CPU time of the built-in matcher beside its peers.
 *
 *   bench_map SEED     generated problems; costs are over the least of the peers in this run
 *   bench_map FOLDER   the NAME.graph and NAME.slots that FOLDER/peers.tsv lists in its column
 *                      "instance"; costs are over its column "best" */
#include "base/alloc.h"
#include "base/reader.h"
#include "map/slots_file.h"
#include "peers.h"
#include "suite.h"

#include <hiertopo/traffic.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    contender *run;
    int variant;
} contenders[] = {
    {"scotch", run_scotch, 0}, /* the unit of time */
    {"metis", run_metis, 1},
    {"metis-10", run_metis, 10},
    {"treematch", run_treematch, 0},
    {"our-scotch", run_scotch_mapper, HIERTOPO_EFFORT_DEFAULT},
    {"fast", run_greedy, HIERTOPO_EFFORT_FAST},
    {"default", run_greedy, HIERTOPO_EFFORT_DEFAULT},
    {"best", run_greedy, HIERTOPO_EFFORT_BEST},
};

#define CONTENDERS HT_COUNT(contenders)

struct score {
    int count;
    double log_cost, log_time, worst;
};

/* Consumes the instance. A reference of INFINITY stands for the least cost among the peers. */
static void compete(struct instance instance, double reference, struct score scores[])
{
    double costs[CONTENDERS], seconds[CONTENDERS];
    bool given = isfinite(reference);
    int *mapping;

    require(HT_ALLOC(mapping, hiertopo_slots_count(instance.slots)));
    for (size_t c = 0; c < CONTENDERS; c++) {
        seconds[c] = contenders[c].run(&instance, contenders[c].variant, mapping);
        costs[c] = isnan(seconds[c]) ? NAN : cost_of(&instance, mapping);
        if (!given && contenders[c].run != run_greedy)
            reference = fmin(reference, costs[c]);
    }
    printf("%-42s", instance.name);
    for (size_t c = 0; c < CONTENDERS; c++) {
        printf(" %10.4f", costs[c] / reference);
        if (isnan(costs[c]))
            continue;
        scores[c].count++;
        scores[c].log_cost += log(costs[c] / reference);
        scores[c].log_time += log(seconds[c] / seconds[0]);
        scores[c].worst = fmax(scores[c].worst, costs[c] / reference);
    }
    putchar('\n');
    fflush(stdout);
    free(mapping);
    free_instance(&instance);
}

static struct instance read_instance(const char *folder, const char *name)
{
    struct instance instance;
    char *graph_path, *slots_path;

    require(ht_format(&graph_path, "%s/%s.graph", folder, name));
    require(ht_format(&slots_path, "%s/%s.slots", folder, name));
    require(hiertopo_traffic_read(graph_path, NULL, &instance.graph));
    require(ht_slots_read(slots_path, &instance.slots));
    snprintf(instance.name, sizeof instance.name, "%s", name);
    free(graph_path);
    free(slots_path);
    return instance;
}

static void compete_on_folder(const char *folder, struct score scores[])
{
    struct ht_reader table;
    char *path, *line, *field;
    int column = 0;

    require(ht_format(&path, "%s/peers.tsv", folder));
    require(ht_reader_open(&table, path));
    line = ht_reader_content(&table, "#");
    while ((field = strsep(&line, "\t")) && strcmp(field, "best") != 0)
        column++;
    while ((line = ht_reader_content(&table, "#"))) {
        const char *name = strsep(&line, "\t");
        for (int i = 0; i < column; i++)
            field = strsep(&line, "\t");

        double best = field ? strtod(field, NULL) : 0;
        if (best <= 0)
            require(ht_reader_fail(&table, "no positive cost in a column 'best'"));
        compete(read_instance(folder, name), best, scores);
    }
    ht_reader_close(&table);
    free(path);
}

int main(int argc, char **argv)
{
    struct score scores[CONTENDERS] = {{0}};
    char *end;

    if (argc != 2) {
        fputs("usage: bench_map SEED | FOLDER\n", stderr);
        return 2;
    }
    printf("%-42s", "cost over the reference");
    for (size_t c = 0; c < CONTENDERS; c++)
        printf(" %10s", contenders[c].name);
    putchar('\n');

    uint64_t seed = strtoull(argv[1], &end, 10);
    if (*end)
        compete_on_folder(argv[1], scores);
    for (int i = 0; !*end && i < SUITE_SIZE; i++)
        compete(suite_instance(seed, i), INFINITY, scores);

    printf("\n%-10s %9s %7s %7s %14s\n", "mapper", "instances", "cost", "worst", "time / scotch");
    for (size_t c = 0; c < CONTENDERS; c++)
        if (scores[c].count)
            printf("%-10s %9d %7.4f %7.4f %14.3f\n", contenders[c].name, scores[c].count,
                   exp(scores[c].log_cost / scores[c].count), scores[c].worst,
                   exp(scores[c].log_time / scores[c].count));
    return 0;
}
