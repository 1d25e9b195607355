#include "placed.h"

#include "launch/pin.h"

#include <string.h>

static void unbound_processes_get_cores_and_then_threads(void **state)
{
    static const struct {
        const char *name, *placement, *pins;
    } cases[] = {
        {"a core each", "a -\na -", "0-1 2-3 "},
        {"cores run out", "a -\na -\na -\na -", "0 2-3 4-5 1 "},
        {"threads run out", "a -\na -\na -\na -\na -\na -\na -", "0 2 4 1 3 5 0 "},
        {"bound ones stay, and are avoided", "a 0-1\na -\na 2", "- 4-5 - "},
        {"inside the set that all share", "a 3-5\na 3-5", "3 4-5 "},
        {"a lone bound one stays", "a 0-3", "- "},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        hiertopo_machine *machine;
        struct ht_cpuset pins[8];
        struct ht_host host;
        char text[64];
        FILE *file = fmemopen(text, sizeof text, "w");

        assert_success(place_job("core:3 pu:2", cases[i].placement, "", false, &machine));
        assert_success(ht_machine_host(machine, 0, &host));
        assert_success(ht_choose_pins(&host, pins));
        for (int rank = 0; rank < host.count; rank++) {
            ht_cpuset_print(&pins[rank], file);
            fputc(' ', file);
        }
        fclose(file);
        free(host.processes);
        hiertopo_machine_free(machine);
        if (strcmp(text, cases[i].pins) != 0)
            fail_msg("%s: '%s', expected '%s'", cases[i].name, text, cases[i].pins);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unbound_processes_get_cores_and_then_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
