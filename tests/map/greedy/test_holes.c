/* A stencil keeps its blocks when ranks are silent, or edges that lie close together are missing.
 */
#include "base/alloc.h"
#include "flaws.h"
#include "map/slots.h"
#include "support/support.h"

#define BYTES 1000000

enum hole {
    SILENT_RANK, /* it has no edges */
    SILENT_PAIR, /* nor has a neighbor */
    SILENT_TWO,  /* nor has another, anywhere */
    MUTE_RANK,   /* it only receives, so its edges weigh half */
    STAR,        /* two or three edges of one vertex are missing */
    PATH,        /* three in a row */
    CLUSTER,     /* four around one edge */
    HOLE_COUNT
};

struct stencil {
    const char *name;
    struct axis axes[5];
    int host_size;
    int cut;             /* of the best blocks */
    int64_t diagonal[3]; /* if set, the weights of a stencil of 27 or 9 points */
};

static bool touches(const struct edge *edge, int v)
{
    return edge->a == v || edge->b == v;
}

/* Removes a random edge of a vertex, if it has one left, and returns its other end. */
static int remove_edge(struct edges *edges, int v, uint64_t *random)
{
    struct edge *chosen = NULL;
    int seen = 0;

    for (struct edge *edge = edges->list; edge < edges->list + edges->count; edge++)
        if (touches(edge, v) && edge->weight > 0 && random_below(random, ++seen) == 0)
            chosen = edge;
    if (!chosen)
        return v;
    chosen->weight = 0;
    return chosen->a + chosen->b - v;
}

static void make_hole(struct edges *edges, enum hole hole, uint64_t *random)
{
    int v = random_below(random, edges->vertex_count);
    int u = hole == MUTE_RANK ? v : remove_edge(edges, v, random);

    u = hole == SILENT_RANK  ? v
        : hole == SILENT_TWO ? random_below(random, edges->vertex_count)
                             : u;
    for (size_t e = 0; hole <= MUTE_RANK && e < edges->count; e++)
        if (touches(&edges->list[e], v) || touches(&edges->list[e], u))
            edges->list[e].weight = hole == MUTE_RANK ? edges->list[e].weight / 2 : 0;
    for (int i = 1 + random_below(random, 2); hole == STAR && i > 0; i--)
        remove_edge(edges, v, random);
    for (int i = 0; hole == PATH && i < 2; i++)
        u = remove_edge(edges, u, random);
    for (int i = 0; hole == CLUSTER && i < 4; i++)
        remove_edge(edges, i % 2 ? u : v, random);
}

static struct edges generate(const struct stencil *stencil)
{
    const struct axis *axes = stencil->axes;
    const int sides[3] = {axes[0].length, axes[1].length, axes[2].length ? axes[2].length : 1};

    if (stencil->diagonal[0])
        return generate_full_stencil(sides, axes[0].kind == AXIS_RING, stencil->diagonal);
    return generate_product(stencil->axes);
}

/* The weight between hosts, without the noise. Two silent ranks cannot be told apart, so the
 * missing edges do not count. */
static double cut_with_hole(const struct stencil *stencil, enum hole hole, enum flaw noise,
                            int effort, uint64_t random)
{
    const hiertopo_map_options options = {.size = sizeof options, .effort = effort};
    struct edges edges = generate(stencil);
    const int count = edges.vertex_count;
    const size_t clean_count = edges.count;
    struct instance instance = {
        .slots = generate_slots(&(struct cluster){"", {stencil->host_size}, 0, 0}, count)};
    struct edge *clean;
    int *mapping, *shuffled;
    int64_t cut = 0;

    require(HT_ALLOC(mapping, count));
    require(HT_ALLOC(shuffled, count));
    for (size_t e = 0; e < edges.count; e++)
        edges.list[e].weight *= BYTES;
    make_hole(&edges, hole, &random);
    assert_non_null(clean = ht_copy(edges.list, edges.count, sizeof *clean));
    add_flaw(&edges, noise, &random);
    instance.graph = finish_graph(&edges, &(uint64_t){random});
    random_permutation(&random, count, shuffled);
    assert_success(hiertopo_map(instance.graph, instance.slots, &options, mapping, NULL));

    for (const struct edge *edge = clean; edge < clean + clean_count; edge++)
        if (!ht_slots_lca(instance.slots, mapping[shuffled[edge->a]], mapping[shuffled[edge->b]]))
            cut += edge->weight;
    free(clean);
    free(mapping);
    free(shuffled);
    free_instance(&instance);
    return (double)cut / BYTES;
}

