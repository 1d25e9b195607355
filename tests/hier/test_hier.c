#include "support/mpi_support.h"

#include <hiertopo/hier.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define NODE "pack:2 l3:2 core:2 pu:1"
#define NONE HIERTOPO_NONE

/* Lists are written as one digit for each rank. */
static const struct row {
    const char *hosts; /* or NULL, and then: */
    const char *placement;
    const char *levels;
    const char *vranks;
    const char *leaders[3]; /* for each level */
    bool flat;
} rows[] = {
    {"AAABB", NULL, NULL, "01234", {"00033"}, false},
    {"ABBA", NULL, "machine", "0231", {"0110"}, false},
    {"AAAB", NULL, " Host ", "0123", {"0003"}, false},
    {"ABC", NULL, NULL, "012", {"012"}, true},
    {"AAAA", NULL, NULL, "0123", {"0000"}, true},
    {"A", NULL, NULL, "0", {"0"}, true},
    {"ABC", NULL, "auto", "012", {"012"}, true},
    {"AA", NULL, "auto", "01", {"00"}, true},
    {"A", NULL, "auto", "0", {"0"}, true},
    {"ABABABAB", NULL, "l3, machine", "04152637", {"01014545", "01010101"}, false},
    {"ABABABAB", NULL, "AUTO", "04152637", {"01014545", "01010101"}, false},
    {"AAAAABAA", NULL, "auto", "01234756", {"00224547", "00004544", "00000500"}, false},
    /* An outer level cuts what straddles it. */
    {"AAAA", NULL, "machine,l3", "0123", {"0022", "0022"}, false},
    /* No group: at level 0 a process is alone, and further out it keeps its inner group. */
    {NULL, "A 0\nA -\nA 1\nA -", "socket,machine", "0213", {"0103", "0000"}, false},
    {"ABAB", NULL, "machine,switch_level:1", "0213", {"0101", "0101"}, false},
    {"AABB", NULL, "gpu,machine", "0123", {"0123", "0022"}, false},
};

static int digit(const char *list, int index)
{
    return list[index] - '0';
}

static void check_queries(const struct row *row, const hiertopo_hier *hier, int level)
{
    const char *leaders = row->leaders[level];
    int size = (int)strlen(leaders);
    int group_count = 0;
    int largest = 0;

    for (int rank = 0; rank < size; rank++) {
        int leader = digit(leaders, rank);
        int earlier_groups = 0;
        int members = 0;

        for (int other = 0; other < size; other++) {
            members += leaders[other] == leaders[rank];
            earlier_groups +=
                digit(leaders, other) == other && row->vranks[other] < row->vranks[leader];
        }
        assert_int_equal(hiertopo_hier_leader(hier, level, rank), leader);
        assert_int_equal(hiertopo_hier_group(hier, level, rank), earlier_groups);
        assert_int_equal(hiertopo_hier_group_size(hier, level, earlier_groups), members);
        assert_int_equal(hiertopo_hier_local_rank(hier, level, rank),
                         row->vranks[rank] - row->vranks[leader]);
        group_count += leader == rank;
        largest = members > largest ? members : largest;
    }
    assert_int_equal(hiertopo_hier_group_count(hier, level), group_count);
    assert_int_equal(hiertopo_hier_is_even(hier, level), largest * group_count == size);
}

static void assert_congruent(MPI_Comm a, MPI_Comm b)
{
    int result;

    MPI_Comm_compare(a, b, &result);
    assert_int_equal(result, MPI_CONGRUENT);
}

/* Builds the communicators anew, as their definition says. */
static void check_communicators(const struct row *row, const hiertopo_hier *hier, MPI_Comm comm)
{
    int rank = rank_in(comm);
    MPI_Comm whole;

    MPI_Comm_dup(comm, &whole);
    for (int level = 0; level < hiertopo_hier_level_count(hier); level++) {
        MPI_Comm low;
        MPI_Comm up;

        MPI_Comm_split(whole, row->leaders[level][rank], row->vranks[rank], &low);
        MPI_Comm_split(whole, rank_in(low), row->vranks[rank], &up);
        assert_congruent(hiertopo_hier_low(hier, level), low);
        assert_congruent(hiertopo_hier_up(hier, level), up);
        if (digit(row->leaders[level], rank) == rank)
            assert_int_equal(size_of(up), hiertopo_hier_group_count(hier, level));
        MPI_Comm_free(&low);
        MPI_Comm_free(&whole);
        whole = up;
    }
    MPI_Comm_free(&whole);
}

