/* Checking the arrays that describe a graph. All local; `name` is the argument's. */
#ifndef HT_COMM_REORDER_ARGUMENTS_H
#define HT_COMM_REORDER_ARGUMENTS_H

#include "comm/comm.h"

int ht_check_count(int count, const char *name);

/* The array may be NULL if the count is 0. */
int ht_check_counts(int count, const int values[], const char *name);
int ht_check_ranks(const struct ht_comm *comm, int count, const int ranks[], const char *name);

/* As ht_check_counts(), but it knows MPI_UNWEIGHTED and MPI_WEIGHTS_EMPTY. */
int ht_check_weights(int count, const int weights[], const char *name);

#endif
