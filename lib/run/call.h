/* One description of an intercepted call. The wrappers that wrappers.py writes fill it in, and
 * hand it to the hooks of hooks.h. */
#ifndef HT_RUN_CALL_H
#define HT_RUN_CALL_H

#include "run/shim.h"
#include "traffic/collectives.h"

#include <stddef.h>
#include <stdint.h>

enum ht_call_kind {
    HT_CALL_OTHER, /* only timed */
    HT_CALL_SEND,
    HT_CALL_ONE_SIDED,
    HT_CALL_NEIGHBORS,
    HT_CALL_COLLECTIVE
};

/* A buffer's block for each peer. Where the arrays are NULL, the single value holds for all. */
struct ht_blocks {
    MPI_Count count;
    const int *counts;
    const MPI_Count *counts_c;
    MPI_Datatype type;
    const MPI_Datatype *types;
};

/* What a call does not have is zero. A broadcast or a reduction has only `received`. */
struct ht_call {
    int function; /* its number in wrappers.h */
    enum ht_call_kind kind;
    enum ht_collective_kind collective;
    MPI_Comm comm;
    MPI_Win window;
    int peer; /* the destination, target or root */
    const void *from;
    void *to;
    struct ht_blocks sent, received;
    const int *displs; /* of an allgatherv */
    const MPI_Aint *displs_c;
    MPI_Op op;
    MPI_Request *request; /* NULL if it blocks */
    bool is_persistent;
};

/* Negative for bad arguments. */
int64_t ht_bytes_of(MPI_Count count, MPI_Datatype type);

static inline MPI_Count ht_block_count(const struct ht_blocks *blocks, int peer)
{
    return blocks->counts     ? blocks->counts[peer]
           : blocks->counts_c ? blocks->counts_c[peer]
                              : blocks->count;
}

static inline bool ht_reduces(enum ht_collective_kind kind)
{
    return kind >= HT_REDUCE && kind <= HT_REDUCE_SCATTER_BLOCK;
}

/* The side of a collective that gives the size of what this rank sends; in a scatter, of what it
 * gets. MPI ignores the other side in place, or away from the root. */
const struct ht_blocks *ht_own_blocks(const struct ht_call *call);

/* For a function that is not inline. Given the description itself, even in a branch that is never
 * taken, gcc builds it in memory for every call, which adds a tenth to a short message. */
#define HT_COPY_OF(call) ((const struct ht_call[]){*(call)})

#endif
