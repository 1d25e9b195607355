/* MPI's topology constructors, made to reorder. */
#include "record.h"
#include "shim.h"

#include <hiertopo/cart.h>
#include <hiertopo/reorder.h>
#include <stdatomic.h>

/* libhiertopo works on a copy whose errors return. So its failure cannot end the job under
 * MPI_ERRORS_ARE_FATAL, and the program's handler never changes under another thread. */
struct attempt {
    const char *call;
    MPI_Comm comm;
    MPI_Comm copy;
    int code; /* for the program, once the attempt has settled the call */
};

/* A program may fail in the same way at every time step. */
static void warn_once(const struct attempt *attempt, const char *cause)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    int rank;

    PMPI_Comm_rank(attempt->comm, &rank);
    if (rank == 0 && !atomic_flag_test_and_set(&has_warned))
        ht_warn("%s falls back to MPI's own order: %s", attempt->call, cause);
}

/* An unseen rank would make MPI's own call, and so must all. */
static bool is_ours(const struct attempt *attempt, int reorder)
{
    int is_inter = 1;

    if (reorder && !ht_is_inside && attempt->comm != MPI_COMM_NULL)
        PMPI_Comm_test_inter(attempt->comm, &is_inter);
    if (!is_inter && ht_unseen_ranks > 0)
        warn_once(attempt, "some ranks call MPI by its PMPI_ names, as most Fortran bindings do");
    return !is_inter && ht_unseen_ranks == 0;
}

/* Where not even the copy can be made, MPI's own call would fail in the same way. */
static bool begin(struct attempt *attempt)
{
    attempt->code = ht_quiet_copy(attempt->comm, &attempt->copy);
    ht_is_inside = attempt->code == MPI_SUCCESS;
    return ht_is_inside;
}

static int inherit_handler(MPI_Comm parent, MPI_Comm child)
{
    MPI_Errhandler handler;

    int code = PMPI_Comm_get_errhandler(parent, &handler);
    if (code != MPI_SUCCESS)
        return code;
    code = PMPI_Comm_set_errhandler(child, handler);
    PMPI_Errhandler_free(&handler);
    return code;
}

/* Whether the call is settled. All ranks have the same status, so all or none fall back. */
static bool end(struct attempt *attempt, int status, const MPI_Comm *newcomm)
{
    ht_is_inside = false;
    PMPI_Comm_free(&attempt->copy);
    if (status != HIERTOPO_SUCCESS)
        warn_once(attempt, hiertopo_last_error());
    else if (*newcomm != MPI_COMM_NULL)
        attempt->code = inherit_handler(attempt->comm, *newcomm);
    return status == HIERTOPO_SUCCESS;
}

/* Defines MPI_NAME. `ours` may use attempt.copy; the parameters include comm, reorder, newcomm. */
#define REORDERING(name, parameters, arguments, ours)                                              \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        struct attempt attempt = {.call = "MPI_" #name, .comm = comm};                             \
                                                                                                   \
        if (is_ours(&attempt, reorder) && (!begin(&attempt) || end(&attempt, (ours), newcomm)))    \
            return attempt.code;                                                                   \
        return PMPI_##name arguments;                                                              \
    }

REORDERING(Cart_create,
           (MPI_Comm comm, int ndims, const int dims[], const int periods[], int reorder,
            MPI_Comm *newcomm),
           (comm, ndims, dims, periods, reorder, newcomm),
           hiertopo_reorder_cart(attempt.copy, ndims, dims, periods, MPI_INFO_NULL, 1, newcomm))

REORDERING(Dist_graph_create,
           (MPI_Comm comm, int n, const int sources[], const int degrees[],
            const int destinations[], const int weights[], MPI_Info info, int reorder,
            MPI_Comm *newcomm),
           (comm, n, sources, degrees, destinations, weights, info, reorder, newcomm),
           hiertopo_reorder_dist_graph(attempt.copy, n, sources, degrees, destinations, weights,
                                       info, 1, newcomm))

REORDERING(Dist_graph_create_adjacent,
           (MPI_Comm comm, int indegree, const int sources[], const int sourceweights[],
            int outdegree, const int destinations[], const int destweights[], MPI_Info info,
            int reorder, MPI_Comm *newcomm),
           (comm, indegree, sources, sourceweights, outdegree, destinations, destweights, info,
            reorder, newcomm),
           hiertopo_reorder_dist_graph_adjacent(attempt.copy, indegree, sources, sourceweights,
                                                outdegree, destinations, destweights, info, 1,
                                                newcomm))
