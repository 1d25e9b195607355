#include "comm/comm.h"

#include "base/log.h"
#include "comm/info.h"

#include <stdio.h>
#include <string.h>

/* Collective over `ranks`, whose rank `root` has failed. */
static int spread_failure(const struct ht_comm *comm, MPI_Comm ranks, int root, int status)
{
    struct {
        int status;
        int rank;
        char message[HT_MESSAGE_SIZE];
    } failure = {status, comm->rank, ""};

    snprintf(failure.message, sizeof failure.message, "%s", hiertopo_last_error());
    HT_TRY_MPI(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, root, ranks));
    /* A failure that was agreed before names its rank already. */
    if (strncmp(failure.message, "rank ", strlen("rank ")) == 0)
        return ht_fail(failure.status, "%s", failure.message);
    return ht_fail(failure.status, "rank %d: %s", failure.rank, failure.message);
}

int ht_first_failure(const struct ht_comm *comm, int status)
{
    int mine = status == HIERTOPO_SUCCESS ? comm->size : comm->rank;
    int first;

    HT_TRY_MPI(MPI_Allreduce(&mine, &first, 1, MPI_INT, MPI_MIN, comm->mpi));
    return first == comm->size ? HIERTOPO_SUCCESS : spread_failure(comm, comm->mpi, first, status);
}

int ht_agree_with_root(const struct ht_comm *comm, MPI_Comm ranks, int status)
{
    HT_TRY_MPI(MPI_Bcast(&status, 1, MPI_INT, 0, ranks));
    return status == HIERTOPO_SUCCESS ? status : spread_failure(comm, ranks, 0, status);
}

#define BLOCK 256

static bool is_zero(const char *block)
{
    return !*block && memcmp(block, block + 1, BLOCK - 1) == 0;
}

/* All ranks move the blocks that are used to the front, and back. The rest counts as used. */
int ht_broadcast_sparse(void *data, size_t size, MPI_Comm comm)
{
    const size_t count = size / BLOCK, rest = size % BLOCK;
    char *blocks = data;
    bool is_used[256];
    size_t used = 0;

    HT_ASSERT(count <= sizeof is_used);
    for (size_t i = 0; i < count; i++)
        is_used[i] = !is_zero(blocks + rest + i * BLOCK);

    int code = MPI_Bcast(is_used, (int)count, MPI_BYTE, 0, comm);
    if (code != MPI_SUCCESS)
        return code;
    for (size_t i = 0; i < count; i++)
        if (is_used[i])
            memmove(blocks + rest + used++ * BLOCK, blocks + rest + i * BLOCK, BLOCK);
    code = MPI_Bcast(blocks, (int)(rest + used * BLOCK), MPI_BYTE, 0, comm);
    for (size_t i = count; i-- > 0;)
        if (is_used[i])
            memmove(blocks + rest + i * BLOCK, blocks + rest + --used * BLOCK, BLOCK);
        else
            memset(blocks + rest + i * BLOCK, 0, BLOCK);
    return code;
}

bool ht_world_exists(void)
{
    int started;
    int ended;

    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

/* Where `hiertopo run` has renumbered the world, its loader has the rank from before. */
extern int ht_run_launched_rank __attribute__((weak, visibility("default")));

int ht_world_rank(void)
{
    int rank = MPI_UNDEFINED;

    if (&ht_run_launched_rank && ht_run_launched_rank >= 0)
        return ht_run_launched_rank;
    if (ht_world_exists())
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int ht_comm_check(MPI_Comm user)
{
    int is_inter;

    /* Any other communicator may come from an MPI session, which needs no MPI_Init. */
    if ((user == MPI_COMM_WORLD || user == MPI_COMM_SELF) && !ht_world_exists())
        return ht_fail(HIERTOPO_ERR_ARG, "called before MPI_Init or after MPI_Finalize");
    if (user == MPI_COMM_NULL)
        return ht_fail(HIERTOPO_ERR_ARG, "the communicator is MPI_COMM_NULL");

    HT_TRY_MPI(MPI_Comm_test_inter(user, &is_inter));
    if (is_inter)
        return ht_fail(HIERTOPO_ERR_ARG, "the communicator is an intercommunicator");
    return HIERTOPO_SUCCESS;
}

int ht_comm_open_plain(MPI_Comm user, struct ht_comm *comm)
{
    *comm = (struct ht_comm){user, MPI_COMM_NULL, .temporary = HT_CONTEXT_OF(MPI_COMM_NULL)};
    HT_TRY(ht_comm_check(user));
    MPI_Comm_rank(user, &comm->rank);
    MPI_Comm_size(user, &comm->size);
    HT_TRY(ht_context_find(user, &comm->temporary, &comm->context));
    comm->mpi = comm->context->all;
    return HIERTOPO_SUCCESS;
}

int ht_comm_share_options(struct ht_comm *comm, int status)
{
    HT_TRY(ht_agree_with_root(comm, comm->mpi, status));
    ht_log_set_mode(comm->rank == 0 && comm->options.verbose ? HT_LOG_ON : HT_LOG_OFF);
    return ht_mpi_status(ht_broadcast_sparse(&comm->options, sizeof comm->options, comm->mpi));
}

static int find_options(MPI_Info info, struct ht_comm *comm)
{
    return ht_comm_share_options(comm, comm->rank ? HIERTOPO_SUCCESS
                                                  : ht_info_options(info, &comm->options));
}

int ht_comm_open(MPI_Comm user, MPI_Info info, struct ht_comm *comm)
{
    HT_TRY(ht_comm_open_plain(user, comm));
    return find_options(info, comm);
}

int ht_comm_open_unused(MPI_Comm unused, MPI_Info info, struct ht_comm *comm)
{
    *comm = (struct ht_comm){unused, unused, .temporary = HT_CONTEXT_OF(MPI_COMM_NULL)};
    comm->context = &comm->temporary;
    MPI_Comm_rank(unused, &comm->rank);
    MPI_Comm_size(unused, &comm->size);
    return find_options(info, comm);
}

void ht_comm_open_part(const struct ht_comm *comm, MPI_Comm ranks, struct ht_comm *part)
{
    /* A compound literal would be a second copy of the options on the stack. */
    part->user = part->mpi = ranks;
    part->options = comm->options;
    part->temporary = HT_CONTEXT_OF(ranks);
    part->context = &part->temporary;
    MPI_Comm_rank(ranks, &part->rank);
    MPI_Comm_size(ranks, &part->size);
}

int ht_agree_on_made(const struct ht_comm *comm, int code, MPI_Comm *made)
{
    if (code != MPI_SUCCESS)
        *made = MPI_COMM_NULL;

    int status = ht_agree(comm, ht_mpi_status(code));
    if (status != HIERTOPO_SUCCESS)
        ht_comm_release(made);
    return status;
}

void ht_comm_close(struct ht_comm *comm)
{
    ht_context_free(&comm->temporary);
    ht_log_set_mode(HT_LOG_BY_VARIABLE);
}
