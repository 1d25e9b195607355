#include "map/slots.h"
#include "map/slots_file.h"
#include "support/support.h"

static void ids_count_only_under_an_equal_prefix(void **state)
{
    static const char *const texts[] = {
        "3 2\n100 1\n7 0\n-2 0\n7 5\n",
        "\xEF\xBB\xBF% hosts and cores\r\n3\t2\r\n\r\n100 1 # costs\r\n 7 0\r\n-2 0\r\n7  5",
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(texts); i++) {
        hiertopo_slots *slots;

        assert_success(ht_slots_read(scratch_file("s", texts[i]), &slots));
        assert_int_equal(slots->count, 3);
        assert_int_equal(ht_slots_distance(slots, 0, 1), 100);
        assert_int_equal(ht_slots_distance(slots, 0, 2), 1);
        hiertopo_slots_free(slots);
    }
}

static void a_bad_file_names_its_fault(void **state)
{
    static const struct {
        const char *text, *message;
    } cases[] = {
        {"", "s:1: the header SLOTS LEVELS is missing"},
        {"0 1\n1\n", "s:1: the number of slots is '0'"},
        {"2 65\n", "s:1: the number of levels is '65'"},
        {"16000000 64\n1\n0\n", "s:1: the header claims 16000000 slots"},
        {"16000000 0\n", "s:1: the header claims 16000000 slots"},
        {"1 1\n1\n0\n1\n", "3 lines follow it"},
        {"2 1\n-1\n0\n1\n", "s:2: a level's cost is '-1'"},
        {"2 2\n9 1\n0 0\n1\n", "s:4: a level's id is missing"},
        {"2 1\n9\n0 0\n1\n", "s:3: the line should end before '0'"},
        {"2 1\n9\n0\n4294967296\n", "s:4: a level's id is '4294967296'"},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        hiertopo_slots *slots;

        check_failure(cases[i].text, ht_slots_read(scratch_file("s", cases[i].text), &slots),
                      HIERTOPO_ERR_FILE, cases[i].message);
        assert_null(slots);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_count_only_under_an_equal_prefix),
        cmocka_unit_test(a_bad_file_names_its_fault),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
