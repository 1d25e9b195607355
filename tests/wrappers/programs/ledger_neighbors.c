#include "ledger.h"

#define ROOM 64

/* Each process sends one int to the neighbor before it and two to the one after it; in the forms
 * with a single count, three to each. */
#define LAYOUTS(c, Count, Offset)                                                                  \
    static const Count threes##c[] = {3, 3}, sent##c[] = {1, 2}, received##c[] = {2, 1};           \
    static const Count mixed_sent##c[] = {1, 2 * sizeof(int)};                                     \
    static const Count mixed_received##c[] = {2 * sizeof(int), 1};                                 \
    static const Offset offsets##c[] = {0, 8}

LAYOUTS(, int, int);
#if MPI_VERSION >= 4
LAYOUTS(_c, MPI_Count, MPI_Aint);
#endif

#define ALL_FORMS(FORM, c)                                                                         \
    FORM(allgather, c, 3, 3, out, 3, MPI_INT, in, 3, MPI_INT);                                     \
    FORM(alltoall, c, 3, 3, out, 3, MPI_INT, in, 3, MPI_INT);                                      \
    FORM(allgatherv, c, 3, 3, out, 3, MPI_INT, in, threes##c, offsets##c, MPI_INT);                \
    FORM(alltoallv, c, 1, 2, out, sent##c, offsets##c, MPI_INT, in, received##c, offsets##c,       \
         MPI_INT);                                                                                 \
    FORM(alltoallw, c, 1, 2, out, mixed_sent##c, byte_offsets, sent_types, in, mixed_received##c,  \
         byte_offsets, received_types)

#define BLOCKING(name, c, back, forth, ...)                                                        \
    MPI_Neighbor_##name##c(__VA_ARGS__, comm);                                                     \
    expect_exchange(neighbors, back, forth)

#define IMMEDIATE(name, c, back, forth, ...)                                                       \
    MPI_Ineighbor_##name##c(__VA_ARGS__, comm, &request);                                          \
    MPI_Wait(&request, MPI_STATUS_IGNORE);                                                         \
    expect_exchange(neighbors, back, forth)

#define PERSISTENT(name, c, back, forth, ...)                                                      \
    MPI_Neighbor_##name##_init##c(__VA_ARGS__, comm, MPI_INFO_NULL, &request);                     \
    MPI_Start(&request), MPI_Wait(&request, MPI_STATUS_IGNORE);                                    \
    MPI_Start(&request), MPI_Wait(&request, MPI_STATUS_IGNORE);                                    \
    MPI_Request_free(&request);                                                                    \
    expect_exchange(neighbors, 2 * (back), 2 * (forth))

static void expect_exchange(const int neighbors[2], int back, int forth)
{
    if (neighbors[0] >= 0)
        expect_sent(neighbors[0], back * (int64_t)sizeof(int));
    if (neighbors[1] < SIZE)
        expect_sent(neighbors[1], forth * (int64_t)sizeof(int));
}

/* The neighbors are ranks of the world, or lie outside it where there is none. */
static void exchange_and_free(MPI_Comm comm, const int neighbors[2])
{
    static int out[ROOM];
    static int in[ROOM];
    const MPI_Aint byte_offsets[] = {0, 32};
    const MPI_Datatype sent_types[] = {MPI_INT, MPI_BYTE};
    const MPI_Datatype received_types[] = {MPI_BYTE, MPI_INT};
    MPI_Request request;

    ALL_FORMS(BLOCKING, );
    ALL_FORMS(IMMEDIATE, );
#if MPI_VERSION >= 4
    ALL_FORMS(PERSISTENT, );
    ALL_FORMS(BLOCKING, _c);
    ALL_FORMS(IMMEDIATE, _c);
    ALL_FORMS(PERSISTENT, _c);
#endif
    MPI_Comm_free(&comm);
}

void exchange_with_neighbors(void **state)
{
    int rank = rank_in(MPI_COMM_WORLD);
    int around[] = {(rank + SIZE - 1) % SIZE, (rank + 1) % SIZE};
    int weights[] = {1, 1};
    MPI_Comm comm;
    (void)state;

    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){SIZE}, (int[]){0}, 0, &comm);
    exchange_and_free(comm, (int[]){rank - 1, rank + 1});

    MPI_Graph_create(MPI_COMM_WORLD, SIZE, (int[]){2, 4, 6, 8}, (int[]){3, 1, 0, 2, 1, 3, 2, 0}, 0,
                     &comm);
    exchange_and_free(comm, around);

    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, around, weights, 2, around, weights,
                                   MPI_INFO_NULL, 0, &comm);
    exchange_and_free(comm, around);
}