static void check_row(const struct row *row, MPI_Comm comm)
{
    hiertopo_hier *hier;
    int level_count = row->leaders[2] ? 3 : row->leaders[1] ? 2 : 1;

    assert_success(hiertopo_hier_comm(comm, row->levels, MPI_INFO_NULL, &hier));
    for (int rank = 0; rank < size_of(comm); rank++) {
        if (hiertopo_hier_vrank(hier, rank) != digit(row->vranks, rank))
            stop_test("row %td: rank %d has virtual rank %d", row - rows, rank,
                      hiertopo_hier_vrank(hier, rank));
        assert_int_equal(hiertopo_hier_rank(hier, digit(row->vranks, rank)), rank);
    }
    assert_int_equal(hiertopo_hier_level_count(hier), level_count);
    assert_int_equal(hiertopo_hier_is_flat(hier), row->flat);
    assert_int_equal(hiertopo_hier_is_ordered(hier),
                     strncmp(row->vranks, "01234567", strlen(row->vranks)) == 0);
    for (int level = 0; level < level_count; level++)
        check_queries(row, hier, level);
    check_communicators(row, hier, comm);
    assert_success(hiertopo_hier_free(&hier));
    assert_null(hier);
}

static void hierarchies_match_the_table(void **state)
{
    (void)state;

    for (const struct row *row = rows; row < rows + HT_COUNT(rows); row++) {
        MPI_Comm comm = first_ranks((int)strlen(row->vranks));

        if (row->hosts)
            describe_hosts(NODE, row->hosts);
        else
            describe(NODE, row->placement);
        if (comm != MPI_COMM_NULL) {
            check_row(row, comm);
            MPI_Comm_free(&comm);
        }
    }
}

static void assert_labeled(MPI_Comm comm, const char *expected)
{
    char text[MPI_MAX_OBJECT_NAME];
    MPI_Info info;
    int number;

    MPI_Comm_get_name(comm, text, &number);
    assert_string_equal(text, expected);
    MPI_Comm_get_info(comm, &info);
    MPI_Info_get(info, "mpi_assert_no_any_source", sizeof text - 1, text, &number);
    assert_true(number);
    assert_string_equal(text, "true");
    MPI_Info_free(&info);
}

static void communicators_get_names_and_info_and_outlive_their_parent(void **state)
{
    hiertopo_hier *hier;
    MPI_Comm comm;
    MPI_Info info;
    (void)state;

    describe_hosts(NODE, "AAAAAABB");
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_source", "true");
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    assert_success(hiertopo_hier_comm(comm, "socket,machine", info, &hier));
    MPI_Comm_free(&comm);
    MPI_Info_free(&info);

    assert_string_equal(hiertopo_hier_level_name(hier, 1), "machine");
    assert_labeled(hiertopo_hier_low(hier, 0), "hiertopo low 0 (socket)");
    assert_labeled(hiertopo_hier_up(hier, 1), "hiertopo up 1 (machine)");
    assert_success(hiertopo_hier_free(&hier));
}

static void one_rank_alone_may_give_info(void **state)
{
    MPI_Info info = MPI_INFO_NULL;
    hiertopo_hier *hier;
    (void)state;

    describe_hosts(NODE, "AAAAAABB");
    if (rank_in(MPI_COMM_WORLD) == 6)
        MPI_Info_create(&info);
    assert_success(hiertopo_hier_comm(MPI_COMM_WORLD, NULL, info, &hier));
    assert_success(hiertopo_hier_free(&hier));
    if (info != MPI_INFO_NULL)
        MPI_Info_free(&info);
}

