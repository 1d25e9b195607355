/* Each rank r of n exchanges 4,000 bytes with rank r + n/2, and rank 0 broadcasts 42. Prints the
 * rank, the launcher's rank, and what was broadcast. Then it does what its arguments say.
 *
 * The grid asks for reordering, and is then used with the ranks of the world, as real programs do.
 */
#include "program.h"

#include <string.h>

#define COUNT 1000

/* A long sum of ones over the parents and the children. */
static void join_and_leave(MPI_Comm *others, int is_child)
{
    static int ones[COUNT] = {1};
    static int sums[COUNT];
    MPI_Comm all;
    int size;

    MPI_Intercomm_merge(*others, is_child, &all);
    MPI_Comm_size(all, &size);
    MPI_Reduce(ones, sums, COUNT, MPI_INT, MPI_SUM, 0, all);
    CHECK(rank_in(all) != 0 || sums[0] == size);
    MPI_Comm_free(&all);
    MPI_Comm_disconnect(others);
}

static void obey(char **words, int rank)
{
    MPI_Comm children;

    if (strcmp(words[0], "system") == 0 && rank == 0)
        CHECK(system(words[1]) == 0); // NOLINT(cert-env33-c): programs do that
    if (strcmp(words[0], "read") == 0 && rank == 0)
        printf("read %c\n", getchar());
    if (strcmp(words[0], "spawn") == 0) {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        if (MPI_Comm_spawn(words[1], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children,
                           MPI_ERRCODES_IGNORE) == MPI_SUCCESS)
            join_and_leave(&children, 0);
        else
            fputs("cannot spawn\n", stdout); /* in one piece, even if unbuffered */
    }
}

int main(int argc, char **argv)
{
    static int out[COUNT];
    static int in[COUNT];
    MPI_Comm grid;
    MPI_Comm parent;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int rank = out[0] = rank_in(MPI_COMM_WORLD);
    int partner = (rank + size / 2) % size;
    int answer = rank == 0 ? 42 : 0;
    MPI_Bcast(&answer, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){1}, 1, &grid);
    MPI_Sendrecv(out, COUNT, MPI_INT, partner, 0, in, COUNT, MPI_INT, partner, 0, grid,
                 MPI_STATUS_IGNORE);
    CHECK(in[0] == partner);
    MPI_Comm_free(&grid);

    MPI_Comm_get_parent(&parent);
    if (parent == MPI_COMM_NULL)
        printf("%d %d %d\n", rank, launched_as(), answer);
    else
        join_and_leave(&parent, 1);
    fflush(stdout);
    if (argc > 1)
        obey(argv + 1, rank);
    MPI_Finalize();
    return argc > 1 && strcmp(argv[1], "fail") == 0 && rank == 0 ? 5 : 0;
}
