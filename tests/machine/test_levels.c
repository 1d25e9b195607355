#include "placed.h"

#include <string.h>

#define TWO_BY_FOUR "pack:2 core:4 pu:1"
#define EIGHT_BOUND "a 0\na 1\na 2\na 3\na 4\na 5\na 6\na 7\n"

static void levels_follow_the_machine_and_the_job(void **state)
{
    static const struct {
        const char *name, *node, *placement, *levels;
    } cases[] = {
        {"full node", TWO_BY_FOUR, EIGHT_BOUND, "package 2 10, core 8 1"},
        {"one rank", TWO_BY_FOUR, "a 0", ""},
        {"one package in use", TWO_BY_FOUR, "a 0\na 1", "core 2 1"},
        {"round-robin", TWO_BY_FOUR, "a 0\nb 0\na 4\nb 1", "host 2 100, package 3 10, core 4 1"},
        {"all on one core", TWO_BY_FOUR, "a 0\na 0\nb 0\nb 0", "host 2 100"},
        {"unbound", TWO_BY_FOUR, "a -\na -\nb -", "host 2 100, package 3 10"},
        {"bound to packages", TWO_BY_FOUR, "a 0-3\na 0-3\na 4-7", "package 2 10, core 3 1"},
        {"threads", "core:2 pu:2", "a 0\na 1\na 2", "core 2 1, pu 3 0"},
        {"no cores", "pack:2 pu:2", "a 0\na 1\na 2", "package 2 10, pu 3 0"},
        {"caches in NUMA nodes", "numa:2 l3:2 core:2 pu:1", EIGHT_BOUND,
         "numa 2 5, l3cache 4 3, core 8 1"},
        {"NUMA nodes in caches", "l3:2 numa:2 core:2 pu:1", EIGHT_BOUND,
         "l3cache 2 5, numa 4 3, core 8 1"},
        {"two NUMA nodes over the same processors", "pack:1 group:2 [numa] [numa] core:4 pu:1",
         EIGHT_BOUND, "numa 2 5, core 8 1"},
        {"unlike nodes", TWO_BY_FOUR, "a 0\na 4\nb 0 pack:1 l3:2 core:2 pu:1\nb 1\nb 2",
         "host 2 100, package 3 10, l3cache 4 3, core 5 1"},
        {"each rank sees only its own package", "",
         "a 0 pack:1 core:2 pu:1\na 2 pack:1 core:2 pu:1(indexes=2,3)", "package 2 10"},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        const char *levels = levels_of(cases[i].node, cases[i].placement);
        if (strcmp(levels, cases[i].levels) != 0)
            fail_msg("%s: '%s', expected '%s'", cases[i].name, levels, cases[i].levels);
    }
}

static void a_straddler_is_no_closer_than_the_level_it_straddles(void **state)
{
    hiertopo_slots *slots = slots_of(TWO_BY_FOUR, "a 3-4\na 3-4\na 0\na 1-2\na 0");
    (void)state;

    assert_int_equal(ht_slots_distance(slots, 0, 1), 10);
    assert_int_equal(ht_slots_distance(slots, 0, 2), 10);
    assert_int_equal(ht_slots_distance(slots, 2, 3), 1);
    assert_int_equal(ht_slots_distance(slots, 2, 4), 0);
    hiertopo_slots_free(slots);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_follow_the_machine_and_the_job),
        cmocka_unit_test(a_straddler_is_no_closer_than_the_level_it_straddles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
