#include "traffic/collectives.h"

const struct ht_collective_row ht_collectives[HT_COLLECTIVE_KINDS] = {
    [HT_BARRIER] = {"barrier", false},
    [HT_BCAST] = {"bcast", true},
    [HT_REDUCE] = {"reduce", true},
    [HT_ALLREDUCE] = {"allreduce", false},
    [HT_SCAN] = {"scan", false},
    [HT_EXSCAN] = {"exscan", false},
    [HT_REDUCE_SCATTER] = {"reduce_scatter", false},
    [HT_REDUCE_SCATTER_BLOCK] = {"reduce_scatter_block", false},
    [HT_GATHER] = {"gather", true},
    [HT_GATHERV] = {"gatherv", true},
    [HT_SCATTER] = {"scatter", true},
    [HT_SCATTERV] = {"scatterv", true},
    [HT_ALLGATHER] = {"allgather", false},
    [HT_ALLGATHERV] = {"allgatherv", false},
    [HT_ALLTOALL] = {"alltoall", false},
    [HT_ALLTOALLV] = {"alltoallv", false},
    [HT_ALLTOALLW] = {"alltoallw", false},
};
