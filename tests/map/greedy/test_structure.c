/* Graphs whose best mapping is known, in a shuffled numbering. */
#include "base/alloc.h"
#include "generate.h"
#include "map/cost.h"
#include "map/greedy/stencil.h"
#include "support/support.h"

static const int efforts[] = {HIERTOPO_EFFORT_FAST, HIERTOPO_EFFORT_DEFAULT, HIERTOPO_EFFORT_BEST};

/* Consumes the edges. */
static struct ht_stencil recognize(struct edges edges)
{
    uint64_t random = 1;
    hiertopo_graph *input = finish_graph(&edges, &random);
    struct ht_subgraph graph;
    struct ht_stencil stencil = {0};
    struct ht_arena arena;
    struct ht_gaps gaps;

    ht_gaps_find(input, &gaps);
    assert_success(ht_arena_open(&arena));
    assert_success(ht_subgraph_import(&arena, input, gaps.at[gaps.noise].floor, NULL, &graph));
    assert_success(HT_TAKE(&arena, stencil.cells, graph.count));
    assert_success(ht_stencil_find(arena, input, &gaps, &graph, &stencil));
    ht_arena_close(&arena);
    hiertopo_graph_free(input);
    stencil.cells = NULL;
    return stencil;
}

static bool has_side(const struct ht_grid *grid, int length, bool periodic)
{
    for (int d = 0; d < grid->ndims; d++)
        if (grid->dims[d] == length && grid->periods[d] == periodic)
            return true;
    return false;
}

static void products_of_lines_and_rings_are_grids(void **state)
{
    static const struct {
        const char *name;
        struct axis axes[6];
    } cases[] = {
        {"line", {{17, AXIS_LINE, 1}}},
        {"ring", {{17, AXIS_RING, 1}}},
        {"cylinder", {{5, AXIS_RING, 1}, {7, AXIS_LINE, 9}}},
        {"short sides", {{3, AXIS_RING, 4}, {2, AXIS_LINE, 4}, {3, AXIS_LINE, 4}}},
        {"torus", {{5, AXIS_RING, 1}, {6, AXIS_RING, 100}, {7, AXIS_RING, 10}, {3, AXIS_RING, 1}}},
        {"large plane", {{40, AXIS_LINE, 1}, {30, AXIS_LINE, 1}}},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        struct ht_stencil stencil = recognize(generate_product(cases[i].axes));
        int count = 0;

        for (const struct axis *axis = cases[i].axes; axis->length; axis++, count++)
            if (!has_side(&stencil.grid, axis->length, axis->kind == AXIS_RING))
                stop_test("%s: no side of %d", cases[i].name, axis->length);
        if (stencil.grid.ndims != count || !stencil.even || stencil.diagonal)
            stop_test("%s: not seen as a plain grid of %d dimensions", cases[i].name, count);
    }
}

static void diagonal_edges_do_not_hide_a_grid(void **state)
{
    static const int64_t weights[][3] = {{144, 12, 1}, {1, 1, 1}, {5, 1, 0}};
    static const int shapes[][3] = {{5, 6, 7}, {9, 8, 1}};
    (void)state;

    for (int i = 0; i < 12; i++) {
        const int *sides = shapes[i % 2];
        bool periodic = i / 2 % 2;
        struct ht_stencil stencil =
            recognize(generate_full_stencil(sides, periodic, weights[i / 4]));

        for (int d = 0; d < 3; d++)
            if (sides[d] > 1 && !has_side(&stencil.grid, sides[d], periodic))
                stop_test("case %d: no side of %d", i, sides[d]);
        assert_true(stencil.even && stencil.diagonal);
    }
}

static void other_graphs_are_no_even_grids(void **state)
{
    static const struct axis plane[] = {{8, AXIS_LINE, 5}, {9, AXIS_LINE, 5}, {0}};
    uint64_t random = 1;
    (void)state;

    assert_int_equal(recognize(generate_mesh(200, 2, &random)).grid.ndims, 0);
    assert_int_equal(recognize(generate_star(20, &random)).grid.ndims, 0);

    struct edges edges = generate_product(plane);
    edges.vertex_count *= 2;
    assert_int_equal(recognize(edges).grid.ndims, 0);

    edges = generate_product(plane);
    edges.list[30].weight = 50;
    struct ht_stencil stencil = recognize(edges);
    assert_int_equal(stencil.grid.ndims, 2);
    assert_false(stencil.even);
}

