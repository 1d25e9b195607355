/* Two threads construct on different communicators at once, and get what one thread gets. */
#include "constructors.h"

#include <pthread.h>

#define ROUNDS 2

struct worker {
    MPI_Comm comm;
    bool backwards;
    int failures;
    int results[64];
};

static void *work(void *argument)
{
    struct worker *worker = argument;

    for (size_t step = 0; step < ROUNDS * constructor_count; step++) {
        size_t i = step % constructor_count;
        if (worker->backwards)
            i = constructor_count - 1 - i;
        worker->failures += construct(&constructors[i], worker->comm, &worker->results[i]) != 0;
    }
    return NULL;
}

static void two_threads_agree_with_one(void **state)
{
    struct worker workers[2] = {{.backwards = false}, {.backwards = true}};
    pthread_t other;
    (void)state;

    assert_true(constructor_count <= HT_COUNT(workers->results));
    describe_cluster();
    for (int i = 0; i < 2; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
    assert_int_equal(pthread_create(&other, NULL, work, &workers[1]), 0);
    work(&workers[0]);
    pthread_join(other, NULL);
    assert_int_equal(workers[0].failures + workers[1].failures, 0);

    for (size_t i = 0; i < constructor_count; i++) {
        int alone;
        assert_success(construct(&constructors[i], MPI_COMM_WORLD, &alone));
        if (workers[0].results[i] != alone || workers[1].results[i] != alone)
            fail_msg("%s differs between threads", constructors[i].name);
    }
    for (int i = 0; i < 2; i++)
        MPI_Comm_free(&workers[i].comm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_threads_agree_with_one)};
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    if (provided != MPI_THREAD_MULTIPLE) {
        MPI_Finalize();
        return 77; /* skipped */
    }
    return end_mpi(cmocka_run_group_tests(tests, NULL, NULL));
}
