/* What one thread works with, and how work is shared among threads. */
#ifndef HT_MAP_GREEDY_WORKER_H
#define HT_MAP_GREEDY_WORKER_H

#include "map/greedy/arena.h"
#include "map/greedy/plan.h"
#include "map/greedy/queue.h"
#include "map/greedy/subgraph.h"

struct ht_worker {
    struct ht_plan plan;
    struct ht_arena arena;
    uint64_t random;
    int threads;             /* that it may keep busy, its own included */
    struct ht_queue *queues; /* one for each side of a cut */
};

/* The plan, the seed and the threads must be set. */
int ht_worker_open(struct ht_worker *worker);
void ht_worker_close(struct ht_worker *worker);

typedef int ht_task(struct ht_worker *worker, const void *context, int index);

/* Runs the tasks 0 to count - 1, which must be independent, on the threads that the worker has.
 * Each gets a seed of its own, so the threads make no difference to the results, and what it takes
 * from the arena is released. `elements` is the vertices and arcs of all of them together. */
int ht_worker_run(struct ht_worker *worker, ht_task *task, const void *context, int count,
                  size_t elements);

#endif
