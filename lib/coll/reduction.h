/* What the reductions share. All ranks give the same datatype, so a long vector is cut between
 * elements. Stages combine runs of virtual ranks from left to right; a pipeline has no such order.
 */
#ifndef HT_COLL_REDUCTION_H
#define HT_COLL_REDUCTION_H

#include "coll/pipeline.h"
#include "coll/stages.h"

struct ht_reduction {
    hiertopo_hier *hier;
    struct ht_data in;
    struct ht_data out;
    MPI_Op op;
    int root;

    struct ht_coll_choice choice;
    int length;           /* elements at a time: in a segment, or in a window for the stages */
    int64_t vector_bytes; /* what so many take of the scratch memory */
};

/* Checks and describes the buffers of a rank that gets a result. */
int ht_reduction_take(struct ht_reduction *r, const void *sendbuf, void *recvbuf, int count,
                      MPI_Datatype type);

/* Collective. Chooses the path for `total` elements, of which a block has `largest` at most. */
int ht_reduction_plan(struct ht_reduction *r, enum ht_collective_kind collective, int64_t total,
                      int largest);

/* The scratch memory has a vector for each stage and one more, or two for each segment in flight.
 */
struct ht_data ht_reduction_vector(const struct ht_reduction *r, ptrdiff_t index, int count);

/* Collective. Finds out by an empty reduction whether the operation suits the datatype. A failure
 * meets the hierarchy's error handler, which one of MPI_Reduce_local would not. An MPI may send
 * messages even so, and these stay within the innermost groups. */
int ht_check_op(const hiertopo_hier *hier, MPI_Datatype type, MPI_Op op);

int ht_reduction_open(const struct ht_reduction *r, bool broadcasts, struct ht_pipeline *p);

/* The pipeline's next segment, whose operands arrive and add up in the scratch memory. */
struct ht_segment ht_reduction_segment(const struct ht_reduction *r, const struct ht_pipeline *p,
                                       struct ht_data own);

/* MPI_Reduce, without the faults of MPICH's. `shape` gives the count and the datatype. */
int ht_mpi_reduce(const void *from, void *to, struct ht_data shape, MPI_Op op, int root,
                  MPI_Comm comm);

#endif
