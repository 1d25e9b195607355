/* What libhiertopo-pmpi.so learns in MPI_Init. */
#ifndef HT_PMPI_RECORD_H
#define HT_PMPI_RECORD_H

/* How many ranks of the world make their calls past this library. */
extern int ht_unseen_ranks;

#endif
