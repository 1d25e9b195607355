/* The steps that all hiertopo_reorder_* calls share. All are collective and agreed, and those that
 * take a status take this rank's own so far. */
#ifndef HT_COMM_REORDER_CALL_H
#define HT_COMM_REORDER_CALL_H

#include "base/floats.h"
#include "comm/arguments.h"
#include "comm/reorder/order.h"
#include "comm/reorder/permutation.h"

#define HT_MAX_OWN_ARGUMENTS 2

struct ht_reorder_call {
    struct ht_comm comm;
    MPI_Info info;
    bool reorder;
    bool wants_comm;
    bool passes_info;      /* some rank has one, and the call hands it to MPI */
    struct ht_order order; /* the old one, until another is found */
    struct ht_permutation *permutation;
    MPI_Comm made; /* null on a rank that is left out */
    fenv_t their_floats;
};

/* Sets up a call whose `info`, `reorder` and `wants_comm` are set, and whose rest is zero. */
int ht_reorder_open(MPI_Comm user, struct ht_reorder_call *call);

/* Compares the shared arguments, and `own`. A mapper that rank 0 does not know is an error even if
 * there turns out to be nothing to map. */
int ht_reorder_agree(struct ht_reorder_call *call, int status, struct ht_argument own[], int count);

/* Makes the permutation, and a plain communicator in the new order. */
int ht_reorder_split(struct ht_reorder_call *call);

/* Replaces call->made by `topology`, which an MPI call that returned `code` made from it. Local. */
int ht_reorder_replace(struct ht_reorder_call *call, int code, const MPI_Comm *topology);

/* Gives call->made the info and the permutation. */
int ht_reorder_attach(struct ht_reorder_call *call, int status);

/* Local. Sets the outputs that are not NULL, frees the rest, and returns the agreed `status`. */
int ht_reorder_close(struct ht_reorder_call *call, int status, int *new_rank, MPI_Comm *newcomm);

#endif
