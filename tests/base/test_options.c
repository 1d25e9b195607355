#include "support/support.h"

#include "base/options.h"

static struct ht_options options;

static int resolve_one(const char *name, const char *value)
{
    const char *given[HT_OPTION_COUNT] = {NULL};
    int row;

    int status = ht_option_find(name, &row);
    if (status != HIERTOPO_SUCCESS)
        return status;
    given[row] = value;
    return ht_options_resolve(given, &options);
}

static void a_given_value_beats_the_variable_which_beats_the_default(void **state)
{
    (void)state;

    assert_success(ht_options_resolve(NULL, &options));
    assert_int_equal(options.effort, HIERTOPO_EFFORT_DEFAULT);
    setenv("HIERTOPO_EFFORT", " Best ", 1);
    assert_success(ht_options_resolve(NULL, &options));
    assert_int_equal(options.effort, HIERTOPO_EFFORT_BEST);
    assert_success(resolve_one("effort", "fast"));
    assert_int_equal(options.effort, HIERTOPO_EFFORT_FAST);

    setenv("HIERTOPO_EFFORT", "most", 1);
    assert_fails(ht_options_resolve(NULL, &options), HIERTOPO_ERR_OPTION,
                 "HIERTOPO_EFFORT: 'most'");
    unsetenv("HIERTOPO_EFFORT");
}

static void costs_change_only_the_levels_named(void **state)
{
    (void)state;

    assert_success(resolve_one("costs", "host = 50, L3cache=0"));
    assert_int_equal(options.costs[HT_COST_HOST], 50);
    assert_int_equal(options.costs[HT_COST_L3], 0);
    assert_int_equal(options.costs[HT_COST_PACKAGE], 10);
}

static void rates_are_powers_of_a_thousand(void **state)
{
    (void)state;

    assert_success(resolve_one("rates", "host = 12.5G, Switch2=200m,torus=3K"));
    assert_true(options.rates.levels[HT_COST_HOST] == 12.5e9);
    assert_true(options.rates.levels[HT_COST_TORUS] == 3000);
    assert_true(ht_at_switch_level(&options.rates, 1) == 200e6);
    assert_true(ht_at_switch_level(&options.rates, 0) == 0);
}

static void wrong_options_name_the_cause(void **state)
{
    static const struct {
        const char *name, *value, *message;
    } cases[] = {
        {"maper", "greedy", "the nearest is 'mapper'"},
        {"mode", "central", "'central' is not one of auto|centralized|node|distributed|hosts"},
        {"threads", "0", "from 1 to 1024"},
        {"bind", "maybe", "neither on nor off"},
        {"rates", "socket=1G", "the nearest is 'package'"},
        {"rates", "node=1G", "the nearest is 'host'"},
        {"costs", "hots=1", "the nearest is 'host'"},
        {"costs", "100,10", "LEVEL=COST"},
        {"costs", "host=-1", "'-1'"},
        {"objective", "speed", "'speed' is not one of auto|distance|hops|time"},
        {"latencies", "2us", "LEVEL=SECONDS"},
        {"latencies", "host=500", "host=500: '500' is not a latency"},
        {"rates", "12.5G", "LEVEL=BYTES_PER_SECOND"},
        {"rates", "host=1G,swich=2G", "the nearest is 'switch'"},
        {"rates", "switch0=2G", "unknown level 'switch0'"},
        {"rates", "host=1G,switch1=0", "switch1=0: '0' is not a rate"},
        {"rates", "host=100Gbit", "'100Gbit' is not a rate"},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++)
        assert_fails(resolve_one(cases[i].name, cases[i].value), HIERTOPO_ERR_OPTION,
                     cases[i].message);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_given_value_beats_the_variable_which_beats_the_default),
        cmocka_unit_test(costs_change_only_the_levels_named),
        cmocka_unit_test(rates_are_powers_of_a_thousand),
        cmocka_unit_test(wrong_options_name_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