static void wrong_levels_fail_on_all_ranks(void **state)
{
    char many[5 * 65] = "self";
    const struct {
        const char *most, *rank_3;
        int status;
        const char *fragment;
    } cases[] = {
        {"sokcet,machine", "sokcet,machine", HIERTOPO_ERR_HINT, "socket"},
        {"machine", "machine,", HIERTOPO_ERR_HINT, "rank 3: level 1"},
        {"", "", HIERTOPO_ERR_HINT, "level 0"},
        {"socket,machine", NULL, HIERTOPO_ERR_HINT, "rank 3: the number of levels is 1"},
        {"socket,machine", "numa,machine", HIERTOPO_ERR_HINT, "numa"},
        {"auto", NULL, HIERTOPO_ERR_HINT, "rank 3"},
        {many, many, HIERTOPO_ERR_LIMIT, "64 levels"},
    };
    bool odd_one = rank_in(MPI_COMM_WORLD) == 3;
    hiertopo_hier *hier;
    (void)state;

    for (int level = 1; level < 65; level++)
        snprintf(many + strlen(many), sizeof ",self", ",self");
    describe_hosts(NODE, "AAAABBBB");
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        const char *levels = odd_one ? cases[i].rank_3 : cases[i].most;

        hier = (hiertopo_hier *)&hier;
        assert_all_fail(MPI_COMM_WORLD,
                        hiertopo_hier_comm(MPI_COMM_WORLD, levels, MPI_INFO_NULL, &hier),
                        cases[i].status, cases[i].fragment);
        assert_null(hier);
    }
    assert_all_fail(MPI_COMM_WORLD,
                    hiertopo_hier_comm(MPI_COMM_WORLD, NULL, MPI_INFO_NULL, odd_one ? NULL : &hier),
                    HIERTOPO_ERR_ARG, "rank 3");
    assert_fails(hiertopo_hier_comm(MPI_COMM_NULL, NULL, MPI_INFO_NULL, &hier), HIERTOPO_ERR_ARG,
                 "MPI_COMM_NULL");
}

static void check_out_of_range(const hiertopo_hier *hier, int level, int rank)
{
    hiertopo_tree *tree;

    assert_true(hiertopo_hier_low(hier, level) == MPI_COMM_NULL);
    assert_true(hiertopo_hier_up(hier, level) == MPI_COMM_NULL);
    assert_null(hiertopo_hier_level_name(hier, level));
    assert_true(hiertopo_hier_vrank(hier, rank) == NONE && hiertopo_hier_rank(hier, rank) == NONE);
    assert_true(hiertopo_hier_group(hier, 0, rank) == NONE);
    assert_true(hiertopo_hier_leader(hier, level, 0) == NONE);
    assert_true(hiertopo_hier_local_rank(hier, 0, rank) == NONE);
    assert_int_equal(hiertopo_hier_group_size(hier, 0, rank), 0);
    assert_int_equal(hiertopo_hier_group_count(hier, level), 0);
    assert_false(hiertopo_hier_is_even(hier, level));
    assert_int_equal(hiertopo_hier_tree(hier, 2, rank, 0, &tree), HIERTOPO_ERR_ARG);
    assert_null(tree);
}

static void queries_take_anything(void **state)
{
    hiertopo_hier *hier;
    (void)state;

    describe_hosts(NODE, "AAAABBBB");
    assert_success(hiertopo_hier_comm(MPI_COMM_WORLD, NULL, MPI_INFO_NULL, &hier));
    check_out_of_range(hier, -1, -1);
    check_out_of_range(hier, 1, 8);
    check_out_of_range(NULL, 0, 0);
    assert_success(hiertopo_hier_free(&hier));
    assert_success(hiertopo_hier_free(&hier));
    assert_fails(hiertopo_hier_free(NULL), HIERTOPO_ERR_ARG, "NULL");
}

/* MPICH has about 2,046 communicators, and each of these hierarchies takes 129. */
static void freeing_returns_the_communicators(void **state)
{
    char levels[8 * 64] = "machine";
    hiertopo_hier *hier;
    (void)state;

    for (int level = 1; level < 64; level++)
        snprintf(levels + strlen(levels), sizeof ",machine", ",machine");
    describe_hosts(NODE, "AAAABBBB");
    for (int round = 0; rank_in(MPI_COMM_WORLD) == 0 && round < 40; round++) {
        assert_success(hiertopo_hier_comm(MPI_COMM_SELF, levels, MPI_INFO_NULL, &hier));
        assert_int_equal(hiertopo_hier_level_count(hier), 64);
        assert_success(hiertopo_hier_free(&hier));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hierarchies_match_the_table),
        cmocka_unit_test(communicators_get_names_and_info_and_outlive_their_parent),
        cmocka_unit_test(one_rank_alone_may_give_info),
        cmocka_unit_test(wrong_levels_fail_on_all_ranks),
        cmocka_unit_test(queries_take_anything),
        cmocka_unit_test(freeing_returns_the_communicators),
    };

    return run_mpi_tests(tests);
}
