/* The communicators that the library needs beside one of the program's. They are kept for as long
 * as that lives, but only for a few: MPI has a limited number, and they are the program's. */
#ifndef HT_COMM_CONTEXT_H
#define HT_COMM_CONTEXT_H

#include <hiertopo/mpi_abi.h>
#include <stdbool.h>

#define HT_MAX_KEPT_CONTEXTS 8

struct ht_context {
    MPI_Comm all;  /* the same ranks */
    MPI_Comm host; /* those that share memory with this one; null until a survey needs it */
    /* Those on this physical host, once a survey of devices has looked; null if they are `host`. */
    bool knows_physical_host;
    MPI_Comm physical_host;
};

#define HT_CONTEXT_OF(all) ((struct ht_context){(all), MPI_COMM_NULL, false, MPI_COMM_NULL})

/* Collective. Points *context at the one that is kept for `user`, or else at `temporary`, which
 * comes empty. Either has the error handler of `user`. Free `temporary` in any case. */
int ht_context_find(MPI_Comm user, struct ht_context *temporary, struct ht_context **context);

void ht_context_free(struct ht_context *context);

/* Frees a communicator unless it is null. */
void ht_comm_release(MPI_Comm *mpi);

#endif
