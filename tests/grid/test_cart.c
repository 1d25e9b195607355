/* Runs on 8 ranks, which the launcher puts on two hosts of 4. */
#include "support/mpi_support.h"

#include <hiertopo/hiertopo.h>

#include <sched.h>
#include <stdbool.h>

#define RANKS 8
#define NODE "pack:2 core:4 pu:1"
#define WORLD MPI_COMM_WORLD

struct grid {
    int ndims;
    int dims[4];
    int periods[4];
    int64_t weights[4];
};

static const struct grid two_by_four = {2, {2, 4}, {0}, {1, 1}};

static MPI_Info option(const char *key, const char *value)
{
    MPI_Info info;

    MPI_Info_create(&info);
    if (key)
        MPI_Info_set(info, key, value);
    return info;
}

static hiertopo_reorder_report report_of(MPI_Comm comm)
{
    hiertopo_reorder_report report = {.size = sizeof report};

    assert_success(hiertopo_reorder_query(comm, &report));
    return report;
}

static void check_topology(MPI_Comm cart, const struct grid *grid, int cells)
{
    int kind, ndims, dims[4], periods[4], coordinates[4];

    MPI_Topo_test(cart, &kind);
    assert_int_equal(kind, MPI_CART);
    assert_int_equal(size_of(cart), cells);
    MPI_Cartdim_get(cart, &ndims);
    assert_int_equal(ndims, grid->ndims);
    MPI_Cart_get(cart, 4, dims, periods, coordinates);
    for (int d = 0; d < ndims; d++) {
        assert_int_equal(dims[d], grid->dims[d]);
        assert_int_equal(periods[d] != 0, grid->periods[d] != 0);
    }
    assert_int_equal(hiertopo_reorder_old_rank(cart, rank_in(cart)), rank_in(WORLD));
}

/* The weight of the edges between hosts, from the neighbours that MPI gives. */
static int64_t cut_of(MPI_Comm cart, const struct grid *grid, const char *hosts)
{
    char mine = hosts[rank_in(WORLD)];
    int64_t cut = 0;

    for (int d = 0; d < grid->ndims; d++) {
        char theirs = mine;
        int source, destination;

        MPI_Cart_shift(cart, d, 1, &source, &destination);
        MPI_Sendrecv(&mine, 1, MPI_CHAR, destination, 0, &theirs, 1, MPI_CHAR, source, 0, cart,
                     MPI_STATUS_IGNORE);
        cut += theirs != mine ? grid->weights[d] : 0;
    }
    MPI_Allreduce(MPI_IN_PLACE, &cut, 1, MPI_INT64_T, MPI_SUM, cart);
    return cut;
}

static const struct {
    const char *name;
    const char *hosts;
    struct grid grid;
    int cells;
    bool kept;
    int64_t cut;
    const char *key, *value;
} cases[] = {
    {"two squares", "AAAABBBB", {2, {2, 4}, {0}, {1, 1}}, 8, false, 2, NULL, NULL},
    {"round-robin", "ABABABAB", {2, {2, 4}, {0}, {1, 1}}, 8, false, 2, NULL, NULL},
    {"good already", "AAAABBBB", {2, {4, 2}, {0}, {1, 1}}, 8, true, 2, NULL, NULL},
    {"heavy rows", "ABABABAB", {2, {2, 4}, {0}, {1, 5}}, 8, false, 4, NULL, NULL},
    {"rings of 1 and 2",
     "AAAABBBB",
     {4, {2, 1, 2, 2}, {7, 1, 1, 0}, {2, 9, 2, 3}},
     8,
     false,
     12,
     NULL,
     NULL},
    {"uneven hosts", "ABAAABAA", {2, {2, 4}, {0}, {1, 1}}, 8, false, 2, NULL, NULL},
    {"no traffic", "ABABABAB", {1, {8}, {0}, {0}}, 8, true, 0, NULL, NULL},
    {"a smaller grid", "ABCABCAB", {2, {3, 2}, {0}, {1, 1}}, 6, false, 4, NULL, NULL},
    {"no dimensions", "AAAABBBB", {0, {0}, {0}, {0}}, 1, true, 0, NULL, NULL},
    {"a named mapper",
     "AAAABBBB",
     {2, {2, 4}, {0}, {1, 1}},
     8,
     false,
     2,
     "hiertopo_mapper",
     "greedy"},
    {"a mapper, a smaller grid",
     "ABABABAB",
     {1, {6}, {0}, {1}},
     6,
     false,
     1,
     "hiertopo_mapper",
     "greedy"},
    {"mode node", "AAAABBBB", {2, {2, 4}, {0}, {1, 1}}, 8, true, 4, "hiertopo_mode", "node"},
    {"mode distributed",
     "AAAABBBB",
     {2, {2, 4}, {0}, {1, 1}},
     8,
     false,
     2,
     "hiertopo_mode",
     "distributed"},
};

