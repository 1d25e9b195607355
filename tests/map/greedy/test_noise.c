/* Graphs as they are recorded: with light edges, with flaws, and in pieces. */
#include "base/alloc.h"
#include "flaws.h"
#include "map/greedy/stencil.h"
#include "map/slots.h"
#include "support/support.h"

#include <math.h>

#define MAX_COUNT 1100

static const int efforts[] = {HIERTOPO_EFFORT_FAST, HIERTOPO_EFFORT_DEFAULT};

/* Maps a shuffled graph, and consumes its edges. slot_of[] is by the vertices' first numbers. */
static void map_shuffled(struct edges *edges, const hiertopo_slots *slots, int effort,
                         uint64_t seed, int slot_of[])
{
    hiertopo_map_options options = {.size = sizeof options, .mapper = "greedy", .effort = effort};
    hiertopo_graph *graph = finish_graph(edges, &(uint64_t){seed});
    int mapping[MAX_COUNT];

    assert_in_range(slots->count, 1, MAX_COUNT);
    assert_success(hiertopo_map(graph, slots, &options, mapping, NULL));
    random_permutation(&seed, slots->count, slot_of);
    for (int v = 0; v < slots->count; v++)
        slot_of[v] = mapping[slot_of[v]];
    hiertopo_graph_free(graph);
}

/* The weight of the edges whose ends part at `level` or further out. Consumes them. */
static int64_t cut_of(struct edges edges, const hiertopo_slots *slots, int level,
                      const int slot_of[])
{
    int64_t cut = 0;

    for (const struct edge *edge = edges.list; edge < edges.list + edges.count; edge++)
        if (ht_slots_lca(slots, slot_of[edge->a], slot_of[edge->b]) <= level)
            cut += edge->weight;
    free(edges.list);
    return cut;
}

static void three_rings_dealt_round_robin_get_a_host_each(void **state)
{
    hiertopo_map_options options = {.size = sizeof options, .mapper = "greedy"};
    struct instance instance = {.slots = generate_slots(&(struct cluster){"", {32}, 0, 0}, 96)};
    struct edges edges = {.vertex_count = 96};
    int mapping[96];
    (void)state;

    for (int v = 0; v < 96; v++) {
        add_edge(&edges, v, (v + 3) % 96, 1000000);
        for (int bit = 1; bit < 96; bit *= 2)
            if ((v ^ bit) < 96)
                add_edge(&edges, v, v ^ bit, 8);
    }
    instance.graph = finish_graph(&edges, NULL);
    for (; options.effort <= HIERTOPO_EFFORT_BEST; options.effort++) {
        assert_success(hiertopo_map(instance.graph, instance.slots, &options, mapping, NULL));
        for (int v = 3; v < 96; v++)
            assert_int_equal(mapping[v] / 32, mapping[v % 3] / 32);
    }
    free_instance(&instance);
}

static void islands_that_fit_the_hosts_stay_whole(void **state)
{
    static const struct cluster clusters[] = {{"", {8}, 0, 0},
                                              {"", {8, 6, 4}, 0, 5},
                                              {"", {32}, 0, 0},
                                              {"", {48, 32, 56}, 0, 0},
                                              {"", {24, 14}, 0, 3}};
    int slot_of[MAX_COUNT];
    (void)state;

    for (uint64_t seed = 0; seed < 120; seed++) {
        const struct cluster *cluster = &clusters[seed % HT_COUNT(clusters)];
        const enum shape shape = seed % SHAPE_COUNT;
        struct cluster flat = *cluster;
        uint64_t random = seed;

        flat.switch_size = 0;
        hiertopo_slots *slots = generate_slots(cluster, 100 + random_below(&random, 150));
        hiertopo_slots *hosts = generate_slots(&flat, slots->count);
        struct edges edges = generate_islands(hosts, shape, &(uint64_t){seed});

        scale_to_bytes(&edges);
        add_flaw(&edges, seed % (FLAW_ALL_TO_ALL + 1), &random);
        map_shuffled(&edges, slots, efforts[seed / 60], seed, slot_of);
        if (cut_of(generate_islands(hosts, shape, &(uint64_t){seed}), hosts, 0, slot_of) > 0)
            stop_test("seed %d: %s are torn", (int)seed, shape_names[shape]);
        hiertopo_slots_free(hosts);
        hiertopo_slots_free(slots);
    }
}

