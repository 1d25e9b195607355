/* Real discovery and real affinity, with nothing described. Runs on fake hosts of 2 and 4 ranks. */
#include "fixture.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define HOSTS "AABBBB"

static bool os_refuses;

/* Takes the place of libc's, to play an operating system that forbids binding. */
int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset)
{
    if (!os_refuses)
        return (int)syscall(SYS_sched_setaffinity, pid, cpusetsize, cpuset);
    errno = EPERM;
    return -1;
}

static cpu_set_t binding(void)
{
    cpu_set_t cpus;

    assert_int_equal(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    return cpus;
}

static void bind_to(cpu_set_t cpus)
{
    assert_int_equal(sched_setaffinity(0, sizeof cpus, &cpus), 0);
}

/* At most so many of the processors, after passing over some. */
static cpu_set_t some_of(cpu_set_t cpus, int skipped, int count)
{
    for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus) && (++seen <= skipped || seen > skipped + count))
            CPU_CLR(cpu, &cpus);
    return cpus;
}

static void pairs_come_together_on_real_hosts(void **state)
{
    static const char *const modes[] = {"auto", "centralized", "distributed"};
    const struct graph graph = pairs(6, 10);
    (void)state;

    for (size_t i = 0; i < HT_COUNT(modes); i++) {
        for (enum form form = ADJACENT; form < FORM_COUNT; form++) {
            struct outcome outcome =
                reorder_and_inspect(WORLD, &graph, form, "hiertopo_mode", modes[i]);
            assert_int_equal(weight_between(&graph, &outcome, HOSTS), 0);
            assert_int_equal(outcome.report.between_hosts_before, 20);
        }
    }
}

/* Each host's ranks share two processors, as in a batch job's share of a node. */
static int share_two_processors(void **state)
{
    static cpu_set_t original;

    original = binding();
    *state = &original;
    bind_to(some_of(original, 0, 2));
    return 0;
}

static int restore_binding(void **state)
{
    os_refuses = false;
    bind_to(*(cpu_set_t *)*state);
    return 0;
}

static cpu_set_t shared_processors(void)
{
    cpu_set_t cpus = binding();

    if (CPU_COUNT(&cpus) < 2)
        skip();
    return cpus;
}

static hiertopo_reorder_report reorder_with_bind(const char *value)
{
    const struct graph graph = pairs(6, 1);

    return reorder_and_inspect(WORLD, &graph, ADJACENT, "hiertopo_bind", value).report;
}

static void assert_binding(cpu_set_t expected)
{
    cpu_set_t cpus = binding();

    assert_true(CPU_EQUAL(&cpus, &expected));
}

static void bind_spreads_ranks_over_their_allowed_set(void **state)
{
    const cpu_set_t allowed = shared_processors();
    const cpu_set_t first = some_of(allowed, 0, 1);
    int on_first[2] = {0};
    (void)state;

    assert_int_equal(reorder_with_bind("off").pinned, 0);
    assert_binding(allowed);

    hiertopo_reorder_report report = reorder_with_bind("on");
    assert_int_equal(report.pinned, 6);
    assert_int_equal(report.pins_refused, 0);

    cpu_set_t pinned = binding();
    on_first[HOSTS[rank_in(WORLD)] - 'A'] = CPU_EQUAL(&pinned, &first);
    assert_binding(CPU_EQUAL(&pinned, &first) ? first : some_of(allowed, 1, 1));
    MPI_Allreduce(MPI_IN_PLACE, on_first, 2, MPI_INT, MPI_SUM, WORLD);
    assert_int_equal(on_first[0], 1);
    assert_int_equal(on_first[1], 2);
}

static void bind_leaves_bound_ranks_alone(void **state)
{
    const cpu_set_t own = some_of(shared_processors(), 1 - rank_in(WORLD) % 2, 1);
    (void)state;

    bind_to(own);
    assert_int_equal(reorder_with_bind("on").pinned, 0);
    assert_binding(own);
}

static void a_refusal_is_reported_and_is_no_failure(void **state)
{
    const cpu_set_t allowed = shared_processors();
    (void)state;

    os_refuses = rank_in(WORLD) >= 4;
    hiertopo_reorder_report report = reorder_with_bind("on");
    assert_int_equal(report.pinned, 4);
    assert_int_equal(report.pins_refused, 2);
    assert_int_equal(report.between_hosts_after, 0);
    if (os_refuses)
        assert_binding(allowed);
}

#define binding_test(test)                                                                         \
    cmocka_unit_test_setup_teardown(test, share_two_processors, restore_binding)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_come_together_on_real_hosts),
        binding_test(bind_spreads_ranks_over_their_allowed_set),
        binding_test(bind_leaves_bound_ranks_alone),
        binding_test(a_refusal_is_reported_and_is_no_failure),
    };

    return run_mpi_tests(tests);
}
