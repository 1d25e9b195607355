/* What reordering and recording share. This library stands between a program and MPI, so unlike
 * libhiertopo it keeps state of its own, and it prints: it has no other way to tell. */
#ifndef HT_PMPI_SHIM_H
#define HT_PMPI_SHIM_H

#include <hiertopo/mpi_abi.h>
#include <stdbool.h>

/* Set while this thread runs libhiertopo, whose MPI calls must go straight through. */
extern _Thread_local bool ht_is_inside;

/* One line on standard error. */
void ht_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Collective; returns an MPI code. The same ranks, but errors return, and no callback of the
 * program's attributes runs. */
int ht_quiet_copy(MPI_Comm comm, MPI_Comm *copy);

#endif
