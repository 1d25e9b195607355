/* MPI's functions, as the library of wrappers and its copy of libhiertopo see them. They go
 * straight to the MPI library: our calls are not the program's, so they are neither renumbered nor
 * recorded, and no other tool sees them. The version script keeps these definitions to ourselves.
 */
#include "run/wrappers.h"

#include <stdint.h>

// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` has its own
#define HT_CALL(name, profiling_name, words, arguments)                                            \
    int profiling_name words                                                                       \
    {                                                                                              \
        static __typeof__(profiling_name) *_Atomic function;                                       \
                                                                                                   \
        if (!function)                                                                             \
            function = (__typeof__(profiling_name) *)ht_run_find(#profiling_name);                 \
        return function arguments;                                                                 \
    }                                                                                              \
    int name words __attribute__((alias(#profiling_name)));
// NOLINTEND(bugprone-macro-parentheses)
#undef HT_LOCAL_CALL
#define HT_LOCAL_CALL HT_CALL
#include "calls.inc"
