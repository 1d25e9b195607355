#include "support/support.h"

#include "run/record/table.h"

#define KEYS 300

/* Against a plain array, through enough removals that runs of entries wrap around and close up. */
static void a_table_is_a_map(void **state)
{
    int64_t expected[KEYS] = {0};
    struct ht_table table = {0};
    uint64_t seed = 1;
    size_t next = 0;
    (void)state;

    for (int step = 1; step < 100000; step++) {
        uint64_t key = (uint64_t)random_below(&seed, 1 + step % KEYS);
        const struct ht_entry *entry = ht_table_find(&table, key * key);

        assert_int_equal(entry ? entry->number : 0, expected[key]);
        if (random_below(&seed, 2)) {
            assert_non_null(ht_table_add(ht_table_within(&table, key * key), 7));
            ht_table_add(&table, key * key)->number = expected[key] = step;
        } else {
            ht_table_remove(&table, key * key);
            expected[key] = 0;
        }
    }
    assert_true(table.capacity <= 4 * KEYS);

    ht_table_sort(&table);
    for (uint64_t key = 0; key < KEYS; key++)
        if (expected[key])
            assert_int_equal(table.entries[next++].key, key * key);
    assert_int_equal(table.count, next);
    ht_table_clear(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_table_is_a_map)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