/* Cuts each host's slots into so many runs of random lengths, and makes a ring of each. */
static struct edges rings_in_hosts(const hiertopo_slots *slots, int per_host, int64_t weight,
                                   uint64_t random)
{
    struct edges edges = {.vertex_count = slots->count};

    for (int begin = 0, end = 0, left = 0; begin < slots->count; left--) {
        if (begin == end)
            for (left = per_host; end < slots->count && ht_slots_lca(slots, begin, end) > 0;)
                end++;

        const int length = left == 1 ? end - begin : 1 + random_below(&random, end - begin);
        for (int i = 0; i < length; i++)
            add_edge(&edges, begin + i, begin + (i + 1) % length, weight);
        begin += length;
    }
    return edges;
}

/* With edges of 4 KiB, the light ones are too heavy to count as noise. */
static void rings_of_unlike_sizes_share_hosts_whole(void **state)
{
    static const struct cluster clusters[] = {
        {"", {32}, 0, 0}, {"", {48, 32, 56}, 0, 0}, {"", {24, 14}, 0, 0}};
    int slot_of[MAX_COUNT];
    (void)state;

    for (uint64_t seed = 0; seed < 48; seed++) {
        const int per_host = 1 + (int)(seed % 4);
        const int64_t weight = seed < 24 ? 1000000 : 4096;
        hiertopo_slots *slots = generate_slots(&clusters[seed % 3], 200 + 7 * (int)seed);
        struct edges edges = rings_in_hosts(slots, per_host, weight, seed);

        for (int v = 0; v < slots->count; v++)
            for (int bit = 1; bit <= v; bit *= 2)
                if (v & bit)
                    add_edge(&edges, v, v ^ bit, 8);
        map_shuffled(&edges, slots, efforts[seed / 12 % 2], seed, slot_of);
        if (cut_of(rings_in_hosts(slots, per_host, weight, seed), slots, 0, slot_of) > 0)
            stop_test("seed %d: a ring is torn", (int)seed);
        hiertopo_slots_free(slots);
    }
}

static void flawed_grids_get_their_blocks(void **state)
{
    static const struct {
        const char *name;
        struct axis axes[4];
        int host_size;
        int64_t cut;
    } cases[] = {
        /* Squares of 4 x 4: 5 cuts of 20 and 4 of 24. */
        {"plane", {{24, AXIS_LINE, 1}, {20, AXIS_LINE, 1}}, 16, 196},
        /* Blocks of 4 x 4 x 2: 2, 2 and 4 cuts of 64. */
        {"torus", {{8, AXIS_RING, 1}, {8, AXIS_RING, 1}, {8, AXIS_RING, 1}}, 32, 512},
        /* Cubes of 2 x 2 x 2: 4 cuts of 48, 3 of 60 and 2 of 80. */
        {"box", {{10, AXIS_LINE, 1}, {8, AXIS_LINE, 1}, {6, AXIS_LINE, 1}}, 8, 532},
    };
    int slot_of[MAX_COUNT];
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases) * FLAW_COUNT * 2; i++) {
        const size_t row = i % HT_COUNT(cases);
        const enum flaw flaw = i / HT_COUNT(cases) % FLAW_COUNT;
        struct edges edges = generate_product(cases[row].axes);

        scale_to_bytes(&edges);
        add_flaw(&edges, flaw, &(uint64_t){i});

        const struct cluster cluster = {"", {cases[row].host_size}, 0, 0};
        hiertopo_slots *slots = generate_slots(&cluster, edges.vertex_count);
        map_shuffled(&edges, slots, efforts[i / HT_COUNT(cases) / FLAW_COUNT], i, slot_of);

        int64_t cut = cut_of(generate_product(cases[row].axes), slots, 0, slot_of);
        if (cut != cases[row].cut)
            stop_test("%s, %s: cut %d", cases[row].name, flaw_names[flaw], (int)cut);
        hiertopo_slots_free(slots);
    }
}

