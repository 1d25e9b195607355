/* The objectives `time` and `hops` against no reordering, `distance` and Scotch's torus target.
 *
 *   bench_routes FOLDER|SEED|large [EFFORT [WORD]]
 *
 * A folder has instances.tsv, whose columns start with name, family, graph and reference, and
 * NAME.placement and NAME.conf for each. Generated problems have `distance` as their reference.
 * With a word, only the problems whose names hold it run.
 */
#include "jobs.h"
#include "scotch_torus.h"

#include "base/alloc.h"
#include "map/cost.h"

#include <ctype.h>
#include <hiertopo/machine.h>
#include <hiertopo/traffic.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#define HOST_RATE 12.5e9
#define RATES "host=12.5G,switch1=50G,switch2=200G"

enum {
    GIVEN,
    DISTANCE,
    SCOTCH,
    OURS,
    COLUMNS
};

static struct family {
    const char *name;
    int counts[COLUMNS];
    double logs[COLUMNS], worst[COLUMNS];
} families[] = {{.name = "tree"}, {.name = "torus"}, {.name = "mesh"}};

static int effort;
static const char *word = "";

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* On a tree, what the busiest link carries both ways, in units of a host's link. */
static double measure(const hiertopo_graph *graph, const hiertopo_slots *slots, const int mapping[])
{
    struct ht_score score;

    require(ht_score_mapping(graph, slots, mapping, &score));
    return slots->links->points ? score.hops : 2 * HOST_RATE * score.network_seconds;
}

/* Returns the CPU seconds. */
static double map_for(const hiertopo_graph *graph, const hiertopo_slots *slots, int objective,
                      int mapping[])
{
    const hiertopo_map_options options = {
        .size = sizeof options,
        .effort = objective == HIERTOPO_OBJECTIVE_DISTANCE ? HIERTOPO_EFFORT_DEFAULT : effort,
        .objective = objective,
    };
    const double start = cpu_seconds();

    require(hiertopo_map(graph, slots, &options, mapping, NULL));
    return cpu_seconds() - start;
}

static void compare(const char *name, const char *kind, const hiertopo_graph *graph,
                    const hiertopo_slots *slots, double reference)
{
    struct family *family = families;
    double values[COLUMNS] = {[GIVEN] = measure(graph, slots, NULL)};
    double seconds[COLUMNS] = {0};
    int *mapping;

    while (strcmp(family->name, kind) != 0 && family + 1 < families + HT_COUNT(families))
        family++;
    require(HT_ALLOC(mapping, slots->count));
    seconds[DISTANCE] = map_for(graph, slots, HIERTOPO_OBJECTIVE_DISTANCE, mapping);
    values[DISTANCE] = measure(graph, slots, mapping);
    seconds[OURS] =
        map_for(graph, slots,
                slots->links->points ? HIERTOPO_OBJECTIVE_HOPS : HIERTOPO_OBJECTIVE_TIME, mapping);
    values[OURS] = measure(graph, slots, mapping);

    const double start = cpu_seconds();
    if (slots->count < 10000 && map_with_scotch_torus(graph, slots, mapping)) {
        seconds[SCOTCH] = cpu_seconds() - start;
        values[SCOTCH] = measure(graph, slots, mapping);
    }
    free(mapping);

    printf("%-36s", name);
    for (int column = 0; column < COLUMNS; column++) {
        const double ratio = values[column] / (reference > 0 ? reference : values[DISTANCE]);

        if (ratio > 0)
            printf(" %8.4f %5.2f", ratio, seconds[column]);
        else
            printf("%15s", "");
        family->counts[column] += ratio > 0;
        family->logs[column] += ratio > 0 ? log(ratio) : 0;
        family->worst[column] = fmax(family->worst[column], ratio);
    }
    putchar('\n');
}

