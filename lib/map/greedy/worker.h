/* What one thread works with, and how work is shared among threads. */
#ifndef HT_MAP_GREEDY_WORKER_H
#define HT_MAP_GREEDY_WORKER_H

#include "base/integers.h"
#include "map/greedy/budget.h"
#include "map/greedy/queue.h"
#include "map/greedy/subgraph.h"

#include <stdatomic.h>

struct ht_worker {
    struct ht_budget budget;
    struct ht_arena arena;
    uint64_t random;
    atomic_int *spare_threads; /* that may yet be started; shared by all workers */
    struct ht_queue *queues;   /* one for each side of a cut */
};

/* The SplitMix64 sequence. */
static inline uint64_t ht_random(uint64_t *state)
{
    return ht_hash((*state += HT_GOLDEN_STEP) - HT_GOLDEN_STEP);
}

/* Scales 32 random bits to [0, bound). */
static inline int ht_scale_random(uint32_t bits, int bound)
{
    return (int)((uint64_t)bits * (uint64_t)bound >> 32);
}

static inline int ht_random_below(uint64_t *state, int bound)
{
    return ht_scale_random((uint32_t)ht_random(state), bound);
}

/* The seed and the spare threads must be set. */
int ht_worker_open(struct ht_worker *worker);
void ht_worker_close(struct ht_worker *worker);

typedef int ht_subproblem(struct ht_worker *worker, const void *context, int index);

/* Runs the tasks 0 to count - 1, which must be independent, on as many threads as are spare.
 * Each gets a seed of its own, so the threads make no difference to the results, and what it takes
 * from the arena is released. `elements` is the vertices and arcs of all of them together. */
int ht_worker_run(struct ht_worker *worker, ht_subproblem *task, const void *context, int count,
                  size_t elements);

/* How many threads, from 1 to `most`, could now share so much work with profit. The answer depends
 * on timing, so no result may depend on it. */
int ht_worker_threads_for(const struct ht_worker *worker, size_t elements, int most);

#endif
