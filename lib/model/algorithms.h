/* The algorithms that MPIs usually run. pairs.c says who sends to whom in each, and
 * collective_time.c how long it takes. */
#ifndef HT_MODEL_ALGORITHMS_H
#define HT_MODEL_ALGORITHMS_H

#include "traffic/traffic.h"

enum ht_algorithm {
    HT_DISSEMINATION,
    HT_TREE_FROM_ROOT, /* binomial, as is the next */
    HT_TREE_TO_ROOT,
    HT_PREFIX_DOUBLING,
    HT_RECURSIVE_DOUBLING,
    HT_RECURSIVE_HALVING,
    HT_RABENSEIFNER, /* halving, and then doubling */

    /* These only move blocks, and a block counts from its source to its destination. */
    HT_RELAYED_BLOCKS, /* to or from a root, along a tree */
    HT_DIRECT_BLOCKS,  /* likewise, but nobody knows all the sizes, so nobody relays */
    HT_DOUBLED_BLOCKS, /* each to all */
    HT_BRUCK_OR_PAIRWISE,
    HT_PAIRWISE
};

#define HT_LONG_ALLREDUCE 4096

/* For one call of so many bytes. */
static inline enum ht_algorithm ht_mpi_algorithm(enum ht_collective_kind kind, int64_t bytes)
{
    static const enum ht_algorithm usual[HT_COLLECTIVE_KINDS] = {
        [HT_BARRIER] = HT_DISSEMINATION,
        [HT_BCAST] = HT_TREE_FROM_ROOT,
        [HT_REDUCE] = HT_TREE_TO_ROOT,
        [HT_ALLREDUCE] = HT_RECURSIVE_DOUBLING,
        [HT_SCAN] = HT_PREFIX_DOUBLING,
        [HT_EXSCAN] = HT_PREFIX_DOUBLING,
        [HT_REDUCE_SCATTER] = HT_RECURSIVE_HALVING,
        [HT_REDUCE_SCATTER_BLOCK] = HT_RECURSIVE_HALVING,
        [HT_GATHER] = HT_RELAYED_BLOCKS,
        [HT_SCATTER] = HT_RELAYED_BLOCKS,
        [HT_GATHERV] = HT_DIRECT_BLOCKS,
        [HT_SCATTERV] = HT_DIRECT_BLOCKS,
        [HT_ALLGATHER] = HT_DOUBLED_BLOCKS,
        [HT_ALLGATHERV] = HT_DOUBLED_BLOCKS,
        [HT_ALLTOALL] = HT_BRUCK_OR_PAIRWISE,
        [HT_ALLTOALLV] = HT_PAIRWISE,
        [HT_ALLTOALLW] = HT_PAIRWISE,
    };

    return kind == HT_ALLREDUCE && bytes >= HT_LONG_ALLREDUCE ? HT_RABENSEIFNER : usual[kind];
}

#endif
