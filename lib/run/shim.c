#include "run/shim.h"

#include "base/drain.h"
#include "comm/copy.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define LINE_SIZE 8192

void ht_say(const char *format, ...)
{
    char text[LINE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "hiertopo: %s\n", text);
}

int ht_quiet_copy(MPI_Comm comm, MPI_Comm *copy)
{
    int code = ht_comm_copy(comm, copy);

    return code == MPI_SUCCESS ? PMPI_Comm_set_errhandler(*copy, MPI_ERRORS_RETURN) : code;
}

void ht_when_freed(MPI_Comm comm, MPI_Comm_delete_attr_function *function)
{
    int keyval;

    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, function, &keyval, NULL);
    PMPI_Comm_set_attr(comm, keyval, NULL);
    PMPI_Comm_free_keyval(&keyval);
}

/* Each rank waits a little longer than the one before, so that the first ends it for all. */
void ht_wait_for_all(MPI_Request *request, double seconds, const char *advice)
{
    int have_joined = 0;
    int rank;

    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);

    const double deadline = PMPI_Wtime() + seconds + rank / 1000.0;
    while (PMPI_Test(request, &have_joined, MPI_STATUS_IGNORE) == MPI_SUCCESS && !have_joined) {
        if (PMPI_Wtime() > deadline) {
            ht_say("some ranks have not joined within %g s of MPI_Init. %s", seconds, advice);
            ht_drain_stderr();
            PMPI_Abort(MPI_COMM_WORLD, 1);
            _Exit(1); /* MPICH 5's may return */
        }
        sched_yield();
    }
}

bool ht_is_spawned(void)
{
    MPI_Comm parent;

    PMPI_Comm_get_parent(&parent);
    return parent != MPI_COMM_NULL;
}
