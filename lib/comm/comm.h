/* What every collective constructor starts from: a private communicator, rank 0's options, and a
 * way to agree on failure. */
#ifndef HT_COMM_COMM_H
#define HT_COMM_COMM_H

#include "base/options.h"
#include "comm/context.h"
#include "comm/mpi_status.h"

struct ht_comm {
    MPI_Comm user; /* the caller's: derive the communicators that we hand out from it */
    MPI_Comm mpi;  /* the same ranks and error handler, for our own messages */
    int rank;
    int size;
    struct ht_options options;  /* rank 0's */
    struct ht_context *context; /* owns `mpi` */
    struct ht_context temporary;
};

/* Whether the program is between MPI_Init and MPI_Finalize. */
bool ht_world_exists(void);

/* The rank in MPI_COMM_WORLD that the launcher gave this process; MPI_UNDEFINED in a program that
 * uses sessions alone. */
int ht_world_rank(void);

/* Local. Fails for a null communicator or an intercommunicator, and outside MPI's lifetime. */
int ht_comm_check(MPI_Comm user);

/* Collective, once ht_comm_check() has passed; the status is agreed. Safe to close on failure. */
int ht_comm_open(MPI_Comm user, MPI_Info info, struct ht_comm *comm);
void ht_comm_close(struct ht_comm *comm);

/* The same for a call that takes no options: they are all zero. */
int ht_comm_open_plain(MPI_Comm user, struct ht_comm *comm);

/* Collective; agreed. After that, gives all ranks the options that rank 0 has set with `status`. */
int ht_comm_share_options(struct ht_comm *comm, int status);

/* Collective; agreed. Opens a communicator that has no message of the program's yet, and so needs
 * no copy. It stays the caller's. */
int ht_comm_open_unused(MPI_Comm unused, MPI_Info info, struct ht_comm *comm);

/* Local. Takes over `ranks`, a private communicator of some of comm's ranks, with comm's options.
 */
void ht_comm_open_part(const struct ht_comm *comm, MPI_Comm ranks, struct ht_comm *part);

/* Collective; yields MPI's code. Broadcasts a struct of up to 64 KiB that is mostly room for paths,
 * without its zeros. */
int ht_broadcast_sparse(void *data, size_t size, MPI_Comm comm);

/* Collective. Use ht_agree(). */
int ht_first_failure(const struct ht_comm *comm, int status);

/* Collective. Every rank gets the lowest failing rank's status, and its message as "rank N: ...".
 * Inline, so that the static analyser sees that a failure stays one. */
static inline int ht_agree(const struct ht_comm *comm, int status)
{
    int agreed = ht_first_failure(comm, status);

    return agreed != HIERTOPO_SUCCESS ? agreed : status;
}

/* Collective over `ranks`, which is comm->mpi or a part of it: all get the status and message of
 * its rank 0, for a broadcast. Where that has succeeded, their own status is not looked at. */
int ht_agree_with_root(const struct ht_comm *comm, MPI_Comm ranks, int status);

/* Collective. Agrees on `code`, the result of the MPI call that was to make *made: MPI may run out
 * of communicators in one group alone. On failure *made is null on every rank. */
int ht_agree_on_made(const struct ht_comm *comm, int code, MPI_Comm *made);

#endif
