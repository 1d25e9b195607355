/* How the built-in matcher's time and memory grow, beside recursive METIS, on shuffled graphs and
 * nodes of 128 cores.
 *
 *   bench_scale [KIND [PROCESSES [EFFORT]]]
 *
 * Each run has a process of its own, whose peak memory includes making the graph. */
#include "base/alloc.h"
#include "map/cost.h"
#include "peers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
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
    {"mesh", mesh, {10240, 102400, 1024000, 1048576}},
    {"powerlaw", generate_power_law, {10240, 102400}},
    {"dense", generate_dense, {4096}},
    {"star", generate_star, {10240, 102400}},
};

static void measure(const struct kind *kind, int count, int effort)
{
    uint64_t random = 1;
    struct edges edges = kind->generate(count, &random);
    struct instance instance = {.graph = finish_graph(&edges, &random)};
    struct ht_traffic traffic;
    struct rusage usage;
    double metis_cut = 0;
    int *mapping;

    instance.slots = generate_slots(&(struct cluster){"", {128}, 8, 0}, count);
    require(HT_ALLOC(mapping, count));
    double seconds = run_greedy(&instance, effort, mapping);
    ht_traffic_measure(instance.graph, instance.slots, mapping, &traffic);
    getrusage(RUSAGE_SELF, &usage);
    printf("%-8s %9d %9.3f %9ld", kind->name, count, seconds, usage.ru_maxrss / 1024);
    fflush(stdout);

    double metis_seconds = time_metis(&instance, mapping, &metis_cut);
    printf(" %13.3f %13.3f\n", seconds / metis_seconds, (double)traffic.at_level[0] / metis_cut);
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

    printf("%-8s %9s %9s %9s %13s %13s\n", "graph", "processes", "CPU s", "peak MiB",
           "time / METIS", "cut / METIS");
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
