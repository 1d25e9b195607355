#include "map/greedy/worker.h"

#include "base/alloc.h"

#include <pthread.h>

/* Less work than this is done sooner than a thread starts. */
#define ELEMENTS_WORTH_A_THREAD 2048

/* Neither tasks nor cores are all alike. So a thread takes the next task when it is free, and one
 * that waits for another leaves its turn to any batch that has tasks left. */
struct batch {
    ht_subproblem *task;
    const void *context;
    int count;
    size_t elements; /* of a mean task */
    uint64_t seed;
    atomic_int next;
};

struct branch {
    struct ht_worker worker;
    struct batch *batch;
    int status;
    atomic_bool one_is_done; /* of the branch and the thread that started it */
    pthread_t thread;
    struct branch *earlier; /* that the same thread started for this batch */
};

int ht_worker_open(struct ht_worker *worker)
{
    HT_TRY(HT_ALLOC(worker->queues, 2));

    int status = ht_arena_open(&worker->arena);
    if (status != HIERTOPO_SUCCESS)
        free(worker->queues);
    return status;
}

void ht_worker_close(struct ht_worker *worker)
{
    ht_arena_close(&worker->arena);
    free(worker->queues);
}

static int run_task(struct ht_worker *worker, const struct batch *batch, int index)
{
    const struct ht_worker before = *worker;

    worker->random = ht_hash(batch->seed + (uint64_t)index);
    int status = batch->task(worker, batch->context, index);
    *worker = before;
    return status;
}

static int run_batch(struct ht_worker *worker, struct batch *batch);

/* Only one of the two threads goes on after the batch, so the first to finish frees a turn. */
static void finish(struct branch *branch)
{
    if (!atomic_exchange(&branch->one_is_done, true))
        ++*branch->worker.spare_threads;
}

static void *run_branch(void *argument)
{
    struct branch *branch = argument;
    struct ht_worker worker = branch->worker;

    branch->status = ht_worker_open(&worker);
    if (branch->status == HIERTOPO_SUCCESS) {
        branch->status = run_batch(&worker, branch->batch);
        ht_worker_close(&worker);
    }
    finish(branch);
    return NULL;
}

static bool take_spare_thread(atomic_int *spare)
{
    int count = *spare;

    return count > 0 && atomic_compare_exchange_strong(spare, &count, count - 1);
}

/* For a spare thread that was taken. If none can be started, that one is not tried again. */
static int start_branch(struct ht_worker *worker, struct batch *batch, struct branch **last)
{
    struct branch *branch;

    HT_TRY(HT_TAKE(&worker->arena, branch, 1));
    *branch = (struct branch){*worker, batch, .earlier = *last};
    if (pthread_create(&branch->thread, NULL, run_branch, branch) == 0)
        *last = branch;
    return HIERTOPO_SUCCESS;
}

static int run_batch(struct ht_worker *worker, struct batch *batch)
{
    const struct ht_arena before = worker->arena;
    struct branch *last = NULL;
    int status = HIERTOPO_SUCCESS;

    for (int i; status == HIERTOPO_SUCCESS && (i = batch->next++) < batch->count;) {
        size_t left = batch->elements * (size_t)(batch->count - i - 1);

        if (left >= ELEMENTS_WORTH_A_THREAD && take_spare_thread(worker->spare_threads))
            status = start_branch(worker, batch, &last);
        status = status ? status : run_task(worker, batch, i);
    }
    for (struct branch *branch = last; branch; branch = branch->earlier) {
        finish(branch);
        pthread_join(branch->thread, NULL);
        if (status == HIERTOPO_SUCCESS && branch->status != HIERTOPO_SUCCESS)
            status = ht_fail(branch->status, "out of memory in a thread of the mapper 'greedy'");
    }
    worker->arena = before;
    return status;
}

int ht_worker_threads_for(const struct ht_worker *worker, size_t elements, int most)
{
    const int spare = *worker->spare_threads;
    int threads = 1;

    while (threads < most && threads <= spare &&
           elements / (size_t)(threads + 1) >= ELEMENTS_WORTH_A_THREAD)
        threads++;
    return threads;
}

int ht_worker_run(struct ht_worker *worker, ht_subproblem *task, const void *context, int count,
                  size_t elements)
{
    struct batch batch = {
        task, context, count, elements / (size_t)count, ht_random(&worker->random), 0};

    return run_batch(worker, &batch);
}
