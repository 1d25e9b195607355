#include "support/support.h"

#include <hiertopo/tree.h>
#include <stdbool.h>
#include <string.h>

#define MAX_SIZE 300
#define MAX_RADIX 9
#define NONE HIERTOPO_NONE

typedef int builder(int size, int radix, int root, int rank, hiertopo_tree **tree);

/* Each of these gives the parents of all positions, straight from the definition. */
static void narray_parents(int size, int radix, int parents[])
{
    for (int v = 1; v < size; v++)
        parents[v] = (v - 1) / radix;
}

static void knomial_parents(int size, int radix, int parents[])
{
    for (int v = 1; v < size; v++) {
        int place = radix;
        while (v % place == 0)
            place *= radix;
        parents[v] = v - v % place;
    }
}

static void split_runs(int head, int size, int radix, int parents[])
{
    for (int runs = radix, at = head + 1; at < head + size; runs--) {
        int length = (head + size - at + runs - 1) / runs;
        parents[at] = head;
        split_runs(at, length, radix, parents);
        at += length;
    }
}

static void contiguous_parents(int size, int radix, int parents[])
{
    split_runs(0, size, radix, parents);
}

static const struct kind {
    const char *name;
    builder *build;
    void (*define)(int size, int radix, int parents[]);
} kinds[] = {
    {"narray", hiertopo_tree_narray, narray_parents},
    {"contiguous", hiertopo_tree_narray_contiguous, contiguous_parents},
    {"knomial", hiertopo_tree_knomial, knomial_parents},
    {"narray_knomial", hiertopo_tree_narray_knomial, narray_parents},
};

/* Every view of one tree, by position. */
struct forest {
    const struct kind *kind;
    int size, radix, root;
    hiertopo_tree *views[MAX_SIZE];
};

