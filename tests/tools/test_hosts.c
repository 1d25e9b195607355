/* Host lists, in the forms that launchers and schedulers write. */
#include "launch/layout/hosts.h"
#include "support/support.h"

#include <stdio.h>
#include <string.h>

/* `expected` is HOST:RANKS for each host, with 0 where the list gives no count. */
static void check(const char *what, int status, struct ht_hosts *hosts, const char *expected)
{
    char found[256] = "";

    if (status != HIERTOPO_SUCCESS)
        stop_test("%s: %s", what, hiertopo_last_error());
    for (int h = 0; h < hosts->names.count; h++)
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s%s:%d", h ? " " : "",
                 ht_names_text(&hosts->names, h), hosts->ranks[h]);
    ht_hosts_free(hosts);
    if (strcmp(found, expected) != 0)
        stop_test("%s: %s, not %s", what, found, expected);
}

static void each_form_gives_its_hosts_as_text_and_as_a_file(void **state)
{
    static const char *const cases[][2] = {
        {"a,b c\nd", "a:0 b:0 c:0 d:0"},
        {"n[1,3-4]:2,m", "n1:2 n3:2 n4:2 m:0"},
        {"[1-2],3:4,10.0.0.1", "1:0 2:0 3:4 10.0.0.1:0"},

        {"a slots=1\nb slots=3\n", "a:1 b:3"},
        {"a slots=1,b slots=3", "a:1 b:3"},
        {"\xEF\xBB\xBF# see /etc/hosts\r\n\r\na\tslots = 1 max_slots=8 # old\r\nb max-slots=3",
         "a:1 b:3"},
        {"me@a cpu=1 port=22\nb slots=1\nb slots=2\nc", "a:1 b:3 c:0"},
        {"n[1-2] slots=4", "n1:4 n2:4"},

        {"a:1 binding=user:0,1 ifhn=a-ib\nb:2 user=me\nb:1", "a:1 b:3"},

        {"a\nb\nb\nb\n", "a:1 b:3"},
        {"b,a,b,b", "b:3 a:1"},
        {"a 1 b 3", "a:1 b:3"},
        {"a 1\nb 3 ", "a:1 b:3"},
        {"a,1,b,3", "a:1 b:3"},
        {"a:3*b", "a:1 b:3"},
        {"1*a:3*b", "a:1 b:3"},
        {"a 1 all.q@a UNDEFINED\nb 3 all.q@b 0,1:0,2", "a:1 b:3"},
    };
    struct ht_hosts hosts;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        check(cases[i][0], ht_hosts_read(cases[i][0], &hosts), &hosts, cases[i][1]);
        check(cases[i][0], ht_hosts_read(scratch_file("hosts", cases[i][0]), &hosts), &hosts,
              cases[i][1]);
    }
    check("names that are numbers", ht_hosts_read("1,2", &hosts), &hosts, "1:0 2:0");
    check("and others", ht_hosts_read("1, 2:3,n4,5", &hosts), &hosts, "1:0 2:3 n4:0 5:0");
}

static void a_count_never_becomes_a_host(void **state)
{
    static const char *const cases[][2] = {
        {"4 a", "the count '4' follows no host"},
        {"      4 a\n      4 b", "the count '4' follows no host"},
        {"a\n4\n", "the count '4' follows no host"},
        {"a 1 2", "the count '2' follows no host"},
        {"a:1 2", "the count '2' follows no host"},
        {"2 4", "the count '2' follows no host"},
        {"4,4", "count"},
        {"a 0", "'0' has no number of ranks"},
        {"a -1", "'-1' has no number of ranks"},
        {"a 1.5", "'1.5' has no number of ranks"},
        {"a slots=", "no number of ranks"},
        {"a slots=all", "'all' has no number of ranks"},
        {"a slot=4", "did you mean 'slots='"},
        {"a\nslots=4", "follows no host"},
        {"a:x", "'a:x'"},
        {"a\n^b", "'^b' excludes a host"},
        {":4", "name is missing"},
        {"a:16777216,a:1", "a has more than"},
        {"n[3-1]", "runs backwards"},
        {"rank 0=a slot=0\nrank 1=+n1 slot=1:0-2", "Open MPI rankfile"},
        {"# a job\n  rank\t12 = a slot=*", "Open MPI rankfile"},
        {"SwitchName=s Nodes=a,b", "no host list"},
        {"NodeName=n[1-4] CPUs=4", "no host list"},
        {"<?xml version=\"1.0\"?>", "no host list"},
        {"%%MatrixMarket matrix coordinate integer general", "no host list"},
        {"# none", "names no host"},
    };
    struct ht_hosts hosts;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        check_failure(cases[i][0], ht_hosts_read(cases[i][0], &hosts), HIERTOPO_ERR_OPTION,
                      cases[i][1]);
        ht_hosts_free(&hosts);
        check_failure(cases[i][0], ht_hosts_read(scratch_file("hosts", cases[i][0]), &hosts),
                      HIERTOPO_ERR_FILE, cases[i][1]);
        assert_non_null(strstr(hiertopo_last_error(), "hosts:"));
        ht_hosts_free(&hosts);
    }
}

static void slurm_gives_each_node_its_tasks(void **state)
{
    static const char *const wrong[] = {"2", "2(x5)", "2(x3", "0(x4)", "2(x3),x", "1(x0),1(x4)"};
    struct ht_hosts hosts;
    (void)state;

    check("tasks", ht_hosts_from_slurm("n[08-10],m", "2(x3),1", &hosts), &hosts,
          "n08:2 n09:2 n10:2 m:1");
    check("no tasks", ht_hosts_from_slurm("n[1-2]", NULL, &hosts), &hosts, "n1:0 n2:0");
    for (size_t i = 0; i < HT_COUNT(wrong); i++) {
        assert_fails(ht_hosts_from_slurm("n[1-4]", wrong[i], &hosts), HIERTOPO_ERR_OPTION,
                     "SLURM_TASKS_PER_NODE");
        ht_hosts_free(&hosts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_gives_its_hosts_as_text_and_as_a_file),
        cmocka_unit_test(a_count_never_becomes_a_host),
        cmocka_unit_test(slurm_gives_each_node_its_tasks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
