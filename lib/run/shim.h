/* What the preloaded libraries share. They stand between a program and MPI, so unlike libhiertopo
 * they keep state of their own, and they print: they have no other way to tell. */
#ifndef HT_RUN_SHIM_H
#define HT_RUN_SHIM_H

#include <hiertopo/mpi_abi.h>
#include <stdbool.h>

/* One line on standard error. */
void ht_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define ht_warn(...) ht_say("warning: " __VA_ARGS__)

/* Collective; returns an MPI code. The same ranks, but errors return, and no callback of the
 * program's attributes runs. */
int ht_quiet_copy(MPI_Comm comm, MPI_Comm *copy);

/* MPI_Finalize starts by freeing MPI_COMM_SELF, whose oldest attribute goes last. So a function
 * given at MPI_Init runs after the clean-up of every other library, in a program of any language.
 */
void ht_when_freed(MPI_Comm comm, MPI_Comm_delete_attr_function *function);

/* Completes the first collective on the world, which must be an immediate one so that no blocking
 * call of the program can match it. A rank without our library never joins, and MPI has no way to
 * ask; so after that many seconds this gives the advice and ends the job, rather than hang. */
#define HT_DEFAULT_WAIT 120
void ht_wait_for_all(MPI_Request *request, double seconds, const char *advice);

/* A spawned job inherits its parent's variables, which are not meant for it. */
bool ht_is_spawned(void);

#endif