static hiertopo_slots *read_slots(const char *folder, const char *name)
{
    char *placement, *network;
    hiertopo_machine *machine;
    hiertopo_slots *slots;

    require(ht_format(&placement, "%s/%s.placement", folder, name));
    require(ht_format(&network, "network=%s/%s.conf", folder, name));
    require(hiertopo_machine_read(
        placement, (const char *[]){"node=pack:1 core:256 pu:1", "rates=" RATES, network, NULL},
        &machine));
    require(hiertopo_machine_slots(machine, &slots));
    hiertopo_machine_free(machine);
    free(placement);
    free(network);
    return slots;
}

static void run_folder(const char *folder)
{
    char name[128], kind[16], graph_name[256], reference[32];
    char *path;

    require(ht_format(&path, "%s/instances.tsv", folder));
    FILE *table = fopen(path, "r");
    require(table ? HIERTOPO_SUCCESS : ht_fail(HIERTOPO_ERR_FILE, "cannot read %s", path));
    free(path);

    while (fscanf(table, "%127s %15s %255s %31s%*[^\n]", name, kind, graph_name, reference) == 4) {
        hiertopo_graph *graph;

        if (!isdigit((unsigned char)*reference) || !strstr(name, word))
            continue;
        require(ht_format(&path, "%s/%s", folder, graph_name));
        require(hiertopo_traffic_read(path, NULL, &graph));

        hiertopo_slots *slots = read_slots(folder, name);
        compare(name, kind, graph, slots, strtod(reference, NULL));
        hiertopo_slots_free(slots);
        hiertopo_graph_free(graph);
        free(path);
    }
    fclose(table);
}

struct problem {
    const char *name; /* family-traffic-size */
    struct job_plan plan;
    struct axis axes[5]; /* of a grid */
};

static const struct problem problems[] = {
    {"tree-mesh2d-768", {.hosts = 96, .busy = 0.8, .per_host = 8}, {{0}}},
    {"tree-mesh3d-320", {.hosts = 80, .busy = 0.9, .per_host = 4}, {{0}}},
    {"tree-mesh3d-2048", {.hosts = 128, .busy = 0.3, .per_host = 16}, {{0}}},
    {"tree-powerlaw-640", {.hosts = 40, .busy = 0.85, .per_host = 16}, {{0}}},
    {"tree-halo-1728",
     {.hosts = 72, .busy = 0.5, .per_host = 24},
     {{12, AXIS_RING, 8}, {12, AXIS_RING, 8}, {12, AXIS_RING, 8}}},
    {"tree-fft-384",
     {.hosts = 48, .busy = 0.7, .per_host = 8},
     {{16, AXIS_CLIQUE, 3}, {24, AXIS_CLIQUE, 2}}},
    {"torus-mesh2d-864", {.dims = {6, 6, 6}, .per_host = 4}, {{0}}},
    {"torus-mesh3d-1440", {.dims = {8, 8, 6}, .hosts = 180, .busy = 0.5, .per_host = 8}, {{0}}},
    {"torus-mesh3d-576", {.dims = {4, 3, 4, 2, 3, 2}, .per_host = 1}, {{0}}},
    {"torus-powerlaw-512", {.dims = {8, 4, 4}, .per_host = 4}, {{0}}},
    {"torus-halo-2400",
     {.dims = {10, 6, 5}, .per_host = 8},
     {{60, AXIS_RING, 5}, {40, AXIS_LINE, 5}}},
    {"torus-halo-1000",
     {.dims = {8, 8, 8}, .hosts = 250, .busy = 0.5, .per_host = 4},
     {{10, AXIS_RING, 1}, {10, AXIS_RING, 1}, {10, AXIS_RING, 1}}},
    {"torus-fft-288",
     {.dims = {8, 6, 6}, .per_host = 1},
     {{12, AXIS_CLIQUE, 2}, {24, AXIS_CLIQUE, 1}}},
    {"mesh-dense-64", {.dims = {16, 16}, .box = {8, 8}, .per_host = 1}, {{0}}},
    {"mesh-dense-120", {.dims = {24, 20}, .box = {12, 10}, .per_host = 1}, {{0}}},
    {0},
};

