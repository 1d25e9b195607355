/* Neighborhood collectives, counted as a message to each neighbor. */
#include "tally.h"

#include <stdlib.h>

/* What goes to each neighbor. Where an array is NULL, the single value holds for all. */
struct load {
    MPI_Count count;
    const int *counts;
    const MPI_Count *counts_c;
    MPI_Datatype type;
    const MPI_Datatype *types;
};

/* Each lists the ranks that this process sends to, in the order of the send buffer, in a new array;
 * NULL if memory runs out. */

static int *grid_neighbors(MPI_Comm comm, int *degree)
{
    int ndims = 0;

    PMPI_Cartdim_get(comm, &ndims);
    *degree = 2 * ndims;

    int *ranks = calloc((size_t)*degree + 1, sizeof *ranks);
    for (int d = 0; ranks && d < ndims; d++)
        PMPI_Cart_shift(comm, d, 1, &ranks[2 * d], &ranks[2 * d + 1]);
    return ranks;
}

static int *graph_neighbors(MPI_Comm comm, int *degree)
{
    int rank;

    PMPI_Comm_rank(comm, &rank);
    PMPI_Graph_neighbors_count(comm, rank, degree);

    int *ranks = calloc((size_t)*degree + 1, sizeof *ranks);
    if (ranks)
        PMPI_Graph_neighbors(comm, rank, *degree, ranks);
    return ranks;
}

static int *dist_graph_neighbors(MPI_Comm comm, int *degree)
{
    int indegree = 0;
    int is_weighted;

    PMPI_Dist_graph_neighbors_count(comm, &indegree, degree, &is_weighted);

    int *ranks = calloc(2 * ((size_t)*degree + (size_t)indegree) + 1, sizeof *ranks);
    if (ranks) {
        int *weights = ranks + *degree;
        int *sources = weights + *degree;

        PMPI_Dist_graph_neighbors(comm, indegree, sources, sources + indegree, *degree, ranks,
                                  weights);
    }
    return ranks;
}

static void count_load(MPI_Comm comm, const struct load *load, const MPI_Request *persistent)
{
    int topology = MPI_UNDEFINED;
    int degree = 0;

    if (!ht_tally_is_on() || PMPI_Topo_test(comm, &topology) != MPI_SUCCESS ||
        topology == MPI_UNDEFINED)
        return;

    int *ranks = topology == MPI_CART    ? grid_neighbors(comm, &degree)
                 : topology == MPI_GRAPH ? graph_neighbors(comm, &degree)
                                         : dist_graph_neighbors(comm, &degree);
    if (!ranks)
        ht_tally_miss();
    for (int i = 0; ranks && i < degree; i++) {
        MPI_Count count = load->counts     ? load->counts[i]
                          : load->counts_c ? load->counts_c[i]
                                           : load->count;

        ht_tally_send(comm, ranks[i], count, load->types ? load->types[i] : load->type, persistent);
    }
    free(ranks);
}

#define LIST(...) __VA_ARGS__

/* The forms of one collective, from its parameters and arguments up to the communicator, and the
 * members of its load. */
#define FORM(name, parameters, arguments, members, persistent)                                     \
    HT_COUNTED(name, parameters, arguments,                                                        \
               count_load(comm, &(struct load){LIST members}, (persistent)))

#if MPI_VERSION >= 4
#define PERSISTENT_FORM(name, parameters, arguments, members)                                      \
    FORM(name, (LIST parameters, MPI_Comm comm, MPI_Info info, MPI_Request * request),             \
         (LIST arguments, comm, info, request), members, request)
#else
#define PERSISTENT_FORM(name, parameters, arguments, members)
#endif

#define FORMS(name, c, parameters, arguments, members)                                             \
    FORM(Neighbor_##name##c, (LIST parameters, MPI_Comm comm), (LIST arguments, comm), members,    \
         NULL)                                                                                     \
    FORM(Ineighbor_##name##c, (LIST parameters, MPI_Comm comm, MPI_Request * request),             \
         (LIST arguments, comm, request), members, NULL)                                           \
    PERSISTENT_FORM(Neighbor_##name##_init##c, parameters, arguments, members)

/* `c` is the suffix of the calls whose counts and offsets have those types. */
#define COLLECTIVES(c, Count, Offset)                                                              \
    FORMS(allgather, c,                                                                            \
          (const void *out, Count count, MPI_Datatype type, void *in, Count in_count,              \
           MPI_Datatype in_type),                                                                  \
          (out, count, type, in, in_count, in_type), (.count = count, .type = type))               \
    FORMS(alltoall, c,                                                                             \
          (const void *out, Count count, MPI_Datatype type, void *in, Count in_count,              \
           MPI_Datatype in_type),                                                                  \
          (out, count, type, in, in_count, in_type), (.count = count, .type = type))               \
    FORMS(allgatherv, c,                                                                           \
          (const void *out, Count count, MPI_Datatype type, void *in, const Count in_counts[],     \
           const Offset in_offsets[], MPI_Datatype in_type),                                       \
          (out, count, type, in, in_counts, in_offsets, in_type), (.count = count, .type = type))  \
    FORMS(alltoallv, c,                                                                            \
          (const void *out, const Count counts[], const Offset offsets[], MPI_Datatype type,       \
           void *in, const Count in_counts[], const Offset in_offsets[], MPI_Datatype in_type),    \
          (out, counts, offsets, type, in, in_counts, in_offsets, in_type),                        \
          (.counts##c = counts, .type = type))                                                     \
    FORMS(alltoallw, c,                                                                            \
          (const void *out, const Count counts[], const MPI_Aint offsets[],                        \
           const MPI_Datatype types[], void *in, const Count in_counts[],                          \
           const MPI_Aint in_offsets[], const MPI_Datatype in_types[]),                            \
          (out, counts, offsets, types, in, in_counts, in_offsets, in_types),                      \
          (.counts##c = counts, .types = types))

COLLECTIVES(, int, int)

#if MPI_VERSION >= 4
COLLECTIVES(_c, MPI_Count, MPI_Aint)
#endif
