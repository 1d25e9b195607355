/* The library as a guest in a program with floating-point traps, its own rounding, and a thread
 * with a small stack. Runs on 8 ranks. */
#include "fixture.h"

#include <fenv.h>
#include <pthread.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD
#define MARKET "%%MatrixMarket matrix coordinate real general\n4 4 2\n"
#define DEEP_SLOTS 130
#define TRAPS (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW)

#if defined(__SANITIZE_ADDRESS__) || defined(HT_CHECK_INVARIANTS)
#define STACK_SIZE (512 << 10) /* unoptimized or guarded frames are larger */
#else
#define STACK_SIZE (128 << 10)
#endif

/* MPICH 4.0 has a single frame of 128 KiB. */
static size_t stack_for_mpi = 136 << 10;

struct visit {
    int (*call)(const char *text);
    const char *text;
    int status;
    bool is_undisturbed;
};

static void *host_call(void *argument)
{
    struct visit *visit = argument;

    fesetenv(FE_DFL_ENV);
    fesetround(FE_UPWARD);
    feenableexcept(TRAPS);

    const int traps = fegetexcept(); /* some processors have none */
    visit->status = visit->call(visit->text);
    visit->is_undisturbed =
        fegetexcept() == traps && !fetestexcept(FE_ALL_EXCEPT) && fegetround() == FE_UPWARD;
    return NULL;
}

static void check(int call(const char *), const char *text, int expected)
{
    struct visit visit = {.call = call, .text = text};
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes,
                              STACK_SIZE + stack_for_mpi); /* no matter if the system needs more */
    pthread_attr_setguardsize(&attributes, 1 << 20); /* a large frame would leap over one page */
    assert_int_equal(pthread_create(&thread, &attributes, host_call, &visit), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    if (visit.status != expected || !visit.is_undisturbed)
        stop_test("'%s': %s, and the environment is %s", text, hiertopo_strerror(visit.status),
                  visit.is_undisturbed ? "as it was" : "changed");
}

static int reorder_rings(const char *mode)
{
    const int next = rank_in(WORLD) / 4 * 4 + (rank_in(WORLD) + 1) % 4;
    MPI_Info info = info_with("hiertopo_mode", mode);
    int new_rank;

    int status = hiertopo_reorder_compute(WORLD, 1, &next, NULL, info, &new_rank, NULL);
    MPI_Info_free(&info);
    return status;
}

/* With fewer cells than ranks, which takes the most stack. */
static int reorder_grid(const char *mode)
{
    MPI_Info info = info_with("hiertopo_mode", mode);
    int new_rank;

    int status = hiertopo_reorder_cart_compute(WORLD, 2, (int[]){2, 3}, (int[]){0, 1}, NULL, info,
                                               &new_rank, NULL);
    MPI_Info_free(&info);
    return status;
}

static int look_at_machine(const char *hint)
{
    hiertopo_machine *machine = NULL;
    hiertopo_device gpu = {.size = sizeof gpu}, nic = {.size = sizeof nic};
    hiertopo_hier *hier = NULL;
    MPI_Comm part = MPI_COMM_NULL;

    int status = hiertopo_machine_discover(WORLD, MPI_INFO_NULL, &machine);
    status = status ? status : hiertopo_split_by_hint(WORLD, hint, 0, MPI_INFO_NULL, &part);
    status = status ? status : hiertopo_hier_comm(WORLD, NULL, MPI_INFO_NULL, &hier);
    status = status ? status : hiertopo_device_assign(WORLD, MPI_INFO_NULL, &gpu, &nic);
    hiertopo_machine_free(machine);
    hiertopo_hier_free(&hier);
    if (part != MPI_COMM_NULL)
        MPI_Comm_free(&part);
    return status;
}

static void collective_calls_disturb_nothing(void **state)
{
    static const char *const modes[] = {"centralized", "node", "distributed", "hosts"};
    (void)state;

    setenv("HIERTOPO_OBJECTIVE", "time", 1);
    for (size_t i = 0; i < 2 * HT_COUNT(modes); i++) {
        if (i % 2)
            describe_hosts(TWO_BY_FOUR, "ABABABAB");
        else
            describe(NULL, NULL);
        check(reorder_rings, modes[i / 2], HIERTOPO_SUCCESS);
        check(reorder_grid, modes[i / 2], HIERTOPO_SUCCESS);
        if (i < 2)
            check(look_at_machine, "host", HIERTOPO_SUCCESS);
    }
}