/* The extra slot is a host of its own, or crowds one, wherever that host is. */
static void an_extra_rank_takes_the_odd_slot(void **state)
{
    static const struct axis torus[] = {
        {8, AXIS_RING, 1}, {8, AXIS_RING, 1}, {8, AXIS_RING, 1}, {0}};
    int hosts[513], slot_of[513];
    (void)state;

    for (int odd = 0; odd <= 32; odd++) {
        struct edges edges = generate_product(torus);
        hiertopo_slots *slots;

        for (int slot = 0; slot < 513; slot++)
            hosts[slot] = slot < 512 ? slot / 32 * 2 + 1 : odd;
        assert_success(hiertopo_slots_create(513, 1, (const int64_t[]){1}, hosts, &slots));
        edges.vertex_count++;
        map_shuffled(&edges, slots, HIERTOPO_EFFORT_FAST, (uint64_t)odd, slot_of);
        assert_int_equal(hosts[slot_of[512]], odd);
        assert_int_equal(cut_of(generate_product(torus), slots, 0, slot_of), 512);
        hiertopo_slots_free(slots);
    }
}

static void no_missing_edge_hides_a_grid(void **state)
{
    static const struct axis grids[][4] = {
        {{7, AXIS_LINE, 1}, {6, AXIS_LINE, 3}},
        {{6, AXIS_RING, 1}, {5, AXIS_LINE, 1}},
        {{9, AXIS_LINE, 1}, {4, AXIS_LINE, 1}},
        {{5, AXIS_LINE, 1}, {4, AXIS_LINE, 1}, {3, AXIS_LINE, 1}},
        {{5, AXIS_RING, 2}, {6, AXIS_RING, 1}, {4, AXIS_RING, 1}},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(grids); i++) {
        for (size_t e = 0, count = 1; e < count; e++) {
            struct edges edges = generate_product(grids[i]);
            struct ht_grid grid;

            count = edges.count;
            edges.list[e].weight = 0;

            hiertopo_graph *graph = finish_graph(&edges, &(uint64_t){e});
            assert_success(ht_recognize_grid(graph, &grid, NULL));
            if (grid.ndims == 0 || ht_grid_cell_count(&grid) != graph->vertex_count)
                stop_test("grid %d without edge %d", (int)i, (int)e);
            hiertopo_graph_free(graph);
        }
    }
}

/* An allreduce, and stray edges of every magnitude between its weight and the grid's. */
static void light_edges_without_a_gap_hide_no_grid(void **state)
{
    static const struct axis torus[] = {{32, AXIS_RING, 1000000}, {32, AXIS_RING, 1000000}, {0}};
    struct edges edges = generate_product(torus);
    uint64_t random = 1;
    struct ht_grid grid;
    (void)state;

    for (int v = 0; v < 1024; v++)
        for (int bit = 1; bit <= v; bit *= 2)
            if (v & bit)
                add_edge(&edges, v, v ^ bit, 8);
    for (int64_t weight = 25; weight < 500000; weight *= 4)
        add_edge(&edges, random_below(&random, 500), 512 + random_below(&random, 500), weight);

    hiertopo_graph *graph = finish_graph(&edges, &random);
    assert_success(ht_recognize_grid(graph, &grid, NULL));
    assert_true(grid.ndims == 2 && grid.dims[0] == 32 && grid.dims[1] == 32);
    hiertopo_graph_free(graph);
}

