/* Keeping the program's floating-point traps, flags and rounding apart from the library's. */
#ifndef HT_BASE_FLOATS_H
#define HT_BASE_FLOATS_H

#include <fenv.h>

/* Sets the default environment, in which nothing traps, and returns the one before. */
static inline fenv_t ht_set_floats_aside(void)
{
    fenv_t theirs;

    fegetenv(&theirs);
    fesetenv(FE_DFL_ENV);
    return theirs;
}

/* Does so until the end of the block. For each public call that computes much, or reaches hwloc or
 * Scotch: the searches underflow, and libxml2 starts by dividing by zero. Too slow for a data
 * collective. */
#define HT_SHIELD_FLOATS()                                                                         \
    __attribute__((cleanup(fesetenv), unused)) const fenv_t their_floats = ht_set_floats_aside()

#endif
