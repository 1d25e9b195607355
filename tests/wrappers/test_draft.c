/* Finding out at the start of a run whether its recording can be written. */
#include "base/output.h"
#include "support/support.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOBODY 65534

/* Modes mean nothing to root. */
static int try_as_a_user(const char *path)
{
    uid_t user = geteuid();

    if (user == 0 && seteuid(NOBODY) != 0)
        skip();
    int status = ht_output_try(path);
    assert_int_equal(seteuid(user), 0);
    return status;
}

static void what_would_fail_at_the_end_fails_now(void **state)
{
    static const struct {
        const char *path;
        mode_t folder_mode, file_mode;
        int error;
    } cases[] = {
        {"old", 0777, 0666, 0},      {"new", 0777, 0666, 0},       {"old", 0555, 0666, EACCES},
        {"new", 0555, 0666, EACCES}, {"old", 0777, 0444, EACCES},  {".", 0777, 0666, EISDIR},
        {"a/b", 0777, 0666, ENOENT}, {"/dev/null", 0555, 0666, 0},
    };
    char folder[PATH_MAX];
    (void)state;

    snprintf(folder, sizeof folder, "%s", scratch_file("old", "text"));
    assert_int_equal(chdir(dirname(folder)), 0);
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        assert_int_equal(chmod("old", cases[i].file_mode) || chmod(".", cases[i].folder_mode), 0);
        int status = try_as_a_user(cases[i].path);
        assert_int_equal(chmod(".", 0700), 0);
        if (cases[i].error)
            check_failure(cases[i].path, status, HIERTOPO_ERR_FILE, strerror(cases[i].error));
        else
            assert_success(status);
    }
    assert_int_not_equal(access("new", F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_would_fail_at_the_end_fails_now)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
