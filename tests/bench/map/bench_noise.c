/* What noise and flaws do to the built-in matcher, on shuffled graphs.
 *
 *   bench_noise SEED [fast]
 *
 * The cut is the weight of the clean graph's edges between nodes, over that of the clean graph's
 * own mapping; for islands, which need no cut, it is how many of them are torn. */
#include "base/alloc.h"
#include "flaws.h"
#include "map/cost.h"
#include "peers.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define TRIALS 12

static const struct cluster clusters[] = {
    {"", {8}, 0, 0}, {"", {32}, 0, 0}, {"", {128}, 8, 0}, {"", {48, 32, 56}, 0, 0}};

/* The first three kinds are grids, which have blocks on all but the last cluster. */
static const char *const kinds[] = {"plane", "torus", "27 points", "mesh", "power law"};

static struct edges generate(size_t kind, uint64_t random)
{
    switch (kind) {
    case 0:
        return generate_product((struct axis[]){{32, AXIS_LINE, 1}, {32, AXIS_LINE, 1}, {0}});
    case 1:
        return generate_product(
            (struct axis[]){{16, AXIS_RING, 1}, {8, AXIS_RING, 1}, {8, AXIS_RING, 1}, {0}});
    case 2:
        return generate_full_stencil((int[]){16, 8, 8}, random % 2, (int64_t[]){144, 12, 1});
    case 3:
        return generate_mesh(1024, 2 + (int)(random % 2), &random);
    default:
        return generate_power_law(1024, &random);
    }
}

struct result {
    double cut, seconds;
};

/* Consumes the edges. */
static struct result measure(struct edges edges, enum flaw flaw, const struct cluster *cluster,
                             int effort, uint64_t random)
{
    struct edges clean = edges;
    struct result result = {0, INFINITY};
    int *mapping, *number;

    scale_to_bytes(&edges);
    clean.list = ht_copy(edges.list, edges.count, sizeof *edges.list);
    require(clean.list ? HIERTOPO_SUCCESS : HIERTOPO_ERR_NOMEM);
    add_flaw(&edges, flaw, &random);
    require(HT_ALLOC(mapping, edges.vertex_count));
    require(HT_ALLOC(number, edges.vertex_count));
    random_permutation(&(uint64_t){random}, edges.vertex_count, number);

    struct instance instance = {.slots = generate_slots(cluster, edges.vertex_count)};
    instance.graph = finish_graph(&edges, &random);
    for (int i = 0; i < 2; i++)
        result.seconds = fmin(result.seconds, run_greedy(&instance, effort, mapping));
    for (const struct edge *edge = clean.list; edge < clean.list + clean.count; edge++)
        if (ht_slots_lca(instance.slots, mapping[number[edge->a]], mapping[number[edge->b]]) == 0)
            result.cut += (double)edge->weight;
    free(clean.list);
    free(mapping);
    free(number);
    free_instance(&instance);
    return result;
}

static void compare_flaws(size_t kind, int effort, uint64_t seed)
{
    struct result logs[FLAW_COUNT] = {{0}};
    double worst[FLAW_COUNT] = {0}, slowest[FLAW_COUNT] = {0};

    for (uint64_t trial = 0, random = seed * TRIALS; trial < TRIALS; trial++, random++) {
        const struct cluster *cluster = &clusters[trial * (kind < 3 ? 3 : 4) / TRIALS];
        struct result clean = measure(generate(kind, random), FLAW_NONE, cluster, effort, random);

        for (enum flaw flaw = FLAW_ALLREDUCE; flaw < FLAW_COUNT; flaw++) {
            struct result result = measure(generate(kind, random), flaw, cluster, effort, random);
            logs[flaw].cut += log(result.cut / clean.cut);
            logs[flaw].seconds += log(result.seconds / clean.seconds);
            worst[flaw] = fmax(worst[flaw], result.cut / clean.cut);
            slowest[flaw] = fmax(slowest[flaw], result.seconds / clean.seconds);
        }
    }
    for (enum flaw flaw = FLAW_ALLREDUCE; flaw < FLAW_COUNT; flaw++)
        printf("%-10s %-14s %8.4f %8.4f %8.2f %8.2f\n", kinds[kind], flaw_names[flaw],
               exp(logs[flaw].cut / TRIALS), worst[flaw], exp(logs[flaw].seconds / TRIALS),
               slowest[flaw]);
}

static void count_torn_islands(enum shape shape, int effort, uint64_t seed)
{
    for (enum flaw flaw = FLAW_NONE; flaw <= FLAW_ALL_TO_ALL; flaw++) {
        int torn = 0;

        for (uint64_t trial = 0, random = seed; trial < TRIALS; trial++) {
            const struct cluster *cluster = &clusters[trial % HT_COUNT(clusters)];
            hiertopo_slots *slots = generate_slots(cluster, 200 + random_below(&random, 800));
            struct edges edges = generate_islands(slots, shape, &random);

            torn += measure(edges, flaw, cluster, effort, random).cut > 0;
            hiertopo_slots_free(slots);
        }
        printf("%-10s %-14s %d of %d mappings tear an island\n", shape_names[shape],
               flaw_names[flaw], torn, TRIALS);
    }
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3 || (argc == 3 && strcmp(argv[2], "fast") != 0)) {
        fputs("usage: bench_noise SEED [fast]\n", stderr);
        return 2;
    }

    uint64_t seed = strtoull(argv[1], NULL, 10);
    int effort = argc == 3 ? HIERTOPO_EFFORT_FAST : HIERTOPO_EFFORT_DEFAULT;
    printf("%-25s %8s %8s %8s %8s\n", "over the clean graph's", "cut", "worst", "time", "worst");
    for (size_t kind = 0; kind < HT_COUNT(kinds); kind++)
        compare_flaws(kind, effort, seed);
    for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
        count_torn_islands(shape, effort, seed);
    return 0;
}