static const struct problem large_problems[] = {
    {"tree-mesh3d-102400", {.hosts = 3200, .busy = 0.2, .per_host = 32}, {{0}}},
    {"tree-powerlaw-102400", {.hosts = 1600, .busy = 0.2, .per_host = 64}, {{0}}},
    {"tree-halo-102400",
     {.hosts = 800, .busy = 0.2, .per_host = 128},
     {{64, AXIS_RING, 1}, {40, AXIS_RING, 1}, {40, AXIS_RING, 1}}},
    {"torus-mesh3d-102400", {.dims = {20, 16, 10}, .per_host = 32}, {{0}}},
    {"torus-mesh3d-102400-hosts", {.dims = {64, 40, 40}, .per_host = 1}, {{0}}},
    {"torus-halo-102400-hosts",
     {.dims = {64, 40, 40}, .per_host = 1},
     {{320, AXIS_RING, 1}, {320, AXIS_RING, 1}}},
    {0},
};

static struct edges make_traffic(const struct problem *problem, int count, uint64_t *random)
{
    if (problem->axes[0].length)
        return generate_product(problem->axes);
    if (strstr(problem->name, "powerlaw"))
        return generate_power_law(count, random);
    if (strstr(problem->name, "dense"))
        return generate_dense(count, random);
    return generate_mesh(count, strstr(problem->name, "2d") ? 2 : 3, random);
}

static void run_generated(const struct problem *problem, uint64_t seed)
{
    for (; problem->name; problem++) {
        struct job_plan plan = problem->plan;
        uint64_t random = seed++;
        char kind[16];

        if (!strstr(problem->name, word))
            continue;
        plan.rates = RATES;

        struct job job = make_job(plan, &random);
        struct edges edges = make_traffic(problem, job.size, &random);
        hiertopo_graph *graph = finish_graph(&edges, &random);

        snprintf(kind, sizeof kind, "%.*s", (int)strcspn(problem->name, "-"), problem->name);
        compare(problem->name, kind, graph, job.slots, 0);
        hiertopo_graph_free(graph);
        free_job(&job);
    }
}

int main(int argc, char **argv)
{
    struct rusage usage;

    if (argc < 2) {
        fputs("usage: bench_routes FOLDER|SEED|large [default|fast|best [WORD]]\n", stderr);
        return 2;
    }
    effort = argc < 3 || strcmp(argv[2], "default") == 0 ? HIERTOPO_EFFORT_DEFAULT
             : strcmp(argv[2], "fast") == 0              ? HIERTOPO_EFFORT_FAST
                                                         : HIERTOPO_EFFORT_BEST;
    word = argc > 3 ? argv[3] : "";
    setvbuf(stdout, NULL, _IOLBF, 0);

    printf("%-36s %14s %14s %14s %14s\n", "over the reference; CPU seconds", "given", "distance",
           "Scotch torus", "time or hops");
    if (strcmp(argv[1], "large") == 0)
        run_generated(large_problems, 1);
    else if (isdigit((unsigned char)*argv[1]))
        run_generated(problems, strtoull(argv[1], NULL, 10));
    else
        run_folder(argv[1]);

    for (const struct family *family = families; family < families + HT_COUNT(families); family++) {
        if (!family->counts[OURS])
            continue;
        printf("%-5s %-30s", family->name, "geometric mean, worst");
        for (int column = 0; column < COLUMNS; column++)
            if (family->counts[column])
                printf(" %7.4f %6.3f", exp(family->logs[column] / family->counts[column]),
                       family->worst[column]);
            else
                printf("%15s", "");
        putchar('\n');
    }
    getrusage(RUSAGE_SELF, &usage);
    printf("peak memory: %ld MiB\n", usage.ru_maxrss / 1024);
    return 0;
}