static void grids_get_compact_blocks(void **state)
{
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        const struct grid *grid = &cases[i].grid;
        MPI_Info info = option(cases[i].key, cases[i].value);
        MPI_Comm cart;
        int new_rank;

        describe_hosts(NODE, cases[i].hosts);
        assert_success(hiertopo_reorder_cart_weighted(WORLD, grid->ndims, grid->dims, grid->periods,
                                                      grid->weights, info, 1, &cart));
        assert_success(hiertopo_reorder_cart_compute(WORLD, grid->ndims, grid->dims, grid->periods,
                                                     grid->weights, info, &new_rank, NULL));
        MPI_Info_free(&info);
        assert_int_equal(cart != MPI_COMM_NULL, rank_in(WORLD) < cases[i].cells);
        assert_int_equal(new_rank, cart != MPI_COMM_NULL ? rank_in(cart) : HIERTOPO_NONE);
        if (cart == MPI_COMM_NULL)
            continue;

        check_topology(cart, grid, cases[i].cells);
        hiertopo_reorder_report report = report_of(cart);
        int64_t cut = cut_of(cart, grid, cases[i].hosts);
        if (cut != cases[i].cut || report.between_hosts_after != 2 * cut ||
            (report.kept != HIERTOPO_KEPT_NOT) != cases[i].kept ||
            (cases[i].kept && new_rank != rank_in(WORLD)))
            fail_msg("%s: cut %d; %s", cases[i].name, (int)cut, report.reason);
        MPI_Comm_free(&cart);
    }
}

static int create_two_by_four(MPI_Info info, int reorder, MPI_Comm *cart)
{
    return hiertopo_reorder_cart(WORLD, 2, two_by_four.dims, two_by_four.periods, info, reorder,
                                 cart);
}

static void real_hosts_get_blocks_and_data_follows(void **state)
{
    int old_rank = rank_in(WORLD), migrated = -1;
    MPI_Comm cart;
    (void)state;

    describe(NULL, NULL);
    assert_success(create_two_by_four(MPI_INFO_NULL, 1, &cart));
    assert_int_equal(cut_of(cart, &two_by_four, "AAAABBBB"), 2);
    assert_int_equal(report_of(cart).between_hosts_before, 2 * 4);
    assert_success(hiertopo_migrate(cart, HIERTOPO_MIGRATE_FORWARD, &old_rank, 1, MPI_INT,
                                    &migrated, 1, MPI_INT));
    assert_int_equal(migrated, rank_in(cart));
    MPI_Comm_free(&cart);
}

/* Each host has a row of a 4 x 2 grid, and the rows alternate between two leaves. */
static void mode_hosts_moves_whole_rows(void **state)
{
    const struct grid grid = {2, {4, 2}, {0}, {1, 1}};
    const char *leaves = "SwitchName=x Nodes=A,C\nSwitchName=y Nodes=B,D\n"
                         "SwitchName=top Switches=x,y\n";
    MPI_Info info = option("hiertopo_mode", "hosts");
    MPI_Comm cart;
    (void)state;

    describe_hosts(NODE, "AABBCCDD");
    setenv("HIERTOPO_NETWORK", scratch_file("leaves", leaves), 1);
    assert_success(hiertopo_reorder_cart(WORLD, 2, grid.dims, grid.periods, info, 1, &cart));
    unsetenv("HIERTOPO_NETWORK");
    assert_int_equal(rank_in(cart) % 2, rank_in(WORLD) % 2);
    assert_int_equal(cut_of(cart, &grid, "AABBCCDD"), 6);
    assert_int_equal(cut_of(cart, &grid, "xxyyxxyy"), 2);
    assert_int_equal(report_of(cart).mode, HIERTOPO_MODE_HOSTS);
    MPI_Comm_free(&cart);
    MPI_Info_free(&info);
}

static void mode_node_moves_roles_within_hosts(void **state)
{
    MPI_Info info = option("hiertopo_mode", "node");
    MPI_Comm cart;
    (void)state;

    /* Each host's row has its ranks on packages 0, 1, 0, 1. */
    describe(NODE, "A 0\nA 4\nA 1\nA 5\nB 0\nB 4\nB 1\nB 5");
    assert_success(create_two_by_four(info, 1, &cart));
    assert_int_equal(rank_in(cart) / 4, rank_in(WORLD) / 4);
    assert_int_equal(cut_of(cart, &two_by_four, "ababcdcd"), 4 + 2);
    MPI_Comm_free(&cart);
    MPI_Info_free(&info);
}

