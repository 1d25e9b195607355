/* A wrapper for each call of the table, under its name and its profiling name. Each passes the call
 * on under the name that it came by, so another tool still sees it. */
#include "run/wrappers.h"

#include "run/callbacks.h"
#include "run/collectives/offer.h"
#include "run/record/count.h"
#include "run/record/stopwatch.h"
#include "run/run.h"
#include "run/world.h"

static ht_function *nexts[HT_CALL_COUNT];

/* A call within another is one of MPI's own. */
HT_INLINE bool is_recorded(void)
{
    return ht_tally_is_on() && !ht_run_stopwatch.is_running;
}

/* Recording has a function of its own, so that without it the wrapper ends in a jump. */
// NOLINTBEGIN(bugprone-macro-parentheses): `renumbering` is a list of statements
#define WRAPPER(name, parameters, arguments, renumbering, call, counted)                           \
    static __attribute__((noinline)) int record_##name parameters                                  \
    {                                                                                              \
        __typeof__(record_##name) *const next = (__typeof__(next))nexts[HT_NUMBER_##name];         \
        int code = MPI_SUCCESS;                                                                    \
                                                                                                   \
        (void)code;                                                                                \
        ht_stopwatch_start();                                                                      \
        const int result = (counted);                                                              \
        ht_stopwatch_stop();                                                                       \
        return result;                                                                             \
    }                                                                                              \
    static int wrap_##name parameters                                                              \
    {                                                                                              \
        __typeof__(wrap_##name) *const next = (__typeof__(next))nexts[HT_NUMBER_##name];           \
        int code = MPI_SUCCESS;                                                                    \
                                                                                                   \
        (void)code;                                                                                \
        renumbering return is_recorded() ? record_##name arguments : (call);                       \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define HT_CALL(name, profiling_name, parameters, words, arguments, renumbering, call, counted)    \
    WRAPPER(name, parameters, arguments, renumbering, call, counted)                               \
    WRAPPER(profiling_name, parameters, arguments, renumbering, call, counted)
#include "calls.inc"
#undef HT_CALL

static ht_function *const wrappers[HT_CALL_COUNT] = {
#define HT_CALL(name, profiling_name, ...)                                                         \
    (ht_function *)wrap_##name, (ht_function *)wrap_##profiling_name,
#include "calls.inc"
};

__attribute__((visibility("default"))) ht_function *ht_run_wrapper(enum ht_call_number number,
                                                                   ht_function *next)
{
    nexts[number] = next;
    return wrappers[number];
}
