/* The public calls, on eight ranks over two hosts of the launcher's, of 3 and 5. */
#include "cases.h"
#include "nodes.h"
#include "support/mpi_support.h"

#include <hiertopo/hiertopo.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define RANKS 8

/* Collective over `comm`. The caller's group is that of its letter, by rank. Frees the group. */
static void assert_group(MPI_Comm comm, MPI_Comm *group, const char *letters, const char *what)
{
    int rank = rank_in(comm);
    int members[RANKS];
    int count = 0;

    if ((*group == MPI_COMM_NULL) != (strchr(".-", letters[rank]) != NULL))
        stop_test("%s: rank %d does not fit the groups %s", what, rank, letters);
    if (*group == MPI_COMM_NULL)
        return;

    MPI_Allgather(&rank, 1, MPI_INT, members, 1, MPI_INT, *group);
    for (int other = 0; letters[other]; other++)
        if (letters[other] == letters[rank] &&
            (count >= size_of(*group) || members[count++] != other))
            stop_test("%s: rank %d lacks rank %d of the groups %s", what, rank, other, letters);
    assert_int_equal(count, size_of(*group));
    MPI_Comm_free(group);
}

static void assert_split(MPI_Comm comm, const char *hint, const char *letters)
{
    MPI_Comm group;

    assert_success(hiertopo_split_by_hint(comm, letters[rank_in(comm)] == '.' ? NULL : hint, 0,
                                          MPI_INFO_NULL, &group));
    assert_group(comm, &group, letters, hint);
}

static int forget_machine(void **state)
{
    (void)state;
    describe(NULL, NULL);
    return unsetenv("HIERTOPO_NETWORK");
}

static void check_with_mpi(const struct split_case *row)
{
    MPI_Comm comm = first_ranks((int)strlen(row->groups));

    if (comm == MPI_COMM_NULL)
        return;
    if (rank_in(comm) == 0) {
        describe(node_named(row->node), placement_text(row->ranks));
        setenv("HIERTOPO_NETWORK", network_path(row), 1);
    }
    assert_split(comm, row->hint, row->groups);

    int why = expected_verdict(row, rank_in(comm)).why;
    if (why)
        assert_non_null(strstr(hiertopo_split_why_null(), ht_why_text(why)));
    else
        assert_string_equal(hiertopo_split_why_null(), "");
    MPI_Comm_free(&comm);
}

/* All cases are checked without MPI. What MPI adds depends only on the rule, and on whether some
 * ranks give no hint, so one case of each such kind will do. */
static void cases_give_their_groups(void **state)
{
    bool checked[HT_RULE_FILESYSTEM][2] = {{false}};
    (void)state;

    for (const struct split_case *row = split_cases; row < split_cases + split_case_count; row++) {
        struct ht_hint hint;

        assert_success(ht_hint_parse(row->hint, &hint));

        bool *kind = &checked[hint.rule][strchr(row->groups, '.') != NULL];
        if (!*kind)
            check_with_mpi(row);
        *kind = true;
    }
}

static void set_address(const char *address, const char *pattern)
{
    setenv("SLURM_TOPOLOGY_ADDR", address, 1);
    setenv("SLURM_TOPOLOGY_ADDR_PATTERN", pattern, 1);
}

static void hosts_and_switches_are_discovered(void **state)
{
    int rank = rank_in(WORLD);
    (void)state;

    assert_split(WORLD, "host", "aaabbbbb");
    assert_split(WORLD, "host", "........");
    assert_split(WORLD, "subcomm_min_size:3", "aaabbbbb");
    set_address(rank < 3 ? "top.left.n1" : "top.right.n2", "switch.switch.node");
    assert_split(WORLD, "network", "aaabbbbb");
    assert_split(WORLD, "switch_level:2", "aaaaaaaa");

    /* What Slurm sets on a host that is in no block or ring. */
    if (rank >= 3)
        set_address("n2", "node");
    assert_split(WORLD, "network", "aaa-----");
    assert_split(WORLD, "auto", "aaabbbbb");
    if (rank < 3)
        set_address("r:4.n1", "ring:position.node");
    assert_split(WORLD, "torus_dimension:0", "aaa-----");

    unsetenv("SLURM_TOPOLOGY_ADDR");
    unsetenv("SLURM_TOPOLOGY_ADDR_PATTERN");
    assert_split(WORLD, "network", "--------");
}

