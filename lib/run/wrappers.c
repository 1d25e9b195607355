/* The calls that libhiertopo-pmpi.so counts: point-to-point and neighborhood collectives. */
#include "count.h"

#define HT_CALL(...)
#define HT_PRELOADED_CALL(name, profiling_name, parameters, words, arguments, renumbering, call,   \
                          counted)                                                                 \
    int name parameters                                                                            \
    {                                                                                              \
        __typeof__(name) *const next = profiling_name;                                             \
        int code = MPI_SUCCESS;                                                                    \
                                                                                                   \
        (void)code;                                                                                \
        return ht_tally_is_on() && !ht_is_inside ? (counted) : (call);                             \
    }

#include "calls.inc"
