/* Collectives. Where all members of an intracommunicator give one size, its first rank counts the
 * call for the whole group. Any other collective is counted by each sender, as pairs. */
#include "run/record/count.h"

struct position {
    bool is_inter;
    int rank;
    int size;
    int peers; /* the size of the group that this rank sends to */
};

static struct position position_in(MPI_Comm comm)
{
    struct position at = {0};
    int is_inter = 0;

    PMPI_Comm_test_inter(comm, &is_inter);
    PMPI_Comm_rank(comm, &at.rank);
    PMPI_Comm_size(comm, &at.size);
    at.is_inter = is_inter;
    at.peers = at.size;
    if (is_inter)
        PMPI_Comm_remote_size(comm, &at.peers);
    return at;
}

static bool is_root(struct position at, int root)
{
    return root == (at.is_inter ? MPI_ROOT : at.rank);
}

void ht_count_to_each(struct ht_call call, struct ht_blocks sent)
{
    const struct position at = position_in(call.comm);

    for (int peer = 0; peer < at.peers; peer++) {
        int64_t bytes = at.is_inter || peer != at.rank ? ht_block_bytes(sent, peer) : 0;

        if (bytes > 0)
            ht_tally_send(call, peer, bytes);
    }
}

void ht_count_scatterv(struct ht_call call, int root, struct ht_blocks sent)
{
    if (is_root(position_in(call.comm), root))
        ht_count_to_each(call, sent);
}

void ht_count_gatherv(struct ht_call call, int root, struct ht_blocks sent)
{
    if (root != MPI_PROC_NULL && !is_root(position_in(call.comm), root))
        ht_tally_send(call, root, ht_block_bytes(sent, 0));
}

void ht_count_allgatherv(struct ht_call call, struct ht_blocks sent)
{
    int64_t bytes = ht_block_bytes(sent, position_in(call.comm).rank);

    ht_count_to_each(call, (struct ht_blocks){.count = bytes, .type = MPI_BYTE});
}

/* Between two groups, each rank's operand is taken to go to one rank of the other. */
static void count_operand(struct ht_call call, struct position at, enum ht_collective_kind kind,
                          int64_t bytes)
{
    if (at.is_inter)
        ht_tally_send(call, at.rank % at.peers, bytes);
    else if (at.rank == 0 && at.size > 1)
        ht_tally_collective(call, kind, 0, bytes);
}

void ht_count_reduction(struct ht_call call, enum ht_collective_kind kind, MPI_Count count,
                        MPI_Datatype type)
{
    count_operand(call, position_in(call.comm), kind,
                  ht_block_bytes((struct ht_blocks){.count = count, .type = type}, 0));
}

void ht_count_reduce_scatter(struct ht_call call, struct ht_blocks received)
{
    const struct position at = position_in(call.comm);
    int64_t bytes = 0;

    for (int rank = 0; (at.is_inter || at.rank == 0) && rank < at.size; rank++)
        bytes += ht_block_bytes(received, rank);
    count_operand(call, at, HT_REDUCE_SCATTER, bytes);
}

void ht_count_from_root(struct ht_call call, enum ht_collective_kind kind, int root,
                        struct ht_blocks sent, struct ht_blocks received)
{
    const struct position at = position_in(call.comm);

    if (at.is_inter)
        ht_count_scatterv(call, root, sent);
    else if (at.rank == 0 && at.size > 1 && root < at.size)
        ht_tally_collective(call, kind, root, ht_block_bytes(root == 0 ? sent : received, 0));
}

void ht_count_to_root(struct ht_call call, enum ht_collective_kind kind, int root,
                      struct ht_blocks sent, struct ht_blocks received)
{
    const struct position at = position_in(call.comm);

    if (at.is_inter)
        ht_count_gatherv(call, root, sent);
    else if (at.rank == 0 && at.size > 1 && root < at.size)
        ht_tally_collective(call, kind, root, ht_block_bytes(root == 0 ? received : sent, 0));
}

void ht_count_to_all(struct ht_call call, enum ht_collective_kind kind, struct ht_blocks sent)
{
    const struct position at = position_in(call.comm);

    if (at.is_inter)
        ht_count_to_each(call, sent);
    else if (at.rank == 0 && at.size > 1)
        ht_tally_collective(call, kind, 0, ht_block_bytes(sent, 0));
}
