#include "shim.h"

#include <stdarg.h>
#include <stdio.h>

#define WARNING_SIZE 2048

_Thread_local bool ht_is_inside;

void ht_warn(const char *format, ...)
{
    char text[WARNING_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "hiertopo: warning: %s\n", text);
}

int ht_quiet_copy(MPI_Comm comm, MPI_Comm *copy)
{
    MPI_Group group;

    int code = PMPI_Comm_group(comm, &group);
    if (code != MPI_SUCCESS)
        return code;
    code = PMPI_Comm_create(comm, group, copy);
    PMPI_Group_free(&group);
    return code == MPI_SUCCESS ? PMPI_Comm_set_errhandler(*copy, MPI_ERRORS_RETURN) : code;
}
