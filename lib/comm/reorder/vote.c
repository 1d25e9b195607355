#include "comm/reorder/vote.h"

int ht_vote(const struct ht_comm *comm, enum ht_vote mine, const char *no, const char *yes,
            enum ht_vote *result)
{
    const int nobody = comm->size;
    const int me[] = {mine == HT_VOTE_NO ? comm->rank : nobody,
                      mine == HT_VOTE_YES ? comm->rank : nobody};
    int first[2];

    int status = ht_mpi_status(MPI_Allreduce(me, first, 2, MPI_INT, MPI_MIN, comm->mpi));
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (first[HT_VOTE_NO] != nobody && first[HT_VOTE_YES] != nobody)
        return ht_fail(HIERTOPO_ERR_ARG, "rank %d passes %s, but rank %d passes %s",
                       first[HT_VOTE_NO], no, first[HT_VOTE_YES], yes);
    if (result)
        *result = first[HT_VOTE_NO] != nobody    ? HT_VOTE_NO
                  : first[HT_VOTE_YES] != nobody ? HT_VOTE_YES
                                                 : HT_VOTE_EITHER;
    return HIERTOPO_SUCCESS;
}
