#include "mpi_support.h"

#include <stdio.h>
#include <string.h>

void start_mpi(void)
{
    MPI_Init(NULL, NULL);
    if (rank_in(MPI_COMM_WORLD) != 0 && !freopen("/dev/null", "w", stdout))
        abort();
}

int end_mpi(int failures)
{
    MPI_Finalize();
    return failures != 0;
}

int rank_in(MPI_Comm comm)
{
    int rank;

    MPI_Comm_rank(comm, &rank);
    return rank;
}

int size_of(MPI_Comm comm)
{
    int size;

    MPI_Comm_size(comm, &size);
    return size;
}

MPI_Comm first_ranks(int count)
{
    int rank = rank_in(MPI_COMM_WORLD);
    MPI_Comm comm;

    assert_true(count <= size_of(MPI_COMM_WORLD));
    MPI_Comm_split(MPI_COMM_WORLD, rank < count ? 0 : MPI_UNDEFINED, rank, &comm);
    return comm;
}

static void set_variable(const char *name, const char *value)
{
    assert_int_equal(value ? setenv(name, value, 1) : unsetenv(name), 0);
}

static const char *write_placement(const char *placement)
{
    const char *path = scratch_file("placement", placement);
    int lines = 0;

    for (const char *at = placement; *at; at++)
        lines += *at == '\n' || !at[1];

    FILE *file = fopen(path, "a");
    if (!file)
        stop_test("cannot write %s", path);
    for (; lines < size_of(MPI_COMM_WORLD); lines++)
        fputs("\nspare -", file);
    assert_int_equal(fclose(file), 0);
    return path;
}

void describe(const char *node, const char *placement)
{
    set_variable("HIERTOPO_NODE", node);
    set_variable("HIERTOPO_PLACEMENT", placement ? write_placement(placement) : NULL);
}

void describe_hosts(const char *node, const char *hosts)
{
    int next_cpu[UCHAR_MAX + 1] = {0};
    char *placement = NULL;
    size_t size;
    FILE *text = open_memstream(&placement, &size);

    assert_non_null(text);
    for (const char *host = hosts; *host; host++)
        fprintf(text, "%c %d\n", *host, next_cpu[(unsigned char)*host]++);
    assert_int_equal(fclose(text), 0);
    describe(node, placement);
    free(placement);
}

void assert_all_fail(MPI_Comm comm, int status, int expected, const char *fragment)
{
    char first[HT_MESSAGE_SIZE] = "";

    check_failure("the collective call", status, expected, fragment);
    snprintf(first, sizeof first, "%s", hiertopo_last_error());
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, comm);
    assert_string_equal(hiertopo_last_error(), first);
}
