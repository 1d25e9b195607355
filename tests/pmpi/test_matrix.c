/* Writing the recording, on 4 ranks. */
#include "capture.h"
#include "support/mpi_support.h"

#include "base/alloc.h"
#include "run/matrix.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Rows that end inside a piece, on its edge, and at once. */
static const int lengths[] = {1100, 512, 0, 1025};

/* Rank r has sent 2^40 + r bytes to each of its first lengths[r] receivers. Rank 0 gives the
 * warning, or NULL for none. */
static void write_matrix(const char *path, bool is_complete, const char *warning)
{
    int rank = rank_in(MPI_COMM_WORLD);
    struct ht_table row = {0};

    for (int i = 0; i < lengths[rank]; i++)
        ht_table_add(&row, (uint64_t)i)->number = ((int64_t)1 << 40) + rank;
    ht_table_sort(&row);
    capture_start();
    ht_matrix_write(MPI_COMM_WORLD, path, &row, is_complete);
    assert_warning(capture_end(), rank == 0 ? warning : NULL);
    ht_table_clear(&row);
}

/* On rank 0; and no temporary file is left beside it. */
static void assert_holds(const char *path, const char *expected)
{
    char *pattern;
    glob_t others;

    if (rank_in(MPI_COMM_WORLD) != 0)
        return;

    char *text = read_file(path);
    assert_true(strcmp(text, expected) == 0);
    assert_success(ht_format(&pattern, "%s?*", path));
    assert_int_equal(glob(pattern, 0, NULL, &others), GLOB_NOMATCH);
    free(pattern);
    free(text);
}

static void long_rows_replace_a_linked_file_and_keep_its_mode(void **state)
{
    const char *path = scratch_file("matrix", "old");
    const char *link = scratch_file("link", "");
    char *expected = NULL;
    size_t size;
    struct stat facts;
    FILE *text = open_memstream(&expected, &size);
    (void)state;

    fputs("%%MatrixMarket matrix coordinate integer general\n% hiertopo recording, version 1\n"
          "4 4 2637\n",
          text);
    for (int sender = 1; sender <= 4; sender++)
        for (int receiver = 1; receiver <= lengths[sender - 1]; receiver++)
            fprintf(text, "%d %d %lld\n", sender, receiver, 1099511627775LL + sender);
    fclose(text);

    assert_int_equal(unlink(link) || symlink(path, link) || chmod(path, 0640), 0);
    write_matrix(link, true, NULL);
    assert_holds(path, expected);
    assert_int_equal(stat(path, &facts), 0);
    assert_int_equal(facts.st_mode & ACCESSPERMS, 0640);
    free(expected);
}

static void a_failure_leaves_the_old_file(void **state)
{
    const char *path = scratch_file("matrix", "old");
    struct rlimit limit;
    (void)state;

    write_matrix(path, rank_in(MPI_COMM_WORLD) != 2, "a rank lost count");
    assert_holds(path, "old");
    write_matrix("/dev/null/matrix", true, "/dev/null/matrix: Not a directory");

    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, limit.rlim_max});
    write_matrix(path, true, "File too large");
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_holds(path, "old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_rows_replace_a_linked_file_and_keep_its_mode),
        cmocka_unit_test(a_failure_leaves_the_old_file),
    };

    return run_mpi_tests(tests);
}
