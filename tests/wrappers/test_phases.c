/* Dividing a run into phases, on planted traffic. */
#include "support/support.h"

#include "run/record/key.h"
#include "run/record/phases.h"

#define MILLISECOND INT64_C(1000000)

struct stretch {
    int steps, milliseconds; /* each step's */
    int peer;
    int64_t bytes;
};

static void send_at(struct ht_epochs *epochs, int64_t time, int peer, int64_t bytes)
{
    const struct ht_what what = {.rank = peer, .size = ht_size_class(bytes)};

    ht_epochs_advance(epochs, time);
    assert_true(ht_table_sum(&epochs->totals[epochs->last], ht_key_of(what),
                             &(struct ht_entry){.number = bytes, .terms = 1}));
}

static void divide(const struct ht_epochs *epochs, int phase_of[HT_EPOCHS])
{
    static struct ht_recurrence recurrence;

    recurrence = (struct ht_recurrence){0};
    ht_phases_weigh(epochs, NULL, &recurrence);
    assert_success(ht_phases_find_one_offs(epochs, NULL, &recurrence));
    ht_phases_divide(&recurrence, phase_of);
}

/* The phase of each stretch's middle step must be another than that of the stretch before. */
static void stretches_of_other_traffic_are_other_phases(void **state)
{
    static const struct {
        const char *name;
        struct stretch stretches[3];
    } cases[] = {
        {"one loop", {{1000, 3, 1, 100}}},
        {"a long set-up, and a light loop", {{4, 650, 4, 500000}, {5, 100, 1, 500}}},
        {"other sizes to one peer", {{10, 100, 1, 500000}, {100, 10, 1, 5000}}},
        {"an hour", {{3, 60000, 2, 1 << 30}, {3400, 1000, 1, 1000}, {1, 1, 3, 1 << 30}}},
        {"three loops", {{20, 50, 1, 100}, {20, 50, 2, 100}, {20, 50, 3, 100}}},
    };
    (void)state;

    for (size_t c = 0; c < HT_COUNT(cases); c++) {
        struct ht_epochs epochs = {.width = 4 * MILLISECOND};
        int64_t middles[3], time = 0;
        int phase_of[HT_EPOCHS];
        int count = 0;

        for (const struct stretch *at = cases[c].stretches; count < 3 && at->steps; at++, count++) {
            middles[count] = time + at->steps / 2 * (at->milliseconds * MILLISECOND);
            for (int step = 0; step < at->steps; step++, time += at->milliseconds * MILLISECOND)
                send_at(&epochs, time, at->peer, at->bytes);
        }
        divide(&epochs, phase_of);
        for (int i = 1; i < count; i++)
            if (phase_of[middles[i] / epochs.width] <= phase_of[middles[i - 1] / epochs.width])
                fail_msg("%s: stretch %d is no new phase", cases[c].name, i);
        if (phase_of[HT_EPOCHS - 1] >= 2 * count - 1)
            fail_msg("%s: %d phases", cases[c].name, phase_of[HT_EPOCHS - 1] + 1);
        ht_epochs_free(&epochs);
    }
}

static void parts_of_a_step_are_one_phase(void **state)
{
    struct ht_epochs epochs = {.width = 4 * MILLISECOND};
    int phase_of[HT_EPOCHS];
    (void)state;

    for (int i = 0; i < 60; i++)
        send_at(&epochs, 100 * MILLISECOND * i, i / 5 % 2, 1000);
    divide(&epochs, phase_of);
    assert_int_equal(phase_of[HT_EPOCHS - 1], 0);
    ht_epochs_free(&epochs);
}

static void epochs_keep_every_byte_in_bounded_memory(void **state)
{
    struct ht_epochs epochs = {.width = 4 * MILLISECOND};
    int64_t bytes = 0;
    size_t totals = 0;
    (void)state;

    for (int step = 0; step < 40; step++)
        for (int peer = 0; peer < 50000; peer++)
            send_at(&epochs, 1000 * MILLISECOND * step, peer, 3);
    for (int epoch = 0; epoch <= epochs.last; epoch++) {
        totals += epochs.totals[epoch].count;
        for (size_t i = 0; i < epochs.totals[epoch].capacity; i++)
            bytes += epochs.totals[epoch].entries[i].number;
    }
    assert_int_equal(bytes, 40 * 50000 * 3);
    assert_true(totals <= 8 * 50000);
    ht_epochs_free(&epochs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stretches_of_other_traffic_are_other_phases),
        cmocka_unit_test(parts_of_a_step_are_one_phase),
        cmocka_unit_test(epochs_keep_every_byte_in_bounded_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
