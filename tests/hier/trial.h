/* Runs a collective with seeded random arguments, as ours and as MPI's, and compares all memory. */
#ifndef TEST_HIER_TRIAL_H
#define TEST_HIER_TRIAL_H

#include "support/mpi_support.h"

#include <hiertopo/coll.h>
#include <stdbool.h>

#define MAX_RANKS 16

enum collective {
    BCAST,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    SCAN,
    EXSCAN,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    COLLECTIVE_COUNT
};

struct trial {
    enum collective collective;
    uint64_t seed;  /* the same on all ranks */
    int length;     /* of the message or the largest block, in units of 6 integers */
    bool only_ints; /* no derived datatypes */
};

void make_datatypes(void);
void free_datatypes(void);

/* Collective. */
void compare_with_mpi(struct trial trial, MPI_Comm comm, hiertopo_hier *hier);

#endif