/* The weight between the outermost groups. */
static int64_t outer_cut(const struct instance *instance, int effort)
{
    hiertopo_map_options options = {.size = sizeof options, .mapper = "greedy", .effort = effort};
    struct ht_level_sums traffic;
    int *mapping;

    assert_success(HT_ALLOC(mapping, instance->slots->count));
    assert_success(hiertopo_map(instance->graph, instance->slots, &options, mapping, NULL));
    ht_level_sums_measure(instance->graph, instance->slots, mapping, &traffic);
    free(mapping);
    return traffic.at_level[0];
}

static void regular_graphs_get_their_least_cut(void **state)
{
    static const struct {
        const char *name;
        struct axis axes[4];
        struct cluster cluster;
        int64_t cut;
    } cases[] = {
        /* One edge a node. */
        {"ring", {{100, AXIS_RING, 1}}, {"", {8, 6, 4}, 0, 0}, 17},
        /* Squares of 4 x 4: 5 cuts of 20 and 4 of 24. */
        {"plane", {{24, AXIS_LINE, 1}, {20, AXIS_LINE, 1}}, {"", {16}, 0, 0}, 196},
        /* Cubes of 2 x 2 x 2 cut half of the 648 edges. */
        {"torus", {{6, AXIS_RING, 1}, {6, AXIS_RING, 1}, {6, AXIS_RING, 1}}, {"", {8}, 0, 0}, 324},
        /* Whole heavy lines: 7 cuts of 12. */
        {"skewed", {{12, AXIS_LINE, 100}, {8, AXIS_LINE, 1}}, {"", {12}, 0, 0}, 84},
        /* Of 2,496 edges, each node keeps three cliques of 16 and the 48 between them. */
        {"transpose", {{12, AXIS_CLIQUE, 1}, {16, AXIS_CLIQUE, 1}}, {"", {48}, 0, 0}, 864},
        /* Whole heavy cliques: 8 light ones of 45 edges are cut. */
        {"cliques", {{8, AXIS_CLIQUE, 3}, {10, AXIS_CLIQUE, 1}}, {"", {8}, 0, 0}, 360},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        uint64_t random = i;
        struct edges edges = generate_product(cases[i].axes);
        struct instance instance = {.slots = generate_slots(&cases[i].cluster, edges.vertex_count)};

        instance.graph = finish_graph(&edges, &random);
        for (size_t e = 0; e < HT_COUNT(efforts); e++) {
            int64_t cut = outer_cut(&instance, efforts[e]);
            if (cut != cases[i].cut)
                stop_test("%s, effort %d: cut %d", cases[i].name, efforts[e], (int)cut);
        }
        free_instance(&instance);
    }
}

static void best_finds_planted_clusters_of_unlike_sizes(void **state)
{
    uint64_t random = 1;
    struct instance instance = {.slots =
                                    generate_slots(&(struct cluster){"", {8, 6, 4}, 0, 0}, 144)};
    struct edges edges = generate_planted(instance.slots, &random);
    int64_t planted = 0;
    (void)state;

    for (size_t e = 0; e < edges.count; e++)
        if (ht_slots_lca(instance.slots, edges.list[e].a, edges.list[e].b) == 0)
            planted += edges.list[e].weight;
    instance.graph = finish_graph(&edges, &random);
    assert_in_range(outer_cut(&instance, HIERTOPO_EFFORT_BEST), 1, planted);
    free_instance(&instance);
}

/* Two nodes of 4: in sockets of 2 + 2, and of 3 + 1. One cluster is two pairs, and the other a
 * triangle with a tail, so that each has just one light edge to cut if it gets the right node. */
static void best_matches_clusters_to_the_shapes_of_nodes(void **state)
{
    static const int sources[] = {0, 2, 1, 4, 5, 6, 6}, destinations[] = {1, 3, 2, 5, 6, 4, 7};
    static const int64_t weights[] = {9, 9, 1, 9, 9, 9, 1};
    hiertopo_map_options options = {
        .size = sizeof options, .mapper = "greedy", .effort = HIERTOPO_EFFORT_BEST};
    hiertopo_map_report report = {.size = sizeof report};
    /* A third node, for vertices without edges, keeps this from being solved by brute force. */
    static const int ids[] = {0, 0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1, 2, 0, 2, 0, 2, 0, 2, 1};
    struct instance instance;
    int mapping[10];
    (void)state;

    assert_success(hiertopo_graph_create(10, HT_COUNT(weights), sources, destinations, weights,
                                         &instance.graph));
    assert_success(hiertopo_slots_create(10, 2, (const int64_t[]){100, 10}, ids, &instance.slots));
    for (; options.seed < 8; options.seed++) {
        assert_success(hiertopo_map(instance.graph, instance.slots, &options, mapping, &report));
        assert_int_equal(report.cost_after, 20);
    }
    free_instance(&instance);
}