#define expect(forest, condition)                                                                  \
    do {                                                                                           \
        if (!(condition))                                                                          \
            stop_test("%s, size %d, radix %d, root %d: %s", (forest)->kind->name, (forest)->size,  \
                      (forest)->radix, (forest)->root, #condition);                                \
    } while (0)

static int rank_at(const struct forest *f, int position)
{
    return (position + f->root) % f->size;
}

static int position_of(const struct forest *f, int rank)
{
    expect(f, rank >= 0 && rank < f->size);
    return (rank - f->root + f->size) % f->size;
}

static void check_shape(const struct forest *f)
{
    int parents[MAX_SIZE] = {0};
    int listed[MAX_SIZE];
    int depths[MAX_SIZE] = {0};
    int widths[MAX_SIZE] = {0};
    int children[MAX_SIZE] = {0};
    int descendants[MAX_SIZE] = {0};

    f->kind->define(f->size, f->radix, parents);
    assert_success(hiertopo_tree_parents(f->views[f->size / 2], listed));
    for (int v = 0; v < f->size; v++) {
        int parent = v ? rank_at(f, parents[v]) : NONE;
        depths[v] = v ? depths[parents[v]] + 1 : 0;
        expect(f, hiertopo_tree_parent(f->views[v]) == parent && listed[rank_at(f, v)] == parent);
        expect(f, hiertopo_tree_depth(f->views[v]) == depths[v]);
        expect(f, hiertopo_tree_depth_rank(f->views[v]) == widths[depths[v]]);
        widths[depths[v]]++;
    }
    for (int v = f->size - 1; v >= 0; v--) {
        const hiertopo_tree *view = f->views[v];
        int role = children[v] ? HIERTOPO_ROLE_INTERIOR : HIERTOPO_ROLE_LEAF;

        expect(f, hiertopo_tree_role(view) == (v ? role : HIERTOPO_ROLE_ROOT));
        expect(f, hiertopo_tree_depth_size(view) == widths[depths[v]]);
        expect(f, hiertopo_tree_subtree_size(view) == descendants[v] + 1);
        expect(f, hiertopo_tree_child_count(view) == children[v]);
        expect(f, hiertopo_tree_child(view, children[v]) == NONE);
        for (int i = 0, last = 0; i < children[v]; i++) {
            int child = position_of(f, hiertopo_tree_child(view, i));
            expect(f, child > 0 && parents[child] == v);
            expect(f, i == 0 || (f->kind->define == knomial_parents ? child < last : child > last));
            last = child;
        }
        children[parents[v]]++;
        descendants[parents[v]] += descendants[v] + 1;
    }
}

static bool is_peer(const struct forest *f, int v, int round, int rank)
{
    for (int i = 0; i < f->radix - 1; i++)
        if (hiertopo_tree_peer(f->views[v], round, i) == rank)
            return true;
    return false;
}

static void play_round(const struct forest *f, int round, uint64_t sums[])
{
    uint64_t before[MAX_SIZE];

    memcpy(before, sums, sizeof before);
    for (int v = 0; v < f->size; v++) {
        bool plays = round < hiertopo_tree_round_count(f->views[v]);

        for (int i = 0; plays && i < f->radix - 1; i++) {
            int peer = position_of(f, hiertopo_tree_peer(f->views[v], round, i));
            expect(f, i > 0 || is_peer(f, peer, round, rank_at(f, v)));
            sums[v] += before[peer];
        }
        expect(f, hiertopo_tree_peer(f->views[v], round, plays ? f->radix - 1 : 0) == NONE);
    }
}

/* Sums of random numbers show a contribution that is missing or counted twice. */
static void check_exchange(const struct forest *f, uint64_t *seed)
{
    bool by_depth = f->kind->build == hiertopo_tree_narray_knomial;
    uint64_t totals[MAX_SIZE] = {0};
    uint64_t sums[MAX_SIZE] = {0};

    for (int v = 0; v < f->size; v++) {
        sums[v] = (uint64_t)random_below(seed, INT_MAX);
        totals[by_depth ? hiertopo_tree_depth(f->views[v]) : 0] += sums[v];
    }
    for (int v = 0; v < f->size; v++) {
        expect(f, hiertopo_tree_extra_count(f->views[v]) < f->radix);
        for (int i = 0; i < hiertopo_tree_extra_count(f->views[v]); i++) {
            int extra = position_of(f, hiertopo_tree_extra(f->views[v], i));
            expect(f, hiertopo_tree_proxy(f->views[extra]) == rank_at(f, v));
            sums[v] += sums[extra];
        }
    }
    for (int round = 0, reach = 1; reach <= f->size; round++, reach *= f->radix)
        play_round(f, round, sums);
    for (int v = 0; v < f->size; v++) {
        int proxy = hiertopo_tree_proxy(f->views[v]);
        uint64_t result = sums[proxy == NONE ? v : position_of(f, proxy)];
        expect(f, result == totals[by_depth ? hiertopo_tree_depth(f->views[v]) : 0]);
    }
}

static void every_small_tree_follows_its_definition(void **state)
{
    uint64_t seed = 5;
    struct forest f;
    (void)state;

    for (f.kind = kinds; f.kind < kinds + HT_COUNT(kinds); f.kind++)
        for (f.size = 1; f.size <= MAX_SIZE; f.size++)
            for (f.radix = 2; f.radix <= MAX_RADIX; f.radix++) {
                f.root = random_below(&seed, f.size);
                for (int v = 0; v < f.size; v++)
                    assert_success(
                        f.kind->build(f.size, f.radix, f.root, rank_at(&f, v), &f.views[v]));
                check_shape(&f);
                check_exchange(&f, &seed);
                for (int v = 0; v < f.size; v++)
                    hiertopo_tree_free(f.views[v]);
            }
}

static void contiguous_tree_of_seven(void **state)
{
    static const int expected[] = {NONE, 0, 1, 1, 0, 4, 4};
    int parents[7];
    hiertopo_tree *tree;
    (void)state;

    assert_success(hiertopo_tree_narray_contiguous(7, 2, 0, 0, &tree));
    assert_success(hiertopo_tree_parents(tree, parents));
    assert_memory_equal(parents, expected, sizeof expected);
    hiertopo_tree_free(tree);
}

static void views_match_values_worked_out_by_hand(void **state)
{
    enum {
        NARRAY,
        RUNS,
        KNOMIAL,
        BOTH,
        BIG = INT_MAX
    };
    static const struct {
        const char *name;
        int kind, size, radix, root, rank;
        int facts[6]; /* parent, children, first child, depth, depth size, subtree size */
    } cases[] = {
        {"only child", BOTH, 2, 3, 0, 0, {NONE, 1, 1, 0, 1, 2}},
        {"rank 4 is present", BOTH, 5, 2, 0, 4, {1, 0, NONE, 2, 2, 1}},
        {"short last depth", BOTH, 4, 2, 0, 3, {1, 0, NONE, 2, 1, 1}},
        {"wide narray", NARRAY, 100000, 65536, 0, 70000, {1, 0, NONE, 2, 34463, 1}},
        {"wide knomial", KNOMIAL, BIG, 65536, 0, 70000, {65536, 0, NONE, 2, 2147385344, 1}},
        {"wide runs", RUNS, BIG, 65536, 0, 70000, {65537, 0, NONE, 2, BIG - 65537, 1}},
        {"last of narray", NARRAY, BIG, 2, 0, BIG - 1, {(1 << 30) - 2, 0, NONE, 30, 1 << 30, 1}},
        {"last of runs", RUNS, BIG, 2, 0, BIG - 1, {BIG - 3, 0, NONE, 30, 1 << 30, 1}},
        {"last of knomial", KNOMIAL, BIG, 2, 0, BIG - 1, {BIG - 3, 0, NONE, 30, 31, 1}},
        {"last is root", KNOMIAL, BIG, 2, BIG - 1, BIG - 1, {NONE, 31, (1 << 30) - 1, 0, 1, BIG}},
        {"narray star", BOTH, BIG, BIG, 0, 0, {NONE, BIG - 1, 1, 0, 1, BIG}},
        {"star of runs", RUNS, BIG, BIG, 5, 4, {5, 0, NONE, 1, BIG - 1, 1}},
        {"knomial star", KNOMIAL, BIG, BIG, 0, 0, {NONE, BIG - 1, BIG - 1, 0, 1, BIG}},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        hiertopo_tree *tree;

        assert_success(kinds[cases[i].kind].build(cases[i].size, cases[i].radix, cases[i].root,
                                                  cases[i].rank, &tree));
        int facts[] = {hiertopo_tree_parent(tree),     hiertopo_tree_child_count(tree),
                       hiertopo_tree_child(tree, 0),   hiertopo_tree_depth(tree),
                       hiertopo_tree_depth_size(tree), hiertopo_tree_subtree_size(tree)};
        hiertopo_tree_free(tree);
        for (size_t k = 0; k < HT_COUNT(facts); k++)
            if (facts[k] != cases[i].facts[k])
                fail_msg("%s: fact %zu is %d, not %d", cases[i].name, k, facts[k],
                         cases[i].facts[k]);
    }
}

static void exchange_is_safe_at_the_largest_size(void **state)
{
    hiertopo_tree *tree;
    (void)state;

    assert_success(hiertopo_tree_knomial(INT_MAX, 2, 0, (1 << 30) - 2, &tree));
    assert_int_equal(hiertopo_tree_round_count(tree), 30);
    assert_int_equal(hiertopo_tree_peer(tree, 29, 0), (1 << 29) - 2);
    assert_int_equal(hiertopo_tree_extra(tree, 0), INT_MAX - 1);
    hiertopo_tree_free(tree);

    assert_success(hiertopo_tree_knomial(INT_MAX, INT_MAX, 0, INT_MAX - 1, &tree));
    assert_int_equal(hiertopo_tree_peer(tree, 0, INT_MAX - 2), INT_MAX - 2);
    hiertopo_tree_free(tree);
}

static void sizes_round_up(void **state)
{
    static const int cases[][4] = {
        /* size, radix, power, levels */
        {1, 2, 1, 0},
        {9, 3, 9, 2},
        {10, 3, 27, 3},
        {1 << 30, 2, 1 << 30, 30},
        {2, INT_MAX, INT_MAX, 1},
    };
    int power;
    int levels;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        assert_success(hiertopo_tree_round_up(cases[i][0], cases[i][1], &power, &levels));
        assert_int_equal(power, cases[i][2]);
        assert_int_equal(levels, cases[i][3]);
    }
    assert_fails(hiertopo_tree_round_up((1 << 30) + 1, 2, &power, NULL), HIERTOPO_ERR_LIMIT,
                 "1073741825");
    assert_int_equal(power, 0);
    assert_fails(hiertopo_tree_round_up(4, 1, NULL, NULL), HIERTOPO_ERR_ARG, "radix 1");
}

static void bad_arguments_are_named(void **state)
{
    static const struct {
        int size, radix, root, rank;
        const char *fragment;
    } cases[] = {
        {4, 1, 0, 0, "radix 1"}, {4, 0, 0, 0, "radix 0"},  {4, 2, 0, 9, "rank 9"},
        {4, 2, 4, 0, "root 4"},  {4, 2, -1, 0, "root -1"}, {0, 2, 0, 0, "size 0"},
    };
    (void)state;

    for (size_t k = 0; k < HT_COUNT(kinds); k++) {
        for (size_t i = 0; i < HT_COUNT(cases); i++) {
            hiertopo_tree *tree = (hiertopo_tree *)&tree;

            assert_fails(
                kinds[k].build(cases[i].size, cases[i].radix, cases[i].root, cases[i].rank, &tree),
                HIERTOPO_ERR_ARG, cases[i].fragment);
            assert_null(tree);
        }
        assert_fails(kinds[k].build(4, 2, 0, 0, NULL), HIERTOPO_ERR_ARG, "NULL");
    }
}

static void queries_take_null(void **state)
{
    (void)state;

    assert_true(hiertopo_tree_parent(NULL) == NONE && hiertopo_tree_child(NULL, 0) == NONE);
    assert_true(hiertopo_tree_role(NULL) == NONE && hiertopo_tree_depth(NULL) == NONE);
    assert_true(hiertopo_tree_proxy(NULL) == NONE && hiertopo_tree_extra(NULL, 0) == NONE);
    assert_true(hiertopo_tree_peer(NULL, 0, 0) == NONE && hiertopo_tree_depth_rank(NULL) == NONE);
    assert_true(hiertopo_tree_round_count(NULL) == 0 && hiertopo_tree_extra_count(NULL) == 0);
    assert_true(hiertopo_tree_depth_size(NULL) == 0 && hiertopo_tree_subtree_size(NULL) == 0);
    assert_fails(hiertopo_tree_parents(NULL, NULL), HIERTOPO_ERR_ARG, "NULL");
    hiertopo_tree_free(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_tree_follows_its_definition),
        cmocka_unit_test(contiguous_tree_of_seven),
        cmocka_unit_test(views_match_values_worked_out_by_hand),
        cmocka_unit_test(exchange_is_safe_at_the_largest_size),
        cmocka_unit_test(sizes_round_up),
        cmocka_unit_test(bad_arguments_are_named),
        cmocka_unit_test(queries_take_null),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
