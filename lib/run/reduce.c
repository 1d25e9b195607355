/* Above 2 KiB, MPICH 4.0's MPI_Reduce loses the operand of a rank 0 that is alone on its node, and
 * renumbering may give that shape to a communicator that did not have it. MPI_Ireduce is right. */
#include "run/world.h"

#include <pthread.h>

#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 50000000
#define MAY_BE_WRONG true
#else
#define MAY_BE_WRONG false
#endif
#define MOST_SAFE_BYTES 2048

/* Marks a communicator that is known to lie within the world. */
static int keyval;

static void create_keyval(void)
{
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
}

/* Remembered, since finding out takes time in proportion to the world. */
static bool is_within_world(MPI_Comm comm)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *mark;
    int is_marked = 0;

    pthread_once(&once, create_keyval);
    PMPI_Comm_get_attr(comm, keyval, &mark, &is_marked);
    if (is_marked)
        return true;
    if (!ht_world_contains(comm))
        return false;
    PMPI_Comm_set_attr(comm, keyval, NULL);
    return true;
}

static bool avoids_reduce(MPI_Count count, MPI_Datatype type, MPI_Comm comm)
{
    MPI_Count size = 0;
    int is_inter = 1;

    if (!MAY_BE_WRONG || ht_world == MPI_COMM_WORLD || comm == MPI_COMM_NULL ||
        type == MPI_DATATYPE_NULL)
        return false;
    PMPI_Comm_test_inter(comm, &is_inter);
    PMPI_Type_size_x(type, &size);
    return !is_inter && size > 0 && count > MOST_SAFE_BYTES / size && is_within_world(comm);
}

static int wait_for(int code, MPI_Request *request)
{
    return code == MPI_SUCCESS ? PMPI_Wait(request, MPI_STATUS_IGNORE) : code;
}

int ht_world_reduce(int next(const void *, void *, int, MPI_Datatype, MPI_Op, int, MPI_Comm),
                    const void *from, void *to, int count, MPI_Datatype type, MPI_Op op, int root,
                    MPI_Comm comm)
{
    MPI_Request request;

    if (!avoids_reduce(count, type, comm))
        return next(from, to, count, type, op, root, comm);
    return wait_for(PMPI_Ireduce(from, to, count, type, op, root, comm, &request), &request);
}

#if MPI_VERSION >= 4
int ht_world_reduce_c(int next(const void *, void *, MPI_Count, MPI_Datatype, MPI_Op, int,
                               MPI_Comm),
                      const void *from, void *to, MPI_Count count, MPI_Datatype type, MPI_Op op,
                      int root, MPI_Comm comm)
{
    MPI_Request request;

    if (!avoids_reduce(count, type, comm))
        return next(from, to, count, type, op, root, comm);
    return wait_for(PMPI_Ireduce_c(from, to, count, type, op, root, comm, &request), &request);
}
#endif
