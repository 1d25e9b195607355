/* The messages of `run` that are not plain collectives. */
#include "comm/comm.h"
#include "run/record/parts.h"
#include "support/mpi_support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Around the size of a piece, and so that a subtree's parts add up to whole pieces too. */
static const size_t sizes[] = {5, 0, 32767, 1, 32768, 100000, 32769};

static size_t size_of_part(int rank)
{
    return sizes[(size_t)rank % (sizeof sizes / sizeof *sizes)];
}

static int write_own_part(const char *path, int status)
{
    static char part[100000];
    const int rank = rank_in(MPI_COMM_WORLD);

    memset(part, 'a' + rank, sizeof part);
    return ht_parts_write(MPI_COMM_WORLD, path, part, size_of_part(rank), status);
}

static void assert_has_all_parts(const char *path)
{
    FILE *file = fopen(path, "r");
    char end[8] = "";

    assert_non_null(file);
    for (int rank = 0; rank < size_of(MPI_COMM_WORLD); rank++)
        for (size_t i = 0; i < size_of_part(rank); i++)
            assert_int_equal(getc(file), 'a' + rank);
    assert_int_equal(fread(end, 1, sizeof end - 1, file), 4);
    assert_string_equal(end, "end\n");
    fclose(file);
}

static void parts_come_in_rank_order_or_not_at_all(void **state)
{
    const bool is_root = rank_in(MPI_COMM_WORLD) == 0;
    char path[64];

    (void)state;
    snprintf(path, sizeof path, "parts-%ld", (long)getpid());
    assert_success(write_own_part(path, HIERTOPO_SUCCESS));
    assert_int_equal(write_own_part("absent/parts", HIERTOPO_SUCCESS),
                     is_root ? HIERTOPO_ERR_FILE : HIERTOPO_SUCCESS);
    assert_int_equal(ht_parts_write(MPI_COMM_WORLD, path, "x", 1, HIERTOPO_ERR_MPI),
                     HIERTOPO_ERR_MPI);
    if (is_root)
        assert_has_all_parts(path);
    unlink(path);
}

static void a_sparse_broadcast_is_a_broadcast(void **state)
{
    static const size_t lengths[] = {1, 256, 1000, 20000, 65536};
    static char sent[65536], got[65536];

    (void)state;
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        for (size_t stride = 1; stride < 100000; stride = 7 * stride + 2) {
            for (size_t at = 0; at < lengths[i]; at++)
                sent[at] = (char)(at % stride == stride - 1 ? 1 + at % 100 : 0);
            memset(got, 'x', lengths[i]);
            if (rank_in(MPI_COMM_WORLD) == 0)
                memcpy(got, sent, lengths[i]);
            assert_int_equal(ht_broadcast_sparse(got, lengths[i], MPI_COMM_WORLD), MPI_SUCCESS);
            assert_memory_equal(got, sent, lengths[i]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_come_in_rank_order_or_not_at_all),
        cmocka_unit_test(a_sparse_broadcast_is_a_broadcast),
    };

    return run_mpi_tests(tests);
}
