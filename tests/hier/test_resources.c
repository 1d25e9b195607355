/* What a hierarchy holds for its collectives: scratch memory, and the links' rates. */
#include "trial.h"

#include "comm/hier/hier.h"
#include "faults/failing_heap.h"

#define NODE "core:4 pu:1"
#define WORLD MPI_COMM_WORLD
#define LONG 100000

static int values[LONG];

static void sum_ranks(hiertopo_hier *hier)
{
    for (int i = 0; i < LONG; i++)
        values[i] = i + rank_in(WORLD);
    assert_success(hiertopo_allreduce(MPI_IN_PLACE, values, LONG, MPI_INT, MPI_SUM, hier));
    for (int i = 0; i < LONG; i++)
        assert_int_equal(values[i], 4 * i + 6);
}

static void scratch_is_taken_once_and_only_when_needed(void **state)
{
    long taken;
    (void)state;

    describe_hosts(NODE, "ABAB");

    hiertopo_hier *hier = hierarchy(WORLD, NULL, "hier");
    heap_arm(0);
    assert_success(hiertopo_barrier(hier));
    assert_success(hiertopo_bcast(values, 1, MPI_INT, 1, hier));
    assert_success(hiertopo_allreduce(MPI_IN_PLACE, values, 1, MPI_INT, MPI_SUM, hier));
    assert_false(heap_disarm(&taken));

    sum_ranks(hier);
    assert_non_null(hier->scratch);
    heap_arm(0);
    sum_ranks(hier);
    assert_false(heap_disarm(&taken));
    assert_success(hiertopo_hier_free(&hier));
}

static void all_ranks_turn_to_mpi_if_one_has_no_memory(void **state)
{
    (void)state;

    describe_hosts(NODE, "ABAB");
    for (int allocation = 0; allocation < 3; allocation++) {
        hiertopo_hier *hier = hierarchy(WORLD, NULL, "hier");
        bool fails = rank_in(WORLD) == allocation + 1;
        long taken;

        heap_arm(fails ? allocation : -1);
        sum_ranks(hier);
        assert_int_equal(heap_disarm(&taken), fails);
        assert_null(hier->scratch);
        for (int kind = 0; kind < COLLECTIVE_COUNT; kind++)
            compare_with_definition((struct trial){kind, kind, 3, true}, WORLD, hier, false);
        assert_success(hiertopo_hier_free(&hier));
    }
}

static void rates_come_from_the_network_and_the_option(void **state)
{
    static const struct {
        const char *levels, *option;
        double host, leaf;
    } cases[] = {
        {"auto", "", 5e6, 7e6},
        {"machine,switch_level:1", "", 5e6, 7e6},
        {"auto", "host=1G,switch1=2G", 1e9, 2e9},
        {"machine", "host=1G", 1e9, 0},
    };
    (void)state;

    describe_hosts(NODE, "ABCA");
    setenv("HIERTOPO_NETWORK",
           scratch_file("rated.conf", "SwitchName=s0 Nodes=A,B\nSwitchName=s1 Nodes=C,spare\n"
                                      "SwitchName=top Switches=s0,s1\n"
                                      "LevelName=host Rate=5M\nLevelName=switch Rate=7M\n"),
           1);
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        setenv("HIERTOPO_RATES", cases[i].option, 1);

        hiertopo_hier *hier = hierarchy(WORLD, cases[i].levels, "auto");
        const struct ht_grouping *grouping = hier->grouping;
        assert_true(grouping->hosts.rate == cases[i].host);
        assert_true(grouping->levels[grouping->level_count - 1].rate == cases[i].leaf);
        assert_success(hiertopo_hier_free(&hier));
    }
    unsetenv("HIERTOPO_RATES");
    unsetenv("HIERTOPO_NETWORK");
}

