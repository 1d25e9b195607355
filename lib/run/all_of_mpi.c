/* Every function that this MPI offers, with its extensions: what wrappers.py reads. */

/* Open MPI hides the calls that MPI 3.0 removed, but its library still has them. */
#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#define __mpi_interface_removed__(removed, successor) // NOLINT: the name is Open MPI's

#include <mpi.h>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif
