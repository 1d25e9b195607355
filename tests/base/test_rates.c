#include "support/support.h"

#include "base/rates.h"

static void rates_take_powers_of_a_thousand(void **state)
{
    static const struct {
        const char *word;
        double rate;
    } cases[] = {{"1", 1},         {"6250k", 6.25e6}, {"0.5M", 5e5},
                 {"12.5G", 125e8}, {"2T", 2e12},      {"1e9", 1e9}};
    static const char *const wrong[] = {"",    "G",   "0",   "-1G",  "12,5G", "10Gb", "100Gbit",
                                        "1 G", "nan", "inf", "0x10", "1e30",  "0.1"};
    double rate;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        assert_success(ht_rate_parse(cases[i].word, &rate));
        if (rate != cases[i].rate)
            fail_msg("%s gives %g", cases[i].word, rate);
    }
    for (size_t i = 0; i < HT_COUNT(wrong); i++)
        check_failure(wrong[i], ht_rate_parse(wrong[i], &rate), HIERTOPO_ERR_OPTION,
                      "is not a rate");
}

static void latencies_are_seconds_or_have_a_unit(void **state)
{
    static const struct {
        const char *word;
        double seconds;
    } cases[] = {{"0.0005", 5e-4},     {"2e-6", 2e-6},   {"1s", 1},
                 {"4ms", 4e-3},        {"2us", 2e-6},    {"2 US", 2e-6},
                 {"2\xC2\xB5s", 2e-6}, {"250ns", 25e-8}, {"0", HT_LEAST_LATENCY}};
    static const char *const wrong[] = {"",   "us",  "-1us", "1,5us", "2u",
                                        "2m", "nan", "inf",  "0x1",   "500"};
    double seconds;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        assert_success(ht_latency_parse(cases[i].word, &seconds));
        if (seconds != cases[i].seconds)
            fail_msg("%s gives %g", cases[i].word, seconds);
    }
    for (size_t i = 0; i < HT_COUNT(wrong); i++)
        check_failure(wrong[i], ht_latency_parse(wrong[i], &seconds), HIERTOPO_ERR_OPTION,
                      "is not a latency");
}

static void one_level_of_switches_overrides_all(void **state)
{
    struct ht_by_level rates = {0};
    double *rate;
    (void)state;

    assert_success(ht_level_find(&rates, "Switch2", &rate));
    *rate = 2;
    assert_success(ht_level_find(&rates, "switch", &rate));
    *rate = 1;
    assert_true(ht_at_switch_level(&rates, 0) == 1 && ht_at_switch_level(&rates, 1) == 2);

    assert_fails(ht_level_find(&rates, "hots", &rate), HIERTOPO_ERR_OPTION,
                 "'hots'; the nearest is 'host'");
    assert_fails(ht_level_find(&rates, "switch0", &rate), HIERTOPO_ERR_OPTION, "'switch0'");
    assert_fails(ht_level_find(&rates, "switch17", &rate), HIERTOPO_ERR_OPTION, "'switch17'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rates_take_powers_of_a_thousand),
        cmocka_unit_test(latencies_are_seconds_or_have_a_unit),
        cmocka_unit_test(one_level_of_switches_overrides_all),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
