/* Status codes and error messages. */
#ifndef HIERTOPO_STATUS_H
#define HIERTOPO_STATUS_H

#include <limits.h>

#ifdef __cplusplus
#define HIERTOPO_API extern "C" __attribute__((visibility("default")))
#else
#define HIERTOPO_API __attribute__((visibility("default")))
#endif

/** "No such rank, group or level". Not -1, which some MPIs take as a wildcard source. */
#define HIERTOPO_NONE INT_MIN

/** What a call that can fail returns, as an int. Later releases may add codes. */
enum hiertopo_status {
    HIERTOPO_SUCCESS = 0,
    HIERTOPO_ERR_ARG = 1,    /**< An argument is NULL, out of range, or unlike other ranks'. */
    HIERTOPO_ERR_NOMEM = 2,  /**< Allocation failed. */
    HIERTOPO_ERR_MPI = 3,    /**< An MPI call failed, and its error handler returned. */
    HIERTOPO_ERR_OPTION = 4, /**< An option is unknown or has a wrong value. */
    HIERTOPO_ERR_FILE = 5,   /**< A file cannot be read, is malformed, or does not fit the job. */
    HIERTOPO_ERR_HINT = 6,   /**< A hint is unknown, malformed, or unlike other ranks'. */
    HIERTOPO_ERR_LIMIT = 7,  /**< A size or a sum is past a documented limit. */
    HIERTOPO_ERR_MAPPER = 8  /**< A mapper failed, or its mapping is not one-to-one. */
};

/**
 * Name a status code. Local; thread-safe.
 *
 * @return A static string, never NULL.
 * @since 1.0
 */
HIERTOPO_API const char *hiertopo_strerror(int status);

/**
 * Say what was wrong in this thread's last failed call. Local; thread-safe.
 *
 * @return A string that is valid until this thread's next call of the library; empty before the
 *         first failure.
 * @since 1.0
 */
HIERTOPO_API const char *hiertopo_last_error(void);

#endif
