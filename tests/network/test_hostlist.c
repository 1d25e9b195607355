#include "support/support.h"

#include "network/hostlist.h"

#include <stdio.h>
#include <string.h>

static void lists_expand_as_slurm_expands_them(void **state)
{
    static const struct {
        const char *list, *names;
    } cases[] = {
        {"", ""},
        {" ,, ", ""},
        {"b,a b\ta", "b a b a "},
        {"n[08-11]", "n08 n09 n10 n11 "},
        {"n[8-11]", "n8 n9 n10 n11 "},
        {"n[1-003]", "n1 n2 n3 "},
        {"n[1,01,001]", "n1 n01 n001 "},
        {"n[5,1-2,5],m", "n5 n1 n2 n5 m "},
        {"r[1-2]u[3-4]", "r1u3 r1u4 r2u3 r2u4 "},
        {"n[1-2]-ib,x", "n1-ib n2-ib x "},
        {"[9-10][0-1]", "90 91 100 101 "},
        {"10.0.0.[1-2]", "10.0.0.1 10.0.0.2 "},
        {"n[99999999999-100000000000]", "n99999999999 n100000000000 "},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        struct ht_hostlist list;
        char names[100] = "";

        assert_success(ht_hostlist_expand(cases[i].list, &list));
        for (int n = 0; n < list.count; n++)
            snprintf(names + strlen(names), sizeof names - strlen(names), "%s ", list.names[n]);
        ht_hostlist_free(&list);
        assert_string_equal(names, cases[i].names);
    }
}

static void faults_are_quoted(void **state)
{
    static const struct {
        const char *list;
        int status;
        const char *message;
    } cases[] = {
        {"a,n[3-1],b", HIERTOPO_ERR_ARG, "\"n[3-1]\": a range runs backwards"},
        {"n[a-c]", HIERTOPO_ERR_ARG, "\"n[a-c]\": brackets must hold numbers"},
        {"n[]", HIERTOPO_ERR_ARG, "\"n[]\": brackets must hold numbers"},
        {"n[1,]", HIERTOPO_ERR_ARG, "brackets must hold numbers"},
        {"n[1-]", HIERTOPO_ERR_ARG, "brackets must hold numbers"},
        {"n[-1]", HIERTOPO_ERR_ARG, "brackets must hold numbers"},
        {"n[1-2-3]", HIERTOPO_ERR_ARG, "brackets must hold numbers"},
        {"n[1[2]]", HIERTOPO_ERR_ARG, "brackets must hold numbers"},
        {"n[99999999999999999999]", HIERTOPO_ERR_ARG, "brackets must hold numbers"},
        {"n[1-2", HIERTOPO_ERR_ARG, "\"n[1-2\": a bracket is not closed"},
        {"n[", HIERTOPO_ERR_ARG, "not closed"},
        {"n1]", HIERTOPO_ERR_ARG, "not opened"},
        {"n[0-65536]", HIERTOPO_ERR_ARG, "more than 65536"},
        {"a[1-65536]b[1-65]", HIERTOPO_ERR_LIMIT, "4194304 names"},
        {"[1-65536][1-65536][1-65536][1-65536]", HIERTOPO_ERR_LIMIT, "4194304 names"},
        {"a-name-that-is-far-longer-than-most-[1-65536][1-60]", HIERTOPO_ERR_LIMIT, "128 MiB"},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        struct ht_hostlist list;

        check_failure(cases[i].list, ht_hostlist_expand(cases[i].list, &list), cases[i].status,
                      cases[i].message);
        ht_hostlist_free(&list);
    }
}

static void the_limits_themselves_are_allowed(void **state)
{
    char name[HT_MAX_HOSTLIST_NAME + 10] = "";
    struct ht_hostlist_size size = {0};
    struct ht_hostlist list;
    (void)state;

    assert_success(ht_hostlist_measure("a[1-65536]b[1-64]", &size));
    assert_int_equal(size.names, HT_MAX_HOSTLIST_NAMES);
    assert_fails(ht_hostlist_measure("one-more", &size), HIERTOPO_ERR_LIMIT, "one-more");

    memset(name, 'n', HT_MAX_HOSTLIST_NAME - 1);
    memcpy(name + HT_MAX_HOSTLIST_NAME - 1, "[8-9]", 6);
    assert_success(ht_hostlist_expand(name, &list));
    assert_int_equal(strlen(list.names[1]), HT_MAX_HOSTLIST_NAME);
    ht_hostlist_free(&list);

    memcpy(name + HT_MAX_HOSTLIST_NAME - 1, "[9-10]", 7);
    assert_fails(ht_hostlist_expand(name, &list), HIERTOPO_ERR_LIMIT, "255 characters");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_expand_as_slurm_expands_them),
        cmocka_unit_test(faults_are_quoted),
        cmocka_unit_test(the_limits_themselves_are_allowed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
