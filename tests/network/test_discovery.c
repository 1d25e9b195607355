/* Networks without a file: each process's own path, and Slingshot's addresses. */
#include "network_support.h"

#include "network/sources/node_name.h"

#define SIZE 4

static const int ranks[SIZE] = {0, 1, 2, 3};

static int locate_paths(const char *const paths[], struct ht_network *network)
{
    static const struct ht_host_facts hosts[] = {{"a", "", "", {0}}, {"b", "", "", {0}}};
    const struct ht_network_query query = {.host_count = 2,
                                           .hosts = hosts,
                                           .size = SIZE,
                                           .host_of = (int[]){0, 0, 1, 1},
                                           .paths = paths};

    return ht_network_locate("", &query, network);
}

static void paths_name_switches_from_the_top(void **state)
{
    static const struct {
        const char *paths[SIZE], *switches;
    } cases[] = {
        {{"", "/", " ", ""}, ""},
        {{"x", "y", "x", "x"}, "ABAA"},
        {{"s1/l1", "s1/l2", "s2/l1", "s1/l1"}, "ABCA AABA"},
        {{"s/l", "/s/l/", " s / l ", "s//l"}, "AAAA AAAA"},
        {{"top/s/a", "top/b", "top/s/c", "other"}, "ABCD ABAC AAAB"},
        /* Ranks without a path are together only on one host. */
        {{"s/l", "", "", ""}, "ABCC ABCC"},
    };
    struct ht_network network;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        assert_success(locate_paths(cases[i].paths, &network));
        check_network(cases[i].paths[1], &network, cases[i].switches, NULL);
    }
}

static void a_path_marks_its_nvlink_domain(void **state)
{
    struct ht_network network;
    (void)state;

    assert_success(locate_paths(
        (const char *[]){"s/nvlink:7, 1", "s/leaf", "s/ nvlink:7, 1", "s/NVLink:7, 2"}, &network));
    assert_int_equal(ht_network_domain(&network, 0), ht_network_domain(&network, 2));
    assert_int_not_equal(ht_network_domain(&network, 0), ht_network_domain(&network, 3));
    for (int rank = 0; rank < SIZE; rank++)
        assert_int_equal(ht_network_domain(&network, rank) == HIERTOPO_NONE, rank == 1);
    check_network("domains", &network, "ABAC AAAA", NULL);
}

static void paths_have_limits(void **state)
{
    char name[HT_MAX_PATH_LENGTH + 2] = "";
    struct ht_network network;
    (void)state;

    assert_success(
        locate_paths((const char *[]){"", "1/2/3/4/5/6/7/8/9/a/b/c/d/e/f/g", "", ""}, &network));
    assert_int_equal(network.switch_levels, 16);
    ht_network_free(&network);
    assert_fails(
        locate_paths((const char *[]){"", "1/2/3/4/5/6/7/8/9/a/b/c/d/e/f/g/h", "", ""}, &network),
        HIERTOPO_ERR_LIMIT, "HIERTOPO_NETWORK_PATH of rank 1 is past the limit of 16 levels");
    memset(name, 'x', sizeof name - 1);
    assert_fails(locate_paths((const char *[]){"", "", name, ""}, &network), HIERTOPO_ERR_LIMIT,
                 "of rank 2");
}

#define NIC(group, leaf, port) (0x020000000000 + (group)*2048 + (leaf)*64 + (port))

static void slingshot_addresses_give_group_and_switch(void **state)
{
    static const struct {
        const char *name;
        uint64_t nics[SIZE][2];
        const char *switches;
    } cases[] = {
        {"one NIC",
         {{NIC(0, 31, 1)}, {NIC(0, 31, 63)}, {NIC(0, 0, 0)}, {NIC(511, 31, 1)}},
         "AABC AAAB"},
        {"two switches for a host",
         {{NIC(1, 0, 0), NIC(1, 1, 0)},
          {NIC(1, 1, 1)},
          {NIC(1, 2, 0), NIC(1, 3, 0)},
          {NIC(1, 0, 1)}},
         "AABA AAAA"},
        {"other prefixes",
         {{NIC(1, 0, 0)}, {0x020000100800}, {0x0040a6000801, NIC(1, 0, 2)}, {0}},
         "ABAC ABAC"},
        {"nothing", {{0x0040a6000801}, {0x0040a6000802}, {0}, {0}}, ""},
        {"two hosts on one port", {{NIC(1, 0, 0)}, {NIC(2, 0, 0)}, {NIC(1, 0, 0)}, {0}}, ""},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        struct ht_host_facts hosts[SIZE];
        struct ht_network network;

        for (int host = 0; host < SIZE; host++)
            hosts[host] = (struct ht_host_facts){
                "n", "", "", {cases[i].nics[host][0], cases[i].nics[host][1]}};
        assert_success(locate_hosts("", SIZE, hosts, &network));
        check_network(cases[i].name, &network, cases[i].switches, NULL);
    }
}

static void paths_come_before_slurm_and_that_before_slingshot(void **state)
{
    struct ht_host_facts host = {"n", "slurm.n", "", {0x0200000542b1}};
    struct ht_network_query query = {.host_count = 1, .hosts = &host, .size = 1, .host_of = ranks};
    static const char *const leaves[] = {"path", "slurm", "group168-switch10"};
    (void)state;

    for (size_t i = 0; i < HT_COUNT(leaves); i++) {
        struct ht_network network;

        query.paths = i == 0 ? leaves : NULL;
        host.slurm_address = i <= 1 ? host.slurm_address : "";
        assert_success(ht_network_locate("", &query, &network));
        assert_string_equal(ht_network_group(&network, 0, 0)->name, leaves[i]);
        ht_network_free(&network);
    }
}

static void a_node_name_on_two_different_hosts_is_a_copy(void **state)
{
    const struct ht_host_facts hosts[] = {{"a", "", "", {0}}, {"b", "", "", {0}}};
    const char *names[] = {"batch", "batch"};
    struct ht_names distinct = {0};
    (void)state;

    assert_success(ht_node_names_check(2, hosts, names, &distinct));
    assert_string_equal(names[0], "");
    assert_string_equal(names[1], "");
    ht_names_free(&distinct);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_name_switches_from_the_top),
        cmocka_unit_test(a_path_marks_its_nvlink_domain),
        cmocka_unit_test(paths_have_limits),
        cmocka_unit_test(slingshot_addresses_give_group_and_switch),
        cmocka_unit_test(paths_come_before_slurm_and_that_before_slingshot),
        cmocka_unit_test(a_node_name_on_two_different_hosts_is_a_copy),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
