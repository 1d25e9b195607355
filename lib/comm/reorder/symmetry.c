/* Lists that do not match make a neighbor collective hang, and MPI does not check them. */
#include "base/alloc.h"
#include "comm/reorder/lists.h"
#include "map/divide/edges.h"

/* The finalizer of SplitMix64. */
static uint64_t fingerprint(int source, int destination)
{
    uint64_t bits = ((uint64_t)source << 32 | (uint64_t)destination) + 0x9e3779b97f4a7c15;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static int count_of(int rank, struct ht_list list)
{
    int count = 0;

    for (int i = 0; i < list.degree; i++)
        count += list.ranks[i] == rank;
    return count;
}

/* `senders` are the ranks that have this one as a destination, and ascend. */
static int compare(struct ht_list sources, struct ht_list senders, int me)
{
    int *sorted = ht_copy(sources.ranks, (size_t)sources.degree, sizeof *sorted);
    int i = 0;

    if (!sorted)
        return HIERTOPO_ERR_NOMEM;
    qsort(sorted, (size_t)sources.degree, sizeof *sorted, ht_compare_ranks);
    while (i < sources.degree && i < senders.degree && sorted[i] == senders.ranks[i])
        i++;

    int odd = i < sources.degree ? sorted[i] : INT_MAX;
    if (i < senders.degree && senders.ranks[i] < odd)
        odd = senders.ranks[i];
    free(sorted);
    if (odd == INT_MAX)
        return HIERTOPO_SUCCESS;
    return ht_fail(HIERTOPO_ERR_ARG,
                   "edges from %d to %d: %d in this rank's sources, but %d in the destinations of "
                   "rank %d",
                   odd, me, count_of(odd, sources), count_of(odd, senders), odd);
}

static int name_an_odd_edge(const struct ht_comm *comm, struct ht_list in, struct ht_list out)
{
    const struct ht_contribution mine = {1, &comm->rank, &out.degree, out};
    struct ht_lists collected;

    int status = ht_lists_collect(comm, &mine, &collected);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(comm, compare(in, ht_lists_side(collected, HT_IN), comm->rank));
    free(collected.words);
    return status;
}

/* Matching lists cancel out, so they cost one small reduction and no edge travels. */
int ht_lists_check_symmetry(const struct ht_comm *comm, struct ht_lists lists)
{
    const struct ht_list in = ht_lists_side(lists, HT_IN);
    const struct ht_list out = ht_lists_side(lists, HT_OUT);
    uint64_t mine = 0;
    uint64_t balance;

    for (int i = 0; i < in.degree; i++)
        mine -= fingerprint(in.ranks[i], comm->rank);
    for (int i = 0; i < out.degree; i++)
        mine += fingerprint(comm->rank, out.ranks[i]);

    int status = ht_mpi_status(MPI_Allreduce(&mine, &balance, 1, MPI_UINT64_T, MPI_SUM, comm->mpi));
    return status != HIERTOPO_SUCCESS || balance == 0 ? status : name_an_odd_edge(comm, in, out);
}
