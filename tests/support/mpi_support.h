/* Helpers for tests that every rank of a job runs, started by `launch`. */
#ifndef TEST_MPI_SUPPORT_H
#define TEST_MPI_SUPPORT_H

#include "support.h"

#include <mpi.h>

/* The body of main(): starts MPI, runs the tests with only rank 0 printing, and ends MPI. */
#define run_mpi_tests(tests) (start_mpi(), end_mpi(cmocka_run_group_tests(tests, NULL, NULL)))
void start_mpi(void);
int end_mpi(int failures);

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);

/* Collective over the world. Its first `count` ranks; MPI_COMM_NULL on the others. */
MPI_Comm first_ranks(int count);

/* Sets HIERTOPO_NODE and HIERTOPO_PLACEMENT; NULL unsets one. `placement` is the text of the
 * file, with no comment or blank line. World ranks beyond its lines go on a spare host. */
void describe(const char *node, const char *placement);

/* As describe(), with hosts such as "ABBA": each host's ranks take processors 0, 1, ... in turn. */
void describe_hosts(const char *node, const char *hosts);

/* Collective. Every rank got `expected`, and the very same message, which holds `fragment`. */
void assert_all_fail(MPI_Comm comm, int status, int expected, const char *fragment);

#endif