static void groups_follow_a_new_binding(void **state)
{
    cpu_set_t allowed;
    cpu_set_t one;
    int cpus[2];
    int count = 0;
    (void)state;

    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    for (int cpu = 0; cpu < CPU_SETSIZE && count < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            cpus[count++] = cpu;
    if (count < 2) {
        skip();
        return;
    }

    for (int round = 0; round < 2; round++) {
        CPU_ZERO(&one);
        CPU_SET(cpus[(rank_in(WORLD) >> round) & 1], &one);
        assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
        assert_split(WORLD, "pu", round == 0 ? "abacdcdc" : "aabcddcc");
    }
    assert_int_equal(sched_setaffinity(0, sizeof allowed, &allowed), 0);
    assert_split(WORLD, "pu", "--------");
}

static void keys_order_the_ranks(void **state)
{
    static const int keys[RANKS] = {5, INT_MIN, 5, -1, 3, 2, 1, 0};
    static const int expected[RANKS] = {2, 0, 3, 1, 3, 2, 1, 0};
    int rank = rank_in(WORLD);
    MPI_Comm group;
    (void)state;

    describe_hosts("core:4 pu:1", "AAAABBBB");
    assert_success(hiertopo_split_by_hint(WORLD, rank % 2 ? "node" : " hwloc://Machine", keys[rank],
                                          MPI_INFO_NULL, &group));
    assert_int_equal(rank_in(group), expected[rank]);
    MPI_Comm_free(&group);
}

static void mistakes_fail_on_all_ranks(void **state)
{
    static const struct {
        const char *first, *usual, *last, *message;
    } cases[] = {
        {"sokcet", "sokcet", "sokcet",
         "rank 0: hint 'sokcet': unknown name; the nearest is 'socket'"},
        {"socket", "socket", "sokcet", "rank 7: hint 'sokcet'"},
        {"socket", "package", "core", "rank 7: hint 'core' differs from rank 0's 'socket'"},
        {NULL, "gpu0", "gpu:1", "rank 7: hint 'gpu:1' differs from rank 1's 'gpu:0'"},
        {NULL, NULL, "", "rank 7: hint ''"},
    };
    int rank = rank_in(WORLD);
    MPI_Comm group;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        const char *hint = rank == 0 ? cases[i].first : rank == 7 ? cases[i].last : cases[i].usual;

        group = MPI_COMM_SELF;
        assert_all_fail(WORLD, hiertopo_split_by_hint(WORLD, hint, 0, MPI_INFO_NULL, &group),
                        HIERTOPO_ERR_HINT, cases[i].message);
        assert_true(group == MPI_COMM_NULL);
        assert_string_equal(hiertopo_split_why_null(), "");
    }
    assert_all_fail(
        WORLD, hiertopo_split_by_hint(WORLD, "host", 0, MPI_INFO_NULL, rank == 4 ? NULL : &group),
        HIERTOPO_ERR_ARG, "rank 4: newcomm is NULL");
    assert_fails(hiertopo_split_by_hint(MPI_COMM_NULL, "host", 0, MPI_INFO_NULL, &group),
                 HIERTOPO_ERR_ARG, "MPI_COMM_NULL");

    describe_hosts("core:4 pu:1", "AAAABBBB");
    setenv("HIERTOPO_NETWORK", scratch_file("short.conf", "SwitchName=s Nodes=A\n"), 1);
    assert_all_fail(WORLD, hiertopo_split_by_hint(WORLD, "network", 0, MPI_INFO_NULL, &group),
                    HIERTOPO_ERR_FILE, "short.conf");
}

static void hints_come_from_mpis_keys(void **state)
{
    static const struct {
        const char *pairs[4];
        const char *groups, *message;
    } cases[] = {
        {{"shmem_topo", "socket"}, "aabbccdd", NULL},
        {{"mpi_hw_resource_type", "hwloc://Package", "shmem_topo", "socket"}, "aabbccdd", NULL},
        {{"mpi_hw_resource_type", "mpi_shared_memory"}, "aaaabbbb", NULL},
        {{"network_topo", "subcomm_min_size:5"}, "aaaaaaaa", NULL},
        {{"nbhd_common_dirname", "/tmp"}, "aaaaaaaa", NULL},
        {{"shmem_topo", "socket", "hiertopo_node", "pack:1 core:4 pu:1"}, "aaaabbbb", NULL},
        {{"another", "socket"}, "--------", NULL},
        {{"shmem_topo", "sokcet"}, NULL, "info key shmem_topo: hint 'sokcet'"},
        {{"shmem_topo", "core", "network_topo", "network"}, NULL, "another gives 'core'"},
    };
    (void)state;

    describe_hosts("pack:2 core:2 pu:1", "AAAABBBB");
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        MPI_Comm group;
        MPI_Info info;

        MPI_Info_create(&info);
        for (int at = 0; at < 4 && cases[i].pairs[at]; at += 2)
            MPI_Info_set(info, cases[i].pairs[at], cases[i].pairs[at + 1]);
        if (cases[i].groups) {
            assert_success(hiertopo_split_by_info(WORLD, 0, info, &group));
            assert_group(WORLD, &group, cases[i].groups, cases[i].pairs[1]);
        } else {
            assert_all_fail(WORLD, hiertopo_split_by_info(WORLD, 0, info, &group),
                            HIERTOPO_ERR_HINT, cases[i].message);
        }
        MPI_Info_free(&info);
    }
}

/* "." is another directory for each process that has another working directory. */
static void directories_part_the_ranks_and_stay_empty(void **state)
{
    char folders[RANKS][32] = {""};
    char own[32] = "/tmp/hiertopo-split-XXXXXX";
    char *home = getcwd(NULL, 0);
    int rank = rank_in(WORLD);
    MPI_Comm group;
    (void)state;

    assert_non_null(mkdtemp(own));
    MPI_Allgather(own, sizeof own, MPI_CHAR, folders, sizeof own, MPI_CHAR, WORLD);
    assert_int_equal(chdir(folders[rank % 3]), 0);
    assert_split(WORLD, "filesystem:.", "abcabcab");
    assert_split(WORLD, "nbhd_common_dirname:./", ".bcabca.");
    assert_split(WORLD, "filesystem:missing", "--------");
    assert_non_null(strstr(hiertopo_split_why_null(), "'filesystem:missing': the process sees no"));
    assert_split(WORLD, "filesystem:/dev/null", "--------");

    /* Not even root can create a file there. */
    assert_int_equal(chdir(rank == 5 ? "/proc" : "."), 0);
    assert_all_fail(WORLD, hiertopo_split_by_hint(WORLD, "filesystem:.", 0, MPI_INFO_NULL, &group),
                    HIERTOPO_ERR_FILE, "rank 5: cannot create a file in '.'");

    assert_int_equal(chdir(home ? home : "/"), 0);
    assert_int_equal(rmdir(own), 0);
    free(home);
}

static void processes_learn_their_devices(void **state)
{
    static const char *const bus_ids[] = {"0000:81:00.0", "0000:82:00.0", "0000:01:00.0",
                                          "0000:02:00.0"};
    hiertopo_device gpu = {.size = sizeof gpu};
    hiertopo_device nic = {.size = sizeof nic};
    int rank = rank_in(WORLD);
    (void)state;

    describe_hosts(node_named("@two-gpus-a-package"), "AAAAAAAA");
    assert_success(hiertopo_device_assign(WORLD, MPI_INFO_NULL, &gpu, rank == 2 ? NULL : &nic));
    assert_string_equal(gpu.bus_id, bus_ids[rank / 2]);
    assert_int_equal(gpu.number, (rank / 2 + 2) % 4);
    assert_string_equal(nic.names, rank == 2 ? "" : rank < 4 ? "ib1,mlx5_1" : "ib0,mlx5_0");

    nic.size = rank == 6 ? 0 : sizeof nic;
    assert_all_fail(WORLD, hiertopo_device_assign(WORLD, MPI_INFO_NULL, &gpu, &nic),
                    HIERTOPO_ERR_ARG, "rank 6: nic->size");
    assert_true(gpu.number == HIERTOPO_NONE);

    nic.size = sizeof nic;
    describe_hosts(node_named("@two-nics"), "ABABCCCC");
    assert_success(hiertopo_device_assign(WORLD, MPI_INFO_NULL, &gpu, &nic));
    assert_true(gpu.number == HIERTOPO_NONE);
    assert_string_equal(gpu.bus_id, "");
    assert_int_equal(nic.number, rank / 2 % 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(cases_give_their_groups, forget_machine),
        cmocka_unit_test_setup(hosts_and_switches_are_discovered, forget_machine),
        cmocka_unit_test_setup(groups_follow_a_new_binding, forget_machine),
        cmocka_unit_test_setup(keys_order_the_ranks, forget_machine),
        cmocka_unit_test_setup(mistakes_fail_on_all_ranks, forget_machine),
        cmocka_unit_test_setup(hints_come_from_mpis_keys, forget_machine),
        cmocka_unit_test_setup(directories_part_the_ranks_and_stay_empty, forget_machine),
        cmocka_unit_test_setup(processes_learn_their_devices, forget_machine),
    };

    return run_mpi_tests(tests);
}
