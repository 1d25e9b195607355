#ifndef BENCH_SUITE_H
#define BENCH_SUITE_H

#include "generate.h"

#define SUITE_SIZE 42

/* One of a mix of problems, whose sizes, weights, numbering and machines all follow from the seed.
 */
struct instance suite_instance(uint64_t seed, int index);

#endif
