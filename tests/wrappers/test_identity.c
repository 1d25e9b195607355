/* Which program a command line runs. */
#include "support/support.h"

#include "run/identity.h"

#include <string.h>

static struct ht_identity parse(const char *line)
{
    struct ht_identity identity = {0};
    char words[200];

    snprintf(words, sizeof words, "%s", line);
    for (char *space = words; (space = strchr(space, ' '));)
        *space++ = '\0';
    ht_identity_parse(words, strlen(line) + 1, &identity);
    return identity;
}

static void an_interpreters_program_is_its_script(void **state)
{
    static const char *const cases[][2] = {
        {"/home/someone/bin/lmp -in melt", "lmp"},
        {"./a#%b", "a__b"},
        {"/usr/bin/python3.11 -u -W ignore work/bands.py 3", "bands.py"},
        {"python3 -m mpi4py solve.py", "solve.py"},
        {"python -m gpaw run", "gpaw"},
        {"python3 -c pass", "python3"},
        {"python3 -uc secret", "python3"},
        {"julia -E f(secret)", "julia"},
        {"python3 - secret", "python3"},
        {"julia -t 4 --project=. heat.jl", "heat.jl"},
        {"pythonic input", "pythonic"},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++)
        assert_string_equal(parse(cases[i][0]).program, cases[i][1]);
    assert_true(parse("./app a b").arguments == parse("/opt/app a b").arguments);
    assert_true(parse("app a b").arguments != parse("app ab").arguments);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_interpreters_program_is_its_script)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