/* At best, the hub's node takes the 47 heaviest of the leaves, which weigh 1 to 479. */
static void a_star_keeps_its_heaviest_leaves_near(void **state)
{
    uint64_t random = 1;
    struct instance instance = {.slots = generate_slots(&(struct cluster){"", {48}, 0, 0}, 480)};
    struct edges edges = generate_star(480, &random);
    const int least = 432 * 433 / 2;
    (void)state;

    for (size_t e = 0; e < edges.count; e++)
        edges.list[e].weight = (int64_t)e + 1;
    instance.graph = finish_graph(&edges, &random);
    for (size_t e = 0; e < HT_COUNT(efforts); e++)
        assert_in_range(outer_cut(&instance, efforts[e]), least, least + least / 1000);
    free_instance(&instance);
}

/* Half of the slots are in one host, and each of the others is a host of its own. The hub belongs
 * in the large one, with the heavy leaves, so that only the lightest edges are cut. */
static void a_hub_goes_to_the_one_large_host(void **state)
{
    enum {
        COUNT = 400
    };
    int ids[COUNT];
    (void)state;

    for (int slot = 0; slot < COUNT; slot++)
        ids[slot] = slot < COUNT / 2 ? 0 : slot;
    for (uint64_t seed = 0; seed < 12; seed++) {
        uint64_t random = seed;
        struct edges edges = generate_star(COUNT, &random);
        struct instance instance;
        int64_t least = 0;

        for (size_t e = 0; e < edges.count; e++) {
            edges.list[e].weight = INT64_C(1) << e / 14;
            least += e < COUNT / 2 ? edges.list[e].weight : 0;
        }
        instance.graph = finish_graph(&edges, &random);
        assert_success(hiertopo_slots_create(COUNT, 1, (const int64_t[]){1}, ids, &instance.slots));
        assert_int_equal(outer_cut(&instance, efforts[seed % 2]), least);
        free_instance(&instance);
    }
}

/* Chains that neither fit the hosts nor touch each other, so that no border can shift to even the
 * hosts out. Laid end to end, they would be cut twice. */
static void loose_chains_fill_large_hosts_exactly(void **state)
{
    (void)state;

    for (uint64_t seed = 0; seed < 6; seed++) {
        struct instance instance = {.slots =
                                        generate_slots(&(struct cluster){"", {2000}, 0, 0}, 6000)};
        struct edges edges = {.vertex_count = 6000};

        for (int v = 1; v < 6000; v++)
            add_edge(&edges, v - 1, v, v % 350 != 0);
        instance.graph = finish_graph(&edges, &(uint64_t){seed});
        assert_in_range(outer_cut(&instance, efforts[seed % 2]), 2, 4);
        free_instance(&instance);
    }
}

/* The import shares a dense graph's arcs, unless it must scale their weights. */
static void a_dense_graph_keeps_its_heavy_cliques(void **state)
{
    (void)state;

    for (int64_t unit = 1; unit <= 8; unit *= 8) {
        struct instance instance = {.slots =
                                        generate_slots(&(struct cluster){"", {40}, 0, 0}, 200)};
        struct edges edges = {.vertex_count = 200};

        for (int v = 0; v < 200; v++)
            for (int u = 0; u < v; u++)
                add_edge(&edges, u, v, unit * (u / 40 == v / 40 ? 5 : 3));
        instance.graph = finish_graph(&edges, &(uint64_t){1});
        assert_int_equal(outer_cut(&instance, HIERTOPO_EFFORT_FAST), unit * 3 * 200 * 160 / 2);
        free_instance(&instance);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_of_lines_and_rings_are_grids),
        cmocka_unit_test(diagonal_edges_do_not_hide_a_grid),
        cmocka_unit_test(other_graphs_are_no_even_grids),
        cmocka_unit_test(regular_graphs_get_their_least_cut),
        cmocka_unit_test(best_finds_planted_clusters_of_unlike_sizes),
        cmocka_unit_test(best_matches_clusters_to_the_shapes_of_nodes),
        cmocka_unit_test(a_star_keeps_its_heaviest_leaves_near),
        cmocka_unit_test(a_hub_goes_to_the_one_large_host),
        cmocka_unit_test(loose_chains_fill_large_hosts_exactly),
        cmocka_unit_test(a_dense_graph_keeps_its_heavy_cliques),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
