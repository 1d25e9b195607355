#include "comm/reorder/move.h"
#include "comm/reorder/record.h"
#include "comm/reorder/vote.h"

#include <hiertopo/migrate.h>
#include <string.h>

/* Local. In the new communicator, rank k gives its old self's data to the rank of that number. */
static int find_route(const struct ht_comm *comm, int direction, struct ht_route *route)
{
    const struct ht_record *record;

    if (direction != HIERTOPO_MIGRATE_FORWARD && direction != HIERTOPO_MIGRATE_BACK)
        return ht_fail(HIERTOPO_ERR_ARG, "direction %d is no HIERTOPO_MIGRATE_*", direction);

    int status = ht_record_find(comm->user, &record);
    if (status != HIERTOPO_SUCCESS)
        return status;

    int old_self = record->old_ranks[comm->rank];
    int old_holder = record->new_ranks[comm->rank];
    if (old_holder == HIERTOPO_NONE)
        return ht_fail(HIERTOPO_ERR_ARG,
                       "old rank %d is not in the communicator, so its data is out of reach",
                       comm->rank);
    *route = direction == HIERTOPO_MIGRATE_FORWARD ? (struct ht_route){old_self, old_holder}
                                                   : (struct ht_route){old_holder, old_self};
    return HIERTOPO_SUCCESS;
}

/* Collective; agreed. `status` is this rank's so far. */
static int agree_on_route(const struct ht_comm *comm, int status, int direction,
                          struct ht_route *route)
{
    if (status == HIERTOPO_SUCCESS)
        status = find_route(comm, direction, route);
    status = ht_agree(comm, status);
    if (status != HIERTOPO_SUCCESS)
        return status;
    return ht_vote(comm, direction == HIERTOPO_MIGRATE_BACK ? HT_VOTE_YES : HT_VOTE_NO,
                   "HIERTOPO_MIGRATE_FORWARD", "HIERTOPO_MIGRATE_BACK", NULL);
}

int hiertopo_migrate(MPI_Comm comm, int direction, const void *sendbuf, MPI_Count sendcount,
                     MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount,
                     MPI_Datatype recvtype)
{
    const struct ht_buffer sent = {(void *)sendbuf, sendcount, sendtype};
    const struct ht_buffer received = {recvbuf, recvcount, recvtype};
    struct ht_route route = {0};
    struct ht_comm ours;

    int status = ht_comm_open_plain(comm, &ours);
    if (status == HIERTOPO_SUCCESS)
        status = agree_on_route(&ours, status, direction, &route);
    if (status == HIERTOPO_SUCCESS)
        status = ht_move(&ours, route, sendbuf == MPI_IN_PLACE ? &received : &sent, &received);
    ht_comm_close(&ours);
    return status;
}

int hiertopo_migrate_alloc(MPI_Comm comm, int direction, const void *sendbuf, MPI_Count sendcount,
                           MPI_Datatype type, void *recvbuf, MPI_Count *recvcount)
{
    const struct ht_buffer sent = {(void *)sendbuf, sendcount, type};
    struct ht_buffer received = {0};
    struct ht_route route = {0};
    struct ht_comm ours;

    int status = ht_comm_open_plain(comm, &ours);
    if (status == HIERTOPO_SUCCESS) {
        if (!recvbuf || !recvcount)
            status = ht_fail(HIERTOPO_ERR_ARG, "%s is NULL", recvbuf ? "recvcount" : "recvbuf");
        status = agree_on_route(&ours, status, direction, &route);
    }
    if (status == HIERTOPO_SUCCESS)
        status = ht_move_alloc(&ours, route, &sent, &received);
    if (recvbuf)
        memcpy(recvbuf, &received.start, sizeof received.start);
    if (recvcount)
        *recvcount = received.count;
    ht_comm_close(&ours);
    return status;
}
