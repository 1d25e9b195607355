#include "map/greedy/worker.h"

#include "base/alloc.h"
#include "map/greedy/random.h"

#include <pthread.h>
#include <stdbool.h>

/* Less work than this is done sooner than a thread starts. */
#define ELEMENTS_WORTH_A_THREAD 2048

struct batch {
    ht_task *task;
    const void *context;
    int begin, end;
    size_t elements;
    uint64_t seed;
};

struct helper {
    struct ht_worker worker;
    struct batch batch;
    int status;
};

int ht_worker_open(struct ht_worker *worker)
{
    int status = ht_arena_open(&worker->arena);

    if (status == HIERTOPO_SUCCESS && HT_ALLOC(worker->queues, 2)) {
        ht_arena_close(&worker->arena);
        return HIERTOPO_ERR_NOMEM;
    }
    return status;
}

void ht_worker_close(struct ht_worker *worker)
{
    ht_arena_close(&worker->arena);
    free(worker->queues);
}

static int run_in_turn(struct ht_worker *worker, const struct batch *batch)
{
    const struct ht_worker before = *worker;
    int status = HIERTOPO_SUCCESS;

    for (int i = batch->begin; i < batch->end && status == HIERTOPO_SUCCESS; i++) {
        uint64_t seed = batch->seed + (uint64_t)i;
        worker->random = ht_random(&seed);
        status = batch->task(worker, batch->context, i);
        *worker = before;
    }
    return status;
}

static int run_batch(struct ht_worker *worker, struct batch batch);

static void *help(void *argument)
{
    struct helper *helper = argument;

    helper->status = ht_worker_open(&helper->worker);
    if (helper->status == HIERTOPO_SUCCESS) {
        helper->status = run_batch(&helper->worker, helper->batch);
        ht_worker_close(&helper->worker);
    }
    return NULL;
}

/* Hands half of the tasks and half of the threads to a new thread. */
static int run_batch(struct ht_worker *worker, struct batch batch)
{
    if (worker->threads < 2 || batch.end - batch.begin < 2 ||
        batch.elements < ELEMENTS_WORTH_A_THREAD)
        return run_in_turn(worker, &batch);

    struct helper helper = {{.plan = worker->plan, .threads = worker->threads / 2}, batch, 0};
    pthread_t thread;

    helper.batch.begin = batch.end - (batch.end - batch.begin) / 2;
    helper.batch.elements /= 2;
    if (pthread_create(&thread, NULL, help, &helper) != 0)
        return run_in_turn(worker, &batch);

    int threads = worker->threads;
    worker->threads -= threads / 2;
    batch.end -= (batch.end - batch.begin) / 2;
    batch.elements /= 2;
    int status = run_batch(worker, batch);
    worker->threads = threads;
    pthread_join(thread, NULL);
    if (status == HIERTOPO_SUCCESS && helper.status != HIERTOPO_SUCCESS)
        return ht_fail(helper.status, "out of memory in a thread of the mapper 'greedy'");
    return status;
}

int ht_worker_run(struct ht_worker *worker, ht_task *task, const void *context, int count,
                  size_t elements)
{
    return run_batch(worker,
                     (struct batch){task, context, 0, count, elements, ht_random(&worker->random)});
}
