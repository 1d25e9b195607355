/* Rates and latencies in a topology.conf, read and written. */
#include "network_support.h"

#define FILE_FAULT HIERTOPO_ERR_FILE
#define LEAF "SwitchName=a Nodes=n0\n"
#define TWO_PODS                                                                                   \
    "SwitchName=a Nodes=n[0-1]\nSwitchName=b Nodes=n2\nSwitchName=c Nodes=n3\n"                    \
    "SwitchName=p Switches=a,b\nSwitchName=q Switches=c\n"

/* Replaces the network of hosts n0, n1 and so on by what is read from its own file. */
static void write_and_read(struct ht_network *network, const char *hostlist)
{
    static const char *const names[] = {"n0", "n1", "n2", "n3"};
    const char *path = scratch_file("written", "");
    FILE *file = fopen(path, "w");
    struct ht_names hosts = {0};

    assert_non_null(file);
    for (int i = 0; i < network->endpoint_count && i < (int)HT_COUNT(names); i++)
        assert_success(ht_names_add_distinct(&hosts, names[i], 64));
    assert_success(ht_network_write(network, &hosts, (int[]){0, 1, 2, 3}, file));
    assert_int_equal(fclose(file), 0);
    ht_names_free(&hosts);
    ht_network_free(network);
    assert_success(locate(path, hostlist, network));
}

static void the_narrowest_rate_counts_and_is_written(void **state)
{
    static const char text[] = "SwitchName=a Nodes=n[0-1] Rate=1.5G\n"
                               "SwitchName=b Nodes=n2\n"
                               "SwitchName=c Nodes=n3\n"
                               "SwitchName=p1 Switches=a,b rate=2k\n"
                               "SwitchName=p2 Switches=a,b Rate=3K\n"
                               "SwitchName=q Switches=c\n"
                               "NodeName=n[1-2] Rate=7\n"
                               "LevelName=host Rate=12.5G\n"
                               "LevelName=switch Rate=1T\n"
                               "LevelName=switch1 Rate=4M\n"
                               "LevelName=package Rate=40G\n"
                               "RateSource=measured\n";
    static const double rates[][3] = {
        {12.5e9, 1.5e9, 5e3}, {7, 1.5e9, 5e3}, {7, 4e6, 5e3}, {12.5e9, 4e6, 1e12}};
    struct ht_network network;
    (void)state;

    assert_success(locate(scratch_file("net", text), "n[0-3]", &network));
    for (int pass = 0; pass < 2; pass++) {
        for (int rank = 0; rank < 4; rank++) {
            assert_true(ht_network_endpoint(&network, rank)->rate == rates[rank][0]);
            assert_true(ht_network_group(&network, rank, 0)->rate == rates[rank][1]);
            assert_true(ht_network_group(&network, rank, 1)->rate == rates[rank][2]);
        }
        assert_true(network.rates.levels[HT_COST_PACKAGE] == 40e9);
        assert_true(network.is_measured);
        write_and_read(&network, "n[0-3]");
    }
    check_network("rates", &network, "AABC AAAB", NULL);
}

static void domains_are_read_and_written(void **state)
{
    static const struct {
        const char *text, *domains; /* a letter for each host's; - for none */
    } cases[] = {
        {TWO_PODS, "----"},
        {TWO_PODS "LevelName=switch1 Domain=nvlink", "AABC"},
        {TWO_PODS "levelname=Switch2 domain = NVLink Rate=1G", "AAAB"},
        {TWO_PODS "LevelName=switch2 Domain=nvlink\nLevelName=switch1 Domain=nvlink", "AAAB"},
        {"BlockName=a Nodes=n[0,2] Domain=nvlink\nBlockName=b Nodes=n[1,3]", "A-A-"},
        {"SwitchName=a Nodes=n[0-1]\nSwitchName=b Nodes=n[1-2] Domain=nvlink\n"
         "SwitchName=c Nodes=n3",
         "AAA-"},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        const char *letters = cases[i].domains;
        struct ht_network network;

        assert_success(locate(scratch_file("net", cases[i].text), "n[0-3]", &network));
        for (int pass = 0; pass < 2; pass++) {
            for (int a = 0; a < 4; a++)
                for (int b = 0; b < 4; b++)
                    if ((ht_network_domain(&network, a) == HIERTOPO_NONE) != (letters[a] == '-') ||
                        (ht_network_domain(&network, a) == ht_network_domain(&network, b)) !=
                            (letters[a] == letters[b]))
                        fail_msg("%s: hosts %d and %d, pass %d", cases[i].text, a, b, pass);
            write_and_read(&network, "n[0-3]");
        }
        ht_network_free(&network);
    }
}

