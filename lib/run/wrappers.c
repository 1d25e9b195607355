/* A wrapper for each call of the table, under its name and its profiling name. Each passes the call
 * on under the name that it came by. */
#include "run/wrappers.h"

#include "run/callbacks.h"
#include "run/hooks.h"
#include "run/move_limit.h"
#include "run/run.h"
#include "run/world.h"

static ht_function *nexts[HT_CALL_COUNT];

#include "wrappers.inc"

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