/* A dimension that weighs as little as noise is still one, and is cut where it must be. */
static void light_edges_count_where_heavy_ones_fit(void **state)
{
    static const struct axis ladder[] = {{2, AXIS_LINE, 100000}, {40, AXIS_LINE, 1}, {0}};
    hiertopo_slots *slots = generate_slots(&(struct cluster){"", {8}, 0, 0}, 80);
    struct edges edges = generate_product(ladder), pairs = {.vertex_count = 80};
    int slot_of[80];
    (void)state;

    map_shuffled(&edges, slots, HIERTOPO_EFFORT_DEFAULT, 1, slot_of);
    assert_int_equal(cut_of(generate_product(ladder), slots, 0, slot_of), 2 * 9);

    /* No grid: heavy pairs, of which each four are joined lightly. */
    for (int v = 0; v < 80; v += 2) {
        add_edge(&pairs, v, v + 1, 1000);
        add_edge(&pairs, v, v / 8 * 8, 2);
    }
    edges = pairs;
    assert_non_null(edges.list = ht_copy(pairs.list, pairs.count, sizeof *pairs.list));
    map_shuffled(&edges, slots, HIERTOPO_EFFORT_DEFAULT, 1, slot_of);
    assert_int_equal(cut_of(pairs, slots, 0, slot_of), 0);
    hiertopo_slots_free(slots);
}

static struct edges irregular_graph(uint64_t seed)
{
    int count = 200 + random_below(&seed, 200), kind = random_below(&seed, 3);

    return kind ? generate_mesh(count, 1 + kind, &seed) : generate_power_law(count, &seed);
}

static double cost_of_clean_edges(uint64_t seed, enum flaw flaw)
{
    struct edges edges = irregular_graph(seed);
    hiertopo_slots *slots =
        generate_slots(&(struct cluster){"", {24, 16}, 0, 0}, edges.vertex_count);
    int slot_of[MAX_COUNT];
    int64_t cost;

    scale_to_bytes(&edges);
    add_flaw(&edges, flaw, &(uint64_t){seed});
    map_shuffled(&edges, slots, HIERTOPO_EFFORT_DEFAULT, seed, slot_of);
    edges = irregular_graph(seed);

    struct instance clean = {.graph = finish_graph(&edges, NULL), .slots = slots};
    assert_success(hiertopo_map_cost(clean.graph, slots, slot_of, &cost));
    free_instance(&clean);
    return (double)cost;
}

static void a_thousandth_of_noise_costs_under_a_hundredth(void **state)
{
    enum {
        SEEDS = 30
    };
    double logs[FLAW_COUNT] = {0};
    (void)state;

    for (enum flaw flaw = FLAW_NONE; flaw <= FLAW_ALL_TO_ALL; flaw++) {
        for (uint64_t seed = 0; seed < SEEDS; seed++)
            logs[flaw] += log(cost_of_clean_edges(seed, flaw)) / SEEDS;
        if (exp(logs[flaw] - logs[FLAW_NONE]) >= 1.01)
            stop_test("%s: %.4f times the cost", flaw_names[flaw], exp(logs[flaw] - logs[0]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_rings_dealt_round_robin_get_a_host_each),
        cmocka_unit_test(islands_that_fit_the_hosts_stay_whole),
        cmocka_unit_test(rings_of_unlike_sizes_share_hosts_whole),
        cmocka_unit_test(flawed_grids_get_their_blocks),
        cmocka_unit_test(an_extra_rank_takes_the_odd_slot),
        cmocka_unit_test(no_missing_edge_hides_a_grid),
        cmocka_unit_test(light_edges_without_a_gap_hide_no_grid),
        cmocka_unit_test(light_edges_count_where_heavy_ones_fit),
        cmocka_unit_test(a_thousandth_of_noise_costs_under_a_hundredth),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
