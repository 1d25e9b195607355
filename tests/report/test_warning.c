/* Which bindings `run` warns of. */
#include "support/support.h"

#include "plan/bindings.h"

#include <string.h>

static void only_plain_harm_warns(void **state)
{
    static const struct {
        const char *name, *node, *placement;
        int threads;
        const char *words; /* NULL for no warning */
    } cases[] = {
        {"a core each", "core:4 pu:1", "a 0\na 1\nb 0\nb 1\n", 0, NULL},
        {"unbound on a laptop", "core:2 pu:1", "a -\na -\na -\na -\n", 4, NULL},
        {"unbound on two packages", "pack:2 core:2 pu:1", "a -\na -\n", 0, NULL},
        {"bound on a full host", "core:2 pu:1", "a 0\na 1\na 0\na 1\n", 0, NULL},
        {"bound to a package", "pack:2 core:3 pu:1", "a 0-2\na 0-2\na 0-2\n", 0, NULL},
        {"all hardware threads", "core:2 pu:2", "a 0\na 1\na 2\na 3\n", 0, NULL},
        {"more ranks than cores", "core:3 pu:2", "a 0\na 1\na 2\na 3\n", 0, NULL},
        {"two threads on a core", "core:4 pu:2", "a 0-1\na 2-3\n", 2, NULL},
        {"one core", "core:2 pu:1", "a 0\na 0\n", 0, "ranks 0-1 are bound to the same cores"},
        {"on one host", "core:4 pu:1", "a 0\na 1\nb 0\nb 2\nb 2\n", 0, "3-4 are bound to the same"},
        {"a full package", "pack:2 core:2 pu:1", "a 0-1\na 0-1\na 0-1\n", 0, "cores of a are free"},
        {"siblings", "core:2 pu:2", "a 0\na 1\n", 0, "ranks 0-1 are bound to the same cores"},
        {"threads", "core:8 pu:1", "a 0\n", 4, "rank 0 is bound to 1 processor for 4 threads"},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        hiertopo_machine *machine;
        char *warning;

        assert_success(place_job(cases[i].node, cases[i].placement, "", false, &machine));
        assert_success(ht_binding_warning(machine, cases[i].threads, &warning));
        if (cases[i].words ? !warning || !strstr(warning, cases[i].words) : warning != NULL)
            stop_test("%s: %s", cases[i].name, warning ? warning : "no warning");
        free(warning);
        hiertopo_machine_free(machine);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_plain_harm_warns)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