static void check_stencils(const struct stencil stencils[], size_t count, int rounds)
{
    static const enum flaw noises[] = {FLAW_ALLREDUCE, FLAW_SCATTERED, FLAW_NONE};

    for (const struct stencil *stencil = stencils; stencil < stencils + count; stencil++) {
        for (int i = 0; i < rounds * HOLE_COUNT; i++) {
            const int effort = i % 2 ? HIERTOPO_EFFORT_FAST : HIERTOPO_EFFORT_DEFAULT;
            const double cut =
                cut_with_hole(stencil, i % HOLE_COUNT, noises[i % 3], effort, (uint64_t)i);

            if (cut > stencil->cut)
                stop_test("%s, hole %d, seed %d: cut %d", stencil->name, i % HOLE_COUNT, i,
                          (int)cut);
        }
    }
}

#define RING(length)                                                                               \
    {                                                                                              \
        length, AXIS_RING, 1                                                                       \
    }
#define LINE(length)                                                                               \
    {                                                                                              \
        length, AXIS_LINE, 1                                                                       \
    }

static void small_stencils(void **state)
{
    static const struct stencil stencils[] = {
        /* Squares of 4 x 4: 5 cuts of 20 and 4 of 24; with wrapping, 6 and 5. */
        {"plane", {LINE(24), LINE(20)}, 16, 196, {0}},
        {"periodic plane", {RING(24), RING(20)}, 16, 240, {0}},
        /* Of a square's 16 x 4 diagonal arcs, 6 x 6 stay inside. */
        {"9 points", {RING(24), RING(20)}, 16, 8 * 240 + 30 * (64 - 36) / 2, {8, 1}},
        /* Cubes of 2 x 2 x 2: 4 cuts of 48, 3 of 60 and 2 of 80; with a ring, 5 of 48. */
        {"box", {LINE(10), LINE(8), LINE(6)}, 8, 532, {0}},
        {"channel", {RING(10), LINE(8), LINE(6)}, 8, 580, {0}},
        /* Cubes of 4 x 4 x 4. Along a line of 12, there are 22 steps, of which 18 stay inside. */
        {"27 points",
         {LINE(12), LINE(12), LINE(12)},
         64,
         (16 * 3 * 144 * (22 - 18) + 4 * 3 * 12 * (22 * 22 - 18 * 18) + 22 * 22 * 22 -
          18 * 18 * 18) /
             2,
         {16, 4, 1}},
        /* With a step of 0, a ring has 36, of which 30 do. */
        {"27 equal points",
         {RING(12), RING(12), RING(12)},
         64,
         (36 * 36 * 36 - 30 * 30 * 30) / 2,
         {1, 1, 1}},
        /* Cubes of 2^4: 4 x 3 cuts of 216. */
        {"4D", {RING(6), RING(6), RING(6), RING(6)}, 16, 2592, {0}},
    };
    (void)state;

    check_stencils(stencils, HT_COUNT(stencils), 3);
}

static void large_stencils(void **state)
{
    static const struct stencil stencils[] = {
        /* Cubes of 4 x 4 x 4: 3 x 4 cuts of 256, 3 x 6 of 576, and 3 x 5 of those. */
        {"16^3", {RING(16), RING(16), RING(16)}, 64, 3072, {0}},
        {"24^3", {RING(24), RING(24), RING(24)}, 64, 10368, {0}},
        {"open 24^3", {LINE(24), LINE(24), LINE(24)}, 64, 8640, {0}},
    };
    (void)state;

    check_stencils(stencils, HT_COUNT(stencils), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_stencils),
        cmocka_unit_test(large_stencils),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