static void reorder_0_keeps_the_ranks(void **state)
{
    MPI_Comm cart;
    (void)state;

    describe_hosts(NODE, "ABABABAB");
    assert_success(create_two_by_four(MPI_INFO_NULL, 0, &cart));
    check_topology(cart, &two_by_four, RANKS);
    assert_int_equal(rank_in(cart), rank_in(WORLD));
    assert_int_equal(report_of(cart).kept, HIERTOPO_KEPT_ASKED);
    MPI_Comm_free(&cart);
}

static void compute_can_give_a_plain_communicator(void **state)
{
    int new_rank, kind;
    MPI_Comm plain;
    (void)state;

    describe_hosts(NODE, "ABABABAB");
    assert_success(hiertopo_reorder_cart_compute(WORLD, 1, (int[]){RANKS}, (int[]){0}, NULL,
                                                 MPI_INFO_NULL, &new_rank, &plain));
    MPI_Topo_test(plain, &kind);
    assert_int_equal(kind, MPI_UNDEFINED);
    assert_int_equal(new_rank, rank_in(plain));
    assert_int_equal(report_of(plain).between_hosts_after, 2);
    assert_string_equal(report_of(plain).mapper, "blocks");
    MPI_Comm_free(&plain);
}

static void bind_pins_and_reports(void **state)
{
    MPI_Info info = option("hiertopo_bind", "on");
    cpu_set_t before, after;
    MPI_Comm cart;
    (void)state;

    describe(NULL, NULL);
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    assert_success(create_two_by_four(info, 1, &cart));
    assert_int_equal(sched_getaffinity(0, sizeof after, &after), 0);
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);

    int pinned = !CPU_EQUAL(&before, &after);
    MPI_Allreduce(MPI_IN_PLACE, &pinned, 1, MPI_INT, MPI_SUM, WORLD);
    assert_int_equal(report_of(cart).pinned, pinned);
    MPI_Comm_free(&cart);
    MPI_Info_free(&info);
}

static void a_bad_grid_on_one_rank_fails_on_all(void **state)
{
    static const struct {
        struct grid grid;
        int status;
        const char *message;
    } faults[] = {
        {{-1, {2, 4}, {0}, {1, 1}}, HIERTOPO_ERR_ARG, "rank 5: ndims is -1"},
        {{65, {2, 4}, {0}, {1, 1}}, HIERTOPO_ERR_LIMIT, "rank 5: ndims is 65"},
        {{1, {8}, {0}, {1}}, HIERTOPO_ERR_ARG, "ndims is 1, but on rank 0 it is 2"},
        {{2, {2, 0}, {0}, {1, 1}}, HIERTOPO_ERR_ARG, "rank 5: dims[1] is 0"},
        {{2, {3, 3}, {0}, {1, 1}}, HIERTOPO_ERR_ARG, "9 cells"},
        {{2, {4, 1 << 30}, {0}, {1, 1}}, HIERTOPO_ERR_ARG, "4294967296 cells"},
        {{2, {4, 2}, {0}, {1, 1}}, HIERTOPO_ERR_ARG, "dims[0] is 4, but on rank 0 it is 2"},
        {{2, {2, 4}, {0, 1}, {1, 1}}, HIERTOPO_ERR_ARG, "rank 5: periods[1]"},
        {{2, {2, 4}, {0}, {1, -3}}, HIERTOPO_ERR_ARG, "rank 5: weights[1] is -3"},
        {{2, {2, 4}, {0}, {2, 1}}, HIERTOPO_ERR_ARG, "weights[0] is 2, but on rank 0 it is 1"},
    };
    (void)state;

    describe_hosts(NODE, "AAAABBBB");
    for (size_t i = 0; i < HT_COUNT(faults); i++) {
        const struct grid *grid = rank_in(WORLD) == 5 ? &faults[i].grid : &two_by_four;
        MPI_Comm cart = WORLD;

        int status = hiertopo_reorder_cart_weighted(WORLD, grid->ndims, grid->dims, grid->periods,
                                                    grid->weights, MPI_INFO_NULL, 1, &cart);
        assert_all_fail(WORLD, status, faults[i].status, faults[i].message);
        assert_true(cart == MPI_COMM_NULL);
    }
}

