/* The core without MPI, from several threads at once. CI also runs this under ThreadSanitizer. */
#include "support/support.h"

#include "launch/describe.h"

#include <hiertopo/tree.h>
#include <pthread.h>
#include <string.h>

#define WORKERS 4
#define HOSTS 16
#define SIZE (HOSTS * 32)
#define EDGES (3 * SIZE)

static const char *const mappers[] = {
    "greedy",
#ifdef HT_HAVE_SCOTCH
    "scotch",
#endif
};

static struct ht_options options;
static hiertopo_graph *graph;

struct worker {
    pthread_t thread;
    int number;
    int status;
    int mappings[HT_COUNT(mappers)][SIZE];
    char message[HT_MESSAGE_SIZE];
};

static int keep_order(const hiertopo_graph *unused_graph, const hiertopo_slots *slots,
                      const hiertopo_map_options *unused_options, int mapping[], void *context)
{
    (void)unused_graph, (void)slots, (void)unused_options, (void)mapping, (void)context;
    return HIERTOPO_SUCCESS;
}

static int map_described_job(struct worker *worker)
{
    hiertopo_machine *machine;
    hiertopo_slots *slots = NULL;

    int status = ht_machine_describe(NULL, &options, true, &machine);
    if (status == HIERTOPO_SUCCESS)
        status = hiertopo_machine_slots(machine, &slots);
    for (size_t i = 0; status == HIERTOPO_SUCCESS && i < HT_COUNT(mappers); i++) {
        const hiertopo_map_options how = {
            .size = sizeof how, .mapper = mappers[i], .threads = worker->number + 1};
        status = hiertopo_map(graph, slots, &how, worker->mappings[i], NULL);
    }
    hiertopo_slots_free(slots);
    hiertopo_machine_free(machine);
    return status;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct ht_node node;
    hiertopo_tree *tree;
    char name[16];

    snprintf(name, sizeof name, "mapper%d", worker->number);
    worker->status = ht_node_discover(false, &node);
    ht_node_free(&node);
    worker->status |= hiertopo_mapper_register(name, keep_order, NULL);
    worker->status |= map_described_job(worker);
    hiertopo_tree_knomial(4, 2, 0, 1000 + worker->number, &tree);
    snprintf(worker->message, sizeof worker->message, "%s", hiertopo_last_error());
    return NULL;
}

static void describe_job(void)
{
    static char placement[SIZE * 16];
    int sources[EDGES];
    int destinations[EDGES];
    uint64_t seed = 1;
    char *end = placement;

    for (int rank = 0; rank < SIZE; rank++)
        end += snprintf(end, 16, "n%d %d\n", rank % HOSTS, rank / HOSTS);
    setenv("HIERTOPO_NODE", "pack:2 l3:4 core:4 pu:1", 1);
    setenv("HIERTOPO_PLACEMENT", scratch_file("job", placement), 1);
    setenv("HIERTOPO_NETWORK", scratch_file("torus", "TorusName=t Dims=4x4 Nodes=n[0-15]"), 1);
    assert_success(ht_options_resolve(NULL, &options));

    for (int e = 0; e < EDGES; e++) {
        sources[e] = e % SIZE;
        destinations[e] = random_below(&seed, SIZE);
    }
    assert_success(hiertopo_graph_create(SIZE, EDGES, sources, destinations, NULL, &graph));
}

static void threads_get_equal_results_and_their_own_messages(void **state)
{
    static struct worker workers[WORKERS];
    (void)state;

    describe_job();
    for (int i = 0; i < WORKERS; i++) {
        workers[i].number = i;
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < WORKERS; i++) {
        char own[16];

        pthread_join(workers[i].thread, NULL);
        snprintf(own, sizeof own, "%d", 1000 + i);
        assert_int_equal(workers[i].status, HIERTOPO_SUCCESS);
        assert_non_null(strstr(workers[i].message, own));
        assert_memory_equal(workers[i].mappings, workers[0].mappings, sizeof workers->mappings);
    }
    hiertopo_graph_free(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_get_equal_results_and_their_own_messages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
