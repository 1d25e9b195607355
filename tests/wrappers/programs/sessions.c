/* Makes a grid that may be reordered, with sessions alone. Prints the sum of its ranks. */
#include "program.h"

int main(void)
{
#if MPI_VERSION >= 4
    MPI_Session session;
    MPI_Group group;
    MPI_Comm all;
    MPI_Comm grid;
    int size;
    int sum;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
    MPI_Comm_size(all, &size);
    MPI_Cart_create(all, 1, &size, (int[]){1}, 1, &grid);
    MPI_Allreduce((int[]){rank_in(grid)}, &sum, 1, MPI_INT, MPI_SUM, grid);
    printf("%d\n", sum);
    MPI_Comm_free(&grid);
    MPI_Comm_free(&all);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
#else
    puts("not in this MPI");
#endif
    return 0;
}
