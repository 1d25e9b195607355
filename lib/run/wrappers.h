/* Between the loader and the library of wrappers. */
#ifndef HT_RUN_WRAPPERS_H
#define HT_RUN_WRAPPERS_H

/* Each row of calls.inc has two numbers: one for its name, and the next for its profiling name. */
enum ht_call_number {
#define HT_CALL(name, profiling_name, ...) HT_NUMBER_##name, HT_NUMBER_##profiling_name,
#include "calls.inc"
#undef HT_CALL
    HT_CALL_COUNT
};

typedef void ht_function(void);

/* All that the library of wrappers exports: a call's wrapper, which passes it on to `next`. */
ht_function *ht_run_wrapper(enum ht_call_number number, ht_function *next);

#endif
