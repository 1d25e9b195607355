/* Above 2 KiB, MPICH 4.0's MPI_Reduce loses the operand of a rank 0 that is alone on its node, and
 * renumbering may give that shape to a communicator that did not have it. MPI_Ireduce is right. */
#include "run/faults.h"

#include "run/world.h"

#define MOST_SAFE_BYTES 2048

bool ht_avoids_faults;

/* Marks a communicator that is known to lie within the world. */
static int keyval;

void ht_faults_start(void)
{
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 50000000
    ht_avoids_faults = true;
#endif
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
}

/* Remembered, since finding out takes time in proportion to the world. */
static bool is_within_world(MPI_Comm comm)
{
    void *mark;
    int is_marked = 0;

    PMPI_Comm_get_attr(comm, keyval, &mark, &is_marked);
    if (is_marked)
        return true;
    if (!ht_world_contains(comm))
        return false;
    PMPI_Comm_set_attr(comm, keyval, NULL);
    return true;
}

#if MPI_VERSION >= 4
#define LARGE(name) name##_c
#else
#define LARGE(name) name
#endif

bool ht_faults_avoid(const struct ht_call *c, int *code)
{
    MPI_Request request;
    int is_inter = 1;

    if (c->collective != HT_REDUCE || c->comm == MPI_COMM_NULL)
        return false;
    PMPI_Comm_test_inter(c->comm, &is_inter);
    if (is_inter || ht_bytes_of(c->received.count, c->received.type) <= MOST_SAFE_BYTES ||
        !is_within_world(c->comm))
        return false;
    *code = LARGE(PMPI_Ireduce)(c->from, c->to, c->received.count, c->received.type, c->op, c->peer,
                                c->comm, &request);
    if (*code == MPI_SUCCESS)
        *code = PMPI_Wait(&request, MPI_STATUS_IGNORE);
    return true;
}
