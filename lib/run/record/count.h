/* What each MPI call sends, given its arguments. wrappers.py says which function counts which call.
 * Use them only while ht_tally_is_on(). */
#ifndef HT_RUN_COUNT_H
#define HT_RUN_COUNT_H

#include "run/record/tally.h"

/* Makes the call, and counts it if it succeeds; uses a variable `code`. Counting comes second so
 * that it overlaps the message's flight, and sees only arguments that MPI has checked. */
#define HT_THEN(call, counting) (code = (call), code == MPI_SUCCESS ? (counting) : (void)0, code)

/* A buffer's block for each peer. Where an array is NULL, the single value holds for all. */
struct ht_blocks {
    MPI_Count count;
    const int *counts;
    const MPI_Count *large_counts;
    MPI_Datatype type;
    const MPI_Datatype *types;
};

/* From a count or an array of them, and a datatype or an array of them. */
#define HT_BLOCKS(n, t)                                                                            \
    ((struct ht_blocks){_Generic((n), const int * : 0, const MPI_Count * : 0, default : (n)),      \
                        _Generic((n), const int * : (n), default : NULL),                          \
                        _Generic((n), const MPI_Count * : (n), default : NULL),                    \
                        _Generic((t), MPI_Datatype : (t), default : MPI_DATATYPE_NULL),            \
                        _Generic((t), MPI_Datatype : NULL, default : (t))})

/* With MPI_IN_PLACE, the receive arguments describe what is sent. */
#define HT_SENT(buffer, n, t, in_n, in_t)                                                          \
    ((buffer) == MPI_IN_PLACE ? HT_BLOCKS(in_n, in_t) : HT_BLOCKS(n, t))

int64_t ht_block_bytes(struct ht_blocks blocks, int peer);

void ht_count_send(struct ht_call call, int rank, MPI_Count count, MPI_Datatype type);
void ht_count_neighbors(struct ht_call call, struct ht_blocks sent);

/* Persistent requests. Each makes the call, through `next`. */
int ht_count_start(int next(MPI_Request *), MPI_Request *request);
int ht_count_startall(int next(int, MPI_Request *), int count, MPI_Request requests[]);
int ht_count_request_free(int next(MPI_Request *), MPI_Request *request);

void ht_count_put(MPI_Win window, int rank, MPI_Count count, MPI_Datatype type);
void ht_count_get(MPI_Win window, int rank, MPI_Count count, MPI_Datatype type);
void ht_count_update(MPI_Win window, int rank, MPI_Op op, struct ht_blocks sent,
                     struct ht_blocks fetched);

/* Collectives in which all members give one size. */
void ht_count_reduction(struct ht_call call, enum ht_collective_kind kind, MPI_Count count,
                        MPI_Datatype type);
void ht_count_reduce_scatter(struct ht_call call, struct ht_blocks received);
void ht_count_from_root(struct ht_call call, enum ht_collective_kind kind, int root,
                        struct ht_blocks sent, struct ht_blocks received);
void ht_count_to_root(struct ht_call call, enum ht_collective_kind kind, int root,
                      struct ht_blocks sent, struct ht_blocks received);
void ht_count_to_all(struct ht_call call, enum ht_collective_kind kind, struct ht_blocks sent);

/* Collectives with a size for each member. */
void ht_count_scatterv(struct ht_call call, int root, struct ht_blocks sent);
void ht_count_gatherv(struct ht_call call, int root, struct ht_blocks sent);
void ht_count_allgatherv(struct ht_call call, struct ht_blocks sent);
void ht_count_to_each(struct ht_call call, struct ht_blocks sent);

#endif
