#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[HT_MESSAGE_SIZE];

void ht_set_error(const char *format, ...)
{
    char message[HT_MESSAGE_SIZE] = ""; /* an argument may be last_error itself */
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, sizeof last_error);
}

const char *hiertopo_last_error(void)
{
    return last_error;
}

const char *hiertopo_strerror(int status)
{
    static const char *const names[] = {
        [HIERTOPO_SUCCESS] = "success",
        [HIERTOPO_ERR_ARG] = "invalid argument",
        [HIERTOPO_ERR_NOMEM] = "out of memory",
        [HIERTOPO_ERR_MPI] = "MPI call failed",
        [HIERTOPO_ERR_OPTION] = "invalid option",
        [HIERTOPO_ERR_FILE] = "unreadable or invalid file",
        [HIERTOPO_ERR_HINT] = "invalid hint",
        [HIERTOPO_ERR_LIMIT] = "limit exceeded",
        [HIERTOPO_ERR_MAPPER] = "mapper failed",
    };

    return status >= 0 && status < (int)HT_COUNT(names) ? names[status] : "unknown status";
}