static const char *placement, *traffic;

static int plan(const char *option)
{
    hiertopo_map_options options = {.size = sizeof options, .objective = HIERTOPO_OBJECTIVE_TIME};
    hiertopo_machine *machine = NULL;
    hiertopo_graph *graph = NULL;
    hiertopo_slots *slots = NULL;
    char *svg = NULL;
    int mapping[4];

    int status = hiertopo_machine_read(
        placement, (const char *[]){"node=" TWO_BY_FOUR, option, NULL}, &machine);
    status = status ? status : hiertopo_machine_slots(machine, &slots);
    status = status ? status : hiertopo_traffic_read(traffic, NULL, &graph);
    status = status ? status : hiertopo_map(graph, slots, &options, mapping, NULL);
#ifdef HT_HAVE_SCOTCH
    options.mapper = "scotch";
    status = status ? status : hiertopo_map(graph, slots, &options, mapping, NULL);
#endif
    status = status ? status : hiertopo_traffic_draw(graph, slots, mapping, NULL, 1, &svg);
    free(svg);
    hiertopo_graph_free(graph);
    hiertopo_slots_free(slots);
    hiertopo_machine_free(machine);
    return status;
}

/* A ladder, or with `diagonals` no grid, on a tree that sheds two slots at each of 64 levels. */
static int map_deep_tree(const char *diagonals)
{
    static int ids[DEEP_SLOTS][64], sources[2 * DEEP_SLOTS], destinations[2 * DEEP_SLOTS];
    const hiertopo_map_options options = {.size = sizeof options, .threads = 4};
    hiertopo_graph *graph = NULL;
    hiertopo_slots *slots = NULL;
    int mapping[DEEP_SLOTS];
    int64_t costs[64];

    for (int level = 0; level < 64; level++) {
        costs[level] = 64 - level;
        for (int slot = 0; slot < DEEP_SLOTS; slot++)
            ids[slot][level] = slot / 2 == level;
    }
    for (int e = 0; e < 2 * DEEP_SLOTS; e++) {
        sources[e] = e / 2;
        destinations[e] = e % 2        ? (e / 2 + 2) % DEEP_SLOTS
                          : *diagonals ? e * 7 % DEEP_SLOTS
                                       : e / 2 ^ 1;
    }

    int status =
        hiertopo_graph_create(DEEP_SLOTS, 2 * DEEP_SLOTS, sources, destinations, NULL, &graph);
    status = status ? status : hiertopo_slots_create(DEEP_SLOTS, 64, costs, *ids, &slots);
    status = status ? status : hiertopo_map(graph, slots, &options, mapping, NULL);
    hiertopo_graph_free(graph);
    hiertopo_slots_free(slots);
    return status;
}

static void planning_disturbs_nothing(void **state)
{
    (void)state;

    stack_for_mpi = 0;
    describe(NULL, NULL);
    placement = scratch_file("job", "A 0\nB 0\nA 4\nB 4\n");
    traffic = scratch_file("edges", MARKET "1 2 0.1\n3 4 1e9\n");
    check(map_deep_tree, "", HIERTOPO_SUCCESS);
    check(map_deep_tree, "diagonals", HIERTOPO_SUCCESS);
    check(plan, "rates=host=12.3G", HIERTOPO_SUCCESS);
    check(plan, "rates=host=1e999", HIERTOPO_ERR_OPTION);
    check(plan, "rates=host=nan", HIERTOPO_ERR_OPTION);
    traffic = scratch_file("edges", MARKET "1 2 1e999\n3 4 nan\n");
    check(plan, "rates=host=1G", HIERTOPO_ERR_FILE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collective_calls_disturb_nothing),
        cmocka_unit_test(planning_disturbs_nothing),
    };
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    if (rank_in(WORLD) != 0 && !freopen("/dev/null", "w", stdout))
        abort();
    return end_mpi(cmocka_run_group_tests(tests, NULL, NULL));
}