/* The hosts A and B are two links apart, and C four from either. */
static void latencies_add_up_along_a_route(void **state)
{
    static const struct {
        const char *levels, *option;
        double longest, in_leaf; /* in microseconds */
    } cases[] = {
        {"auto", "", 2 * 3 + 2 * 10, 2 * 3},
        {"auto", "switch1=1ms", 2 * 3 + 2 * 1000, 2 * 3},
        {"auto", "host=0.5us,switch=1us", 3, 1},
        {"machine", "host=7us", 14, 0},
    };
    (void)state;

    describe_hosts(NODE, "ABCA");
    setenv("HIERTOPO_NETWORK",
           scratch_file("timed.conf",
                        "SwitchName=s0 Nodes=A,B\nSwitchName=s1 Nodes=C,spare\n"
                        "SwitchName=top Switches=s0,s1\n"
                        "LevelName=host Latency=3us\nLevelName=switch1 Latency=10us\n"),
           1);
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        setenv("HIERTOPO_LATENCIES", cases[i].option, 1);

        hiertopo_hier *hier = hierarchy(WORLD, cases[i].levels, "auto");
        const struct ht_grouping *grouping = hier->grouping;
        assert_float_equal(1e6 * grouping->hosts.latency, cases[i].longest, 1e-3);
        assert_float_equal(1e6 * grouping->levels[grouping->level_count - 1].latency,
                           cases[i].in_leaf, 1e-3);
        assert_success(hiertopo_hier_free(&hier));
    }
    unsetenv("HIERTOPO_LATENCIES");
    unsetenv("HIERTOPO_NETWORK");
}

static int rounds; /* of MPI's, as the ranks learn each other's sizes */

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    rounds++;
    return PMPI_Bcast(buffer, count, type, root, comm);
}

/* With one block, or with all four. Yields whether the sizes were learnt. */
static bool exchange_ranks(hiertopo_hier *hier, enum ht_collective_kind kind, bool is_dense)
{
    const int rank = rank_in(WORLD);
    const int partner = kind == HT_ALLTOALLV ? 3 - rank : 3;
    const int starts[] = {0, 1, 2, 3};
    const int sent[] = {rank, rank, rank, rank};
    int counts[] = {is_dense, is_dense, is_dense, is_dense};
    int got[] = {-1, -1, -1, -1};

    counts[partner] = 1;
    rounds = 0;
    assert_success(
        kind == HT_ALLTOALLV
            ? hiertopo_alltoallv(sent, counts, starts, MPI_INT, got, counts, starts, MPI_INT, hier)
            : hiertopo_gatherv(sent, counts[rank], MPI_INT, got, counts, starts, MPI_INT, 0, hier));
    for (int peer = 0; peer < 4 && (kind == HT_ALLTOALLV || rank == 0); peer++)
        assert_int_equal(got[peer], counts[peer] ? peer : -1);
    return rounds > 0;
}

/* Messages cost so much that sharing them pays for four blocks, but not for one. */
static void sparse_calls_stop_asking_for_sizes_until_dense_ones_return(void **state)
{
    static const enum ht_collective_kind kinds[] = {HT_ALLTOALLV, HT_GATHERV};
    (void)state;

    describe_hosts(NODE, "AABB");

    hiertopo_hier *hier = hierarchy(WORLD, NULL, "auto");
    hier->grouping->hosts.latency = 2e-6;
    hier->grouping->hosts.inner_latency = 0.1e-6;
    for (size_t i = 0; i < HT_COUNT(kinds); i++) {
        int sparse = 0;
        int dense = 0;

        hier->grouping->hosts.message_cost = kinds[i] == HT_ALLTOALLV ? 1e-3 : 2e-6;
        for (int call = 0; call < 100; call++)
            sparse += exchange_ranks(hier, kinds[i], false);
        for (int call = 0; call < 200; call++)
            dense += exchange_ranks(hier, kinds[i], true);
        assert_in_range(sparse, 1, 4);
        assert_in_range(dense, 100, 200);
    }
    assert_success(hiertopo_hier_free(&hier));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scratch_is_taken_once_and_only_when_needed),
        cmocka_unit_test(all_ranks_turn_to_mpi_if_one_has_no_memory),
        cmocka_unit_test(rates_come_from_the_network_and_the_option),
        cmocka_unit_test(latencies_add_up_along_a_route),
        cmocka_unit_test(sparse_calls_stop_asking_for_sizes_until_dense_ones_return),
    };

    start_mpi();
    make_datatypes();

    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free_datatypes();
    return end_mpi(failures);
}
