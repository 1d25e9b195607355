/* How the built-in matcher's time and memory grow, beside recursive METIS, on shuffled graphs and
 * nodes of 128 cores.
 *
 *   bench_scale [KIND [PROCESSES [EFFORT]]]
 *
 * Each run has a process of its own. Its peak memory is given while the graph is made, and while it
 * is mapped; both include the graph. The last columns say how much faster two threads are than one,
 * in wall time: on one mapping, and on a mapping each, which is the most that the machine gives. */
#include "base/alloc.h"
#include "base/log.h"
#include "map/cost.h"
#include "peers.h"

#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct edges stencil(int count, uint64_t *random)
{
    struct axis axes[4] = {{0}};
    (void)random;

    for (int d = 0; d < 3; d++) {
        int length = (int)lround(pow(count, 1.0 / (3 - d)));
        while (count % length)
            length++;
        axes[d] = (struct axis){length, AXIS_RING, 1};
        count /= length;
    }
    return generate_product(axes);
}

static struct edges mesh(int count, uint64_t *random)
{
    return generate_mesh(count, 3, random);
}

static const struct kind {
    const char *name;
    struct edges (*generate)(int count, uint64_t *random);
    int counts[5];
} kinds[] = {
    {"stencil", stencil, {10240, 102400, 1024000, 1048576}},
    {"mesh", mesh, {10240, 102400, 1024000}},
    {"powerlaw", generate_power_law, {10240, 102400}},
    {"dense", generate_dense, {4096}},
    {"star", generate_star, {10240, 102400}},
};

/* Since the last call. */
static long peak_mebibytes(void)
{
    FILE *status = fopen("/proc/self/status", "r"), *reset;
    char line[128];
    long peak = 0;

    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = strtol(line + 6, NULL, 10) / 1024;
    if (status)
        fclose(status);
    malloc_trim(0);
    if ((reset = fopen("/proc/self/clear_refs", "w"))) {
        fputs("5", reset);
        fclose(reset);
    }
    return peak;
}

struct run {
    const struct instance *instance;
    int effort, threads;
    int *mapping;
};

static void *run_alone(void *argument)
{
    const struct run *run = argument;
    hiertopo_map_options options = {
        .size = sizeof options, .mapper = "greedy", .effort = run->effort, .threads = run->threads};

    require(hiertopo_map(run->instance->graph, run->instance->slots, &options, run->mapping, NULL));
    return NULL;
}

/* Of a run, beside another unless that is NULL. */
static double wall_seconds(struct run run, struct run *other)
{
    double start = ht_now();
    pthread_t thread;

    if (other && pthread_create(&thread, NULL, run_alone, other) != 0)
        return NAN;
    run_alone(&run);
    if (other)
        pthread_join(thread, NULL);
    return ht_now() - start;
}

/* Takes turns for two seconds, or at least once. */
static void compare_threads(struct run one)
{
    struct run two = one, other = one;
    double seconds[3] = {0};

    two.threads = 2;
    require(HT_ALLOC(other.mapping, one.instance->slots->count));
    while (seconds[0] + seconds[1] + seconds[2] < 2) {
        seconds[0] += wall_seconds(one, NULL);
        seconds[1] += wall_seconds(two, NULL);
        seconds[2] += wall_seconds(one, &other);
    }
    printf(" %9.2f %7.2f\n", seconds[0] / seconds[1], 2 * seconds[0] / seconds[2]);
    free(other.mapping);
}

static void measure(const struct kind *kind, int count, int effort)
{
    uint64_t random = 401; /* a seed that was not used for tuning */
    struct edges edges = kind->generate(count, &random);
    struct instance instance = {.graph = finish_graph(&edges, &random)};
    struct ht_level_sums traffic;
    double metis_cut = 0;
    int *mapping;

    instance.slots = generate_slots(&(struct cluster){"", {128}, 8, 0}, count);
    require(HT_ALLOC(mapping, count));

    long making = peak_mebibytes();
    double seconds = run_greedy(&instance, effort, mapping);
    ht_level_sums_measure(instance.graph, instance.slots, mapping, &traffic);
    printf("%-8s %9d %9.3f %11ld %11ld", kind->name, count, seconds, making, peak_mebibytes());
    fflush(stdout);

    double metis_seconds = time_metis(&instance, mapping, &metis_cut);
    printf(" %13.3f %13.3f", seconds / metis_seconds, (double)traffic.at_level[0] / metis_cut);
    compare_threads((struct run){&instance, effort, 1, mapping});
    free(mapping);
    free_instance(&instance);
}

static bool measure_apart(const struct kind *kind, int count, int effort)
{
    int status;

    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        measure(kind, count, effort);
        exit(EXIT_SUCCESS);
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    int effort = argc < 4 || !strcmp(argv[3], "fast") ? HIERTOPO_EFFORT_FAST
                 : !strcmp(argv[3], "best")           ? HIERTOPO_EFFORT_BEST
                                                      : HIERTOPO_EFFORT_DEFAULT;
    bool fine = true;

    printf("%-8s %9s %9s %11s %11s %13s %13s %9s %7s\n", "graph", "processes", "CPU s",
           "making MiB", "mapping MiB", "time / METIS", "cut / METIS", "2 threads", "2 runs");
    for (const struct kind *kind = kinds; kind < kinds + HT_COUNT(kinds); kind++) {
        if (argc > 1 && strcmp(argv[1], kind->name) != 0)
            continue;
        if (count > 0)
            fine &= measure_apart(kind, count, effort);
        for (int i = 0; count <= 0 && kind->counts[i]; i++)
            fine &= measure_apart(kind, kind->counts[i], effort);
    }
    return !fine;
}
