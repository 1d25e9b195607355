#include "suite.h"

#include "support/support.h"

#include <stdio.h>

/* The first SMALL_NODES have small nodes. */
#define SMALL_NODES 3
static const struct cluster clusters[] = {
    {"8", {8}, 0, 0},
    {"6", {6}, 0, 0},
    {"8-6-4", {8, 6, 4}, 0, 0},
    {"8-switched", {8}, 0, 16},
    {"48", {48}, 0, 0},
    {"48-switched", {48}, 0, 8},
    {"48-32-56", {48, 32, 56}, 0, 0},
    {"128", {128}, 8, 0},
    {"128-96", {128, 96}, 8, 0},
};

struct draw {
    uint64_t random;
    const struct cluster *cluster;
};

static int between(struct draw *draw, int low, int high)
{
    return low + random_below(&draw->random, high - low + 1);
}

/* Mostly even numbers, as people choose them. */
static int side(struct draw *draw, int low, int high)
{
    int length = between(draw, low, high);

    return between(draw, 0, 3) ? length + length % 2 : length;
}

static int process_count(struct draw *draw)
{
    int node = draw->cluster->node_sizes[0];

    return node * between(draw, node < 16 ? 20 : 5, node < 100 ? 60 : 20) -
           between(draw, 0, 1) * node / 3;
}

static struct edges stencil(struct draw *draw, int dimensions, int low, int high)
{
    enum axis_kind kind = between(draw, 0, 1) ? AXIS_RING : AXIS_LINE;
    int spread = between(draw, 0, 1) * 3;
    struct axis axes[5] = {{0}};

    for (int d = 0; d < dimensions; d++)
        axes[d] = (struct axis){side(draw, low, high), kind, 8 << between(draw, 0, spread)};
    return generate_product(axes);
}

static struct edges ring(struct draw *draw)
{
    return stencil(draw, 1, 300, 900);
}

static struct edges halo2d(struct draw *draw)
{
    return stencil(draw, 2, 16, 56);
}

static struct edges halo3d(struct draw *draw)
{
    return stencil(draw, 3, 7, 16);
}

static struct edges halo4d(struct draw *draw)
{
    return stencil(draw, 4, 4, 8);
}

static struct edges halo27(struct draw *draw)
{
    const int sides[] = {side(draw, 6, 12), side(draw, 6, 12), side(draw, 6, 12)};

    return generate_full_stencil(sides, between(draw, 0, 1), (const int64_t[]){144, 12, 1});
}

static struct edges fft(struct draw *draw)
{
    struct axis axes[3] = {{0}};

    for (int d = 0; d < 2; d++)
        axes[d] = (struct axis){side(draw, 16, 32), AXIS_CLIQUE, between(draw, 30, 50)};
    return generate_product(axes);
}

/* Tensor, data and pipeline parallelism. */
static struct edges train(struct draw *draw)
{
    struct axis axes[4] = {{4 << between(draw, 0, 1), AXIS_CLIQUE, 40}};

    axes[1] = (struct axis){side(draw, 8, 16), AXIS_RING, 18};
    axes[2] = (struct axis){side(draw, 5, 8), AXIS_LINE, 7};
    return generate_product(axes);
}

static struct edges mesh2d(struct draw *draw)
{
    return generate_mesh(process_count(draw), 2, &draw->random);
}

static struct edges mesh3d(struct draw *draw)
{
    return generate_mesh(process_count(draw), 3, &draw->random);
}

static struct edges power_law(struct draw *draw)
{
    return generate_power_law(process_count(draw), &draw->random);
}

static struct edges planted(struct draw *draw)
{
    draw->cluster = &clusters[between(draw, 0, SMALL_NODES - 1)];

    hiertopo_slots *slots = generate_slots(draw->cluster, process_count(draw));
    struct edges edges = generate_planted(slots, &draw->random);
    hiertopo_slots_free(slots);
    return edges;
}

static struct edges dense(struct draw *draw)
{
    return generate_dense(between(draw, 140, 300), &draw->random);
}

struct instance suite_instance(uint64_t seed, int index)
{
    static const struct {
        const char *name;
        struct edges (*generate)(struct draw *draw);
    } kinds[] = {
        {"ring", ring},          {"halo2d", halo2d},   {"halo3d", halo3d},
        {"halo4d", halo4d},      {"halo27", halo27},   {"fft", fft},
        {"train", train},        {"mesh2d", mesh2d},   {"mesh3d", mesh3d},
        {"powerlaw", power_law}, {"planted", planted}, {"dense", dense},
        {"mesh2d", mesh2d},      {"mesh3d", mesh3d},
    };
    struct draw draw = {.random = seed * SUITE_SIZE + (uint64_t)index};
    size_t kind = (size_t)index % HT_COUNT(kinds);
    struct instance instance;

    draw.cluster = &clusters[between(&draw, 0, (int)HT_COUNT(clusters) - 1)];
    struct edges edges = kinds[kind].generate(&draw);
    bool shuffled = kinds[kind].generate == planted || between(&draw, 0, 1);

    snprintf(instance.name, sizeof instance.name, "%s-%d-on-%s%s", kinds[kind].name,
             edges.vertex_count, draw.cluster->name, shuffled ? "-shuffled" : "");
    instance.slots = generate_slots(draw.cluster, edges.vertex_count);
    instance.graph = finish_graph(&edges, shuffled ? &draw.random : NULL);
    return instance;
}
