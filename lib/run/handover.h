/* How `hiertopo run` reaches into the program. The command puts a loader into LD_PRELOAD, leaves
 * its flags in the environment, and becomes the program. At the program's first MPI call, the
 * loader opens the library of wrappers. Nothing here needs MPI. */
#ifndef HT_RUN_HANDOVER_H
#define HT_RUN_HANDOVER_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HT_RUN_LOADER "libhiertopo-run.so"
#define HT_RUN_WRAPPERS "libhiertopo-wrappers.so" /* beside the loader */

/* Followed by the name of a flag that is no option. MPI_Init removes all variables with this
 * prefix, so the programs that a rank starts later are left alone. */
#define HT_RUN_PREFIX "_HIERTOPO_RUN_"

/* The file name of the MPI library that the wrappers are built for. */
#define HT_RUN_MPI HT_RUN_PREFIX "mpi"

/* The process id of the command. Set only on the launcher's first rank, which warns for all. */
#define HT_RUN_FIRST HT_RUN_PREFIX "first"

static inline void ht_run_clear_variables(void)
{
    for (size_t i = 0; environ[i];) {
        char name[256];

        snprintf(name, sizeof name, "%.*s", (int)strcspn(environ[i], "="), environ[i]);
        if (strncmp(name, HT_RUN_PREFIX, strlen(HT_RUN_PREFIX)) == 0 && getenv(name))
            unsetenv(name);
        else
            i++;
    }
}

#endif