static void other_bad_arguments_fail_on_all(void **state)
{
    const int *dims = two_by_four.dims, *periods = two_by_four.periods;
    MPI_Info none = MPI_INFO_NULL, info = option("hiertopo_mapper", "gredy");
    bool odd = rank_in(WORLD) == 3;
    MPI_Comm cart;
    int new_rank;
    (void)state;

    describe_hosts(NODE, "AAAABBBB");
    assert_all_fail(WORLD,
                    hiertopo_reorder_cart(WORLD, 2, odd ? NULL : dims, periods, none, 1, &cart),
                    HIERTOPO_ERR_ARG, "rank 3: dims is NULL");
    assert_all_fail(WORLD,
                    hiertopo_reorder_cart(WORLD, 2, dims, odd ? NULL : periods, none, 1, &cart),
                    HIERTOPO_ERR_ARG, "rank 3: periods is NULL");
    assert_all_fail(WORLD, create_two_by_four(none, 1, odd ? NULL : &cart), HIERTOPO_ERR_ARG,
                    "rank 3: newcomm is NULL");
    assert_all_fail(WORLD, create_two_by_four(none, !odd, &cart), HIERTOPO_ERR_ARG,
                    "rank 3 passes reorder = 0");
    assert_all_fail(WORLD, hiertopo_reorder_cart(WORLD, 1, dims, periods, info, 1, &cart),
                    HIERTOPO_ERR_OPTION, "greedy");
    for (int shift = 0; shift <= 4; shift += 2) {
        const int64_t weights[] = {INT64_MAX >> shift, 1};
        int status =
            hiertopo_reorder_cart_compute(WORLD, 2, dims, periods, weights, none, &new_rank, NULL);
        assert_all_fail(WORLD, status, HIERTOPO_ERR_LIMIT, "2^63");
        assert_int_equal(new_rank, HIERTOPO_NONE);
    }
    assert_fails(hiertopo_reorder_cart(MPI_COMM_NULL, 2, dims, periods, none, 1, &cart),
                 HIERTOPO_ERR_ARG, "MPI_COMM_NULL");
    MPI_Info_free(&info);
}

static void dims_are_filled_in_or_left_alone(void **state)
{
    static const struct {
        int64_t extents[2];
        int given[2], dims[2];
        const char *error;
    } meshes[] = {
        {{100, 200}, {0, 0}, {2, 4}, NULL},
        {{900, 100}, {0, 0}, {8, 1}, NULL},
        {{900, 100}, {0, 4}, {2, 4}, NULL},
        {{100, 0}, {0, 0}, {0, 0}, "extents[1] is 0"},
        {{100, 100}, {-1, 0}, {-1, 0}, "dims[0] is -1"},
        {{100, 100}, {3, 0}, {3, 0}, "3, which does not divide"},
        {{100, 100}, {2, 2}, {2, 2}, "4, which is not"},
        {{3, 100}, {4, 0}, {4, 0}, "more than the 3 points"},
        {{3, 3}, {0, 0}, {0, 0}, "no grid of 8 processes"},
    };
    (void)state;

    describe_hosts(NODE, "ABABABAB");
    for (size_t i = 0; i < HT_COUNT(meshes); i++) {
        int dims[2] = {meshes[i].given[0], meshes[i].given[1]};
        int64_t faces[2];

        int status =
            hiertopo_dims_create(WORLD, 2, meshes[i].extents, NULL, MPI_INFO_NULL, dims, faces);
        assert_memory_equal(dims, meshes[i].dims, sizeof dims);
        if (meshes[i].error) {
            assert_all_fail(WORLD, status, HIERTOPO_ERR_ARG, meshes[i].error);
        } else {
            assert_success(status);
            assert_int_equal(faces[0], meshes[i].extents[1] / dims[1]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_get_compact_blocks),
        cmocka_unit_test(real_hosts_get_blocks_and_data_follows),
        cmocka_unit_test(mode_hosts_moves_whole_rows),
        cmocka_unit_test(mode_node_moves_roles_within_hosts),
        cmocka_unit_test(reorder_0_keeps_the_ranks),
        cmocka_unit_test(compute_can_give_a_plain_communicator),
        cmocka_unit_test(bind_pins_and_reports),
        cmocka_unit_test(a_bad_grid_on_one_rank_fails_on_all),
        cmocka_unit_test(other_bad_arguments_fail_on_all),
        cmocka_unit_test(dims_are_filled_in_or_left_alone),
    };

    return run_mpi_tests(tests);
}
