/* One of the program's blocking collectives, which `--collectives` may take from MPI. The v and w
 * forms are offered only where every rank knows all the sizes. */
#ifndef HT_RUN_OFFER_H
#define HT_RUN_OFFER_H

#include "run/shim.h"

enum ht_offer_kind {
    HT_OFFER_REDUCE,
    HT_OFFER_ALLREDUCE,
    HT_OFFER_SCAN,
    HT_OFFER_EXSCAN,
    HT_OFFER_REDUCE_SCATTER,
    HT_OFFER_REDUCE_SCATTER_BLOCK, /* the last reduction */
    HT_OFFER_BCAST,
    HT_OFFER_GATHER,
    HT_OFFER_SCATTER,
    HT_OFFER_ALLGATHER,
    HT_OFFER_ALLGATHERV,
    HT_OFFER_ALLTOALL
};

/* A rank may make the large-count call where another makes the plain one, so both are offered. */
struct ht_offer {
    enum ht_offer_kind kind;
    MPI_Comm comm;
    const void *from;
    MPI_Count send_count;
    MPI_Datatype send_type;
    void *to;
    MPI_Count count; /* these two are the receiving side's, or the only ones */
    MPI_Datatype type;
    const int *counts, *displs;
    const MPI_Count *counts_c;
    const MPI_Aint *displs_c;
    MPI_Op op;
    int root;
};

extern bool ht_takes_collectives;

/* Whether the call is done, with *code as its result. If not, the caller passes it on to MPI, and
 * its code through ht_offer_passed(). */
bool ht_offer_is_taken(struct ht_offer *offer, int *code);
int ht_offer_passed(int code);

/* Uses a variable `code`. */
#define HT_OFFERED(call, ...)                                                                      \
    (!ht_takes_collectives                                       ? (call)                          \
     : ht_offer_is_taken(&(struct ht_offer){__VA_ARGS__}, &code) ? code                            \
                                                                 : ht_offer_passed(call))

#endif
