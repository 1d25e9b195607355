/* How the time to group a described job grows with its ranks, against sorting as many numbers.
 *
 *     bench_split [NODE]
 *
 * NODE, as HIERTOPO_NODE takes it, has processors 0 to 63. With devices, their hints are timed too.
 */
#include "support/support.h"

#include "base/alloc.h"
#include "launch/describe.h"
#include "machine/hints/groups.h"

#include <stdio.h>
#include <time.h>

#define RANKS_PER_HOST 64
#define HOSTS_PER_SWITCH 16
#define REPEATS 3
#define SIZE_COUNT 4

static const int sizes[SIZE_COUNT] = {1 << 14, 1 << 16, 1 << 18, 1 << 20};

static const struct {
    const char *hint;
    bool on_torus;
} rows[] = {
    {"socket", false},
    {"gpu", false},
    {"nic", false},
    {"pci", false},
    {"auto", false},
    {"switch_level:1", false},
    {"subcomm_min_size:100", false},
    {"torus_dimension:1", true},
    {"subcomm_min_size:100", true},
};

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static FILE *open_scratch(const char *name, const char **path)
{
    *path = scratch_file(name, "");

    FILE *file = fopen(*path, "w");
    if (!file)
        stop_test("cannot write %s", *path);
    return file;
}

/* Round-robin, so that no group is a run of ranks. */
static const char *write_placement(int size)
{
    const char *path;
    FILE *file = open_scratch("placement", &path);
    int hosts = size / RANKS_PER_HOST;

    for (int rank = 0; rank < size; rank++)
        fprintf(file, "n%d %d\n", rank % hosts, rank / hosts);
    fclose(file);
    return path;
}

static const char *write_network(int size, bool torus)
{
    const char *path;
    FILE *file = open_scratch("network", &path);
    int hosts = size / RANKS_PER_HOST;

    if (torus) {
        fprintf(file, "TorusName=t Dims=8x8x%d Nodes=n[0-%d]\n", hosts / 64, hosts - 1);
    } else {
        for (int host = 0; host < hosts; host += HOSTS_PER_SWITCH)
            fprintf(file, "SwitchName=s%d Nodes=n[%d-%d]\n", host / HOSTS_PER_SWITCH, host,
                    host + HOSTS_PER_SWITCH - 1);
        fprintf(file, "SwitchName=top Switches=s[0-%d]\n", hosts / HOSTS_PER_SWITCH - 1);
    }
    fclose(file);
    return path;
}

/* From the files to the groups, as `hiertopo split` does it. Returns how many there are. */
static int group(const struct ht_hint *hint, const struct ht_options *options)
{
    hiertopo_machine *machine;
    struct ht_verdict *verdicts;
    int count = 0;

    assert_success(ht_machine_describe(NULL, options, ht_hint_needs_devices(hint), &machine));
    assert_success(HT_ALLOC(verdicts, machine->size));
    assert_success(ht_group_machine(hint, machine, verdicts));
    for (int rank = 0; rank < machine->size; rank++)
        count += verdicts[rank].color == rank;
    free(verdicts);
    hiertopo_machine_free(machine);
    return count;
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static double time_sorting(int size)
{
    uint64_t seed = 1;
    int *numbers;

    assert_success(HT_ALLOC(numbers, size));
    random_permutation(&seed, size, numbers);

    double start = cpu_seconds();
    qsort(numbers, (size_t)size, sizeof *numbers, compare_ints);
    free(numbers);
    return cpu_seconds() - start;
}

static void keep_least(double *least, double seconds)
{
    if (*least == 0 || seconds < *least)
        *least = seconds;
}

static void print_row(const char *name, const char *where, int groups, const double seconds[],
                      const double sorting[])
{
    int last = SIZE_COUNT - 1;

    printf("| `%s`%s | %d |", name, where, groups);
    for (int i = 0; i < SIZE_COUNT; i++)
        printf(" %.2f |", seconds[i] / sizes[i] * 1e6);
    printf(" %.2f | %.1f |\n", seconds[last] / sizes[last] / (seconds[0] / sizes[0]),
           seconds[last] / sorting[last]);
    fflush(stdout);
}

static void time_row(size_t row, const char *node, const double sorting[])
{
    double seconds[SIZE_COUNT] = {0};
    struct ht_options options;
    struct ht_hint hint;
    int groups = 0;

    assert_success(ht_hint_parse(rows[row].hint, &hint));
    if (!node && ht_hint_needs_devices(&hint))
        return;
    assert_success(ht_options_resolve(NULL, &options));
    snprintf(options.node, sizeof options.node, "%s", node ? node : "pack:2 l3:4 core:8 pu:1");
    for (int i = 0; i < SIZE_COUNT; i++) {
        snprintf(options.placement, sizeof options.placement, "%s", write_placement(sizes[i]));
        snprintf(options.network, sizeof options.network, "%s",
                 write_network(sizes[i], rows[row].on_torus));
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            double start = cpu_seconds();
            groups = group(&hint, &options);
            keep_least(&seconds[i], cpu_seconds() - start);
        }
    }
    print_row(rows[row].hint, rows[row].on_torus ? ", torus" : "", groups, seconds, sorting);
}

int main(int argc, char *argv[])
{
    double sorting[SIZE_COUNT] = {0};

    puts("CPU microseconds a rank\n\n"
         "| hint | groups | 16,384 | 65,536 | 262,144 | 1,048,576 | growth | to `qsort` |\n"
         "| --- | --- | --- | --- | --- | --- | --- | --- |");
    for (int i = 0; i < SIZE_COUNT; i++)
        for (int repeat = 0; repeat < REPEATS; repeat++)
            keep_least(&sorting[i], time_sorting(sizes[i]));
    print_row("qsort", "", 0, sorting, sorting);
    for (size_t row = 0; row < HT_COUNT(rows); row++)
        time_row(row, argc > 1 ? argv[1] : NULL, sorting);
    return 0;
}
