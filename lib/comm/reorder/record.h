/* A communicator in a new order, and the record of permutation and report that it carries for the
 * queries and for migration. */
#ifndef HT_COMM_REORDER_RECORD_H
#define HT_COMM_REORDER_RECORD_H

#include "comm/comm.h"

#include <hiertopo/reorder.h>
#include <stdatomic.h>

/* Constant once attached; duplicates of the communicator share it. */
struct ht_record {
    atomic_int references;
    int old_size;
    int new_size;   /* less, if some processes were left out */
    int *new_ranks; /* by old rank; HIERTOPO_NONE for a process that was left out */
    int *old_ranks; /* by new rank */
    hiertopo_reorder_report report;
};

/* The report for reorder = 0. */
hiertopo_reorder_report ht_report_unasked(void);

/* Collective; agreed. A plain communicator in which each process has its new rank. HIERTOPO_NONE
 * leaves the caller out, with MPI_COMM_NULL; so does failure. */
int ht_comm_reorder(const struct ht_comm *comm, int new_rank, MPI_Comm *ordered);

/* Collective over `comm`; agreed. The last step of a constructor: `status` is that of making
 * *newcomm on this rank, which is MPI_COMM_NULL if it failed or was left out. Attaches the
 * permutation and rank 0's report, whose `size` and `reason` need not be set. On failure it frees
 * *newcomm. */
int ht_record_attach(const struct ht_comm *comm, int status, const hiertopo_reorder_report *report,
                     MPI_Comm *newcomm);

/* Local. Fails if the communicator has no record. */
int ht_record_find(MPI_Comm comm, const struct ht_record **record);

#endif