static void wrong_domains_are_refused(void **state)
{
    static const struct refusable cases[] = {
        {"SwitchName=a Nodes=n0 Domain=yes", "n0", FILE_FAULT,
         ":1: Domain=yes is unknown; the only kind is Domain=nvlink"},
        {LEAF "LevelName=host Domain=nvlink", "n0", FILE_FAULT,
         ":2: Domain= needs one level of switches, such as switch1, not host"},
        {LEAF "LevelName=switch Domain=nvlink", "n0", FILE_FAULT, ":2: Domain= needs one level"},
        {LEAF "LevelName=switch2 Domain=nvlink", "n0", FILE_FAULT,
         " gives a domain for switch2, but has 1 level of switches"},
        {"RingName=r Nodes=n0 Domain=nvlink", "n0", FILE_FAULT,
         ":1: Domain= does not go with RingName=r"},
        {"RingName=r Nodes=n0\nRingName=s Nodes=n1\nLevelName=switch1 Domain=nvlink", "n0",
         FILE_FAULT, " gives a domain, but has no switch or block"},
    };
    (void)state;

    check_refusable(cases, HT_COUNT(cases));
}

static void a_torus_is_written_with_its_size_and_rate(void **state)
{
    static const char text[] =
        "TorusName=t Dims=4x2 Nodes=n0,x[1-2],n1,y[0-3]\nLevelName=torus Rate=2G";
    struct ht_network network;
    (void)state;

    assert_success(locate(scratch_file("net", text), "n[0-1]", &network));
    write_and_read(&network, "n[0-1]");
    assert_int_equal(ht_network_endpoint(&network, 0)->lengths[0], 4);
    assert_true(network.rates.levels[HT_COST_TORUS] == 2e9);
    check_network("torus", &network, "", "00 30");
}

static void latencies_are_written(void **state)
{
    static const char text[] = "SwitchName=a Nodes=n[0-1]\nSwitchName=b Nodes=n[2-3]\n"
                               "SwitchName=top Switches=a,b\n"
                               "LevelName=host Rate=1G Latency=1.5us\n"
                               "LevelName=switch Latency=0.002\n"
                               "LevelName=package latency=90ns\n"
                               "MessageCost=250ns\n";
    struct ht_network network;
    (void)state;

    assert_success(locate(scratch_file("net", text), "n[0-3]", &network));
    for (int pass = 0; pass < 2; pass++) {
        assert_true(network.rates.levels[HT_COST_HOST] == 1e9);
        assert_true(network.latencies.levels[HT_COST_HOST] == 1.5e-6);
        assert_true(ht_at_switch_level(&network.latencies, 0) == 2e-3);
        assert_true(network.latencies.levels[HT_COST_PACKAGE] == 90e-9);
        assert_true(network.message_cost == 250e-9);
        write_and_read(&network, "n[0-3]");
    }
    ht_network_free(&network);
}

static void slurms_link_speed_is_no_rate(void **state)
{
    struct ht_network network;
    (void)state;

    assert_success(
        locate(scratch_file("net", "SwitchName=a Nodes=n0 LinkSpeed=900"), "n0", &network));
    assert_true(ht_network_group(&network, 0, 0)->rate == 0 &&
                ht_network_endpoint(&network, 0)->rate == 0);
    ht_network_free(&network);
}

static void faults_name_file_line_and_cause(void **state)
{
    static const struct refusable cases[] = {
        {"SwitchName=a Nodes=n0 Rate=100Gbit", "n0", FILE_FAULT, ":1: '100Gbit' is not a rate"},
        {LEAF "LevelName=host Rate=-1", "n0", FILE_FAULT, ":2: '-1' is not a rate"},
        {LEAF "LevelName=hots Rate=1G", "n0", FILE_FAULT,
         ":2: unknown level 'hots'; the nearest is 'host'"},
        {LEAF "LevelName=host", "n0", FILE_FAULT, ":2: LevelName=host has no Rate="},
        {LEAF "LevelName=switch2 Rate=1G", "n0", FILE_FAULT,
         " gives a rate for switch2, but has 1 level of"},
        {LEAF "LevelName=torus Rate=1G", "n0", FILE_FAULT,
         " gives a rate for torus, but has no ring"},
        {LEAF "NodeName=n[0-1] Rate=1G", "n0", FILE_FAULT,
         ":2: host n1 has a rate, but no switch has it"},
        {LEAF "NodeName=n[0- Rate=1G", "n0", FILE_FAULT, ":2: \"n[0-\": a bracket is not closed"},
        {LEAF "LevelName=host Latency=500", "n0", FILE_FAULT, ":2: '500' is not a latency"},
        {LEAF "LevelName=switch2 Latency=1us", "n0", FILE_FAULT,
         " gives a latency for switch2, but"},
        {LEAF "MessageCost=", "n0", FILE_FAULT, ":2: '' is not a latency"},
        {LEAF "RateSource=guessed", "n0", FILE_FAULT, ":2: RateSource=guessed is neither"},
        {"RingName=r Nodes=n0 Rate=1G", "n0", FILE_FAULT, ":1: Rate= does not go with RingName=r"},
    };
    (void)state;

    check_refusable(cases, HT_COUNT(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_narrowest_rate_counts_and_is_written),
        cmocka_unit_test(domains_are_read_and_written),
        cmocka_unit_test(wrong_domains_are_refused),
        cmocka_unit_test(a_torus_is_written_with_its_size_and_rate),
        cmocka_unit_test(latencies_are_written),
        cmocka_unit_test(slurms_link_speed_is_no_rate),
        cmocka_unit_test(faults_name_file_line_and_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
