/* Failing with a message. */
#ifndef HT_BASE_STATUS_H
#define HT_BASE_STATUS_H

#include <hiertopo/status.h>

#define HT_MESSAGE_SIZE 1024
#define HT_PRINTF(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))
#define HT_COUNT(array) (sizeof(array) / sizeof *(array))

/* Sets this thread's message. To add context, pass hiertopo_last_error() as an argument. */
void ht_set_error(const char *format, ...) HT_PRINTF(1);

/* return ht_fail(HIERTOPO_ERR_ARG, "radix %d is less than 2", radix); */
#define ht_fail(status, ...) (ht_set_error(__VA_ARGS__), (status))

/* The one way for local steps to stop at the first failure; HT_AUTO() frees what they hold. Never
 * between collectives, unless the status is agreed. */
#define HT_TRY(call)                                                                               \
    do {                                                                                           \
        const int tried = (call);                                                                  \
        if (tried != HIERTOPO_SUCCESS)                                                             \
            return tried;                                                                          \
    } while (0)

/* Checks an invariant in a debug build. Other builds never abort. */
#if defined(HT_CHECK_INVARIANTS) || defined(__clang_analyzer__)
#include <assert.h>
#define HT_ASSERT(condition) assert(condition)
#else
#define HT_ASSERT(condition) ((void)(0 && (condition)))
#endif

#endif
