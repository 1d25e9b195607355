#include "launch/place/cores.h"

#include "base/alloc.h"

static int compare_cpus(const void *left, const void *right)
{
    const struct ht_cpu *a = left;
    const struct ht_cpu *b = right;

    if (a->package_index != b->package_index)
        return a->package_index - b->package_index;
    return a->core_index != b->core_index ? a->core_index - b->core_index : a->number - b->number;
}

static bool starts_core(const struct ht_cpu cpus[], int index)
{
    return index == 0 || cpus[index].core_index < 0 ||
           cpus[index].core_index != cpus[index - 1].core_index;
}

/* What one of `parts` gets of `total`, where the remainder is spread evenly. */
static int portion(int total, int parts, int index)
{
    return (int)((int64_t)(index + 1) * total / parts - (int64_t)index * total / parts);
}

/* Every core gets a rank before any gets two. */
static void list_threads(struct ht_core_pool *pool, int cpu_count, int core_count, int rank_count)
{
    for (int i = 0, spare = 0; i < cpu_count; i++) {
        int turns = rank_count > cpu_count ? portion(rank_count, cpu_count, i)
                    : starts_core(pool->cpus, i)
                        ? 1
                        : portion(rank_count - core_count, cpu_count - core_count, spare++);

        while (turns-- > 0)
            pool->cores[pool->count++] = (struct ht_core_share){&pool->cpus[i], 1, HT_ABSENT};
    }
}

static void list_cores(struct ht_core_pool *pool, int cpu_count)
{
    for (int i = 0; i < cpu_count; i++) {
        if (starts_core(pool->cpus, i))
            pool->cores[pool->count++] = (struct ht_core_share){&pool->cpus[i], 0, HT_ABSENT};
        pool->cores[pool->count - 1].cpu_count++;
    }
}

int ht_core_pool_create(const struct ht_node *node, const struct ht_cpuset *allowed, int rank_count,
                        struct ht_core_pool *pool)
{
    int room = rank_count > node->cpu_count ? rank_count : node->cpu_count;
    int cpu_count = 0;
    int core_count = 0;

    *pool = (struct ht_core_pool){0};
    HT_TRY(HT_ALLOC(pool->cpus, node->cpu_count));
    HT_TRY(HT_ALLOC(pool->cores, room));
    HT_TRY(HT_ALLOC(pool->free, room));
    for (int i = 0; i < node->cpu_count; i++)
        if (ht_cpuset_has(allowed, node->cpus[i].number))
            pool->cpus[cpu_count++] = node->cpus[i];
    qsort(pool->cpus, (size_t)cpu_count, sizeof *pool->cpus, compare_cpus);
    for (int i = 0; i < cpu_count; i++)
        core_count += starts_core(pool->cpus, i);
    if (rank_count > core_count)
        list_threads(pool, cpu_count, core_count, rank_count);
    else
        list_cores(pool, cpu_count);
    return HIERTOPO_SUCCESS;
}

void ht_core_pool_free(struct ht_core_pool *pool)
{
    free(pool->cpus);
    free(pool->cores);
    free(pool->free);
}

int ht_core_pool_list(struct ht_core_pool *pool, const struct ht_cpuset *region)
{
    int count = 0;

    for (struct ht_core_share *core = pool->cores; core < pool->cores + pool->count; core++)
        if (core->owner == HT_ABSENT && ht_cpuset_has(region, core->cpus->number))
            pool->free[count++] = core;
    return count;
}

/* Cores in the order of the hardware, to be cut into the objects of one kind. */
struct run {
    struct ht_core_share *const *cores;
    int count;
    enum ht_kind kind;
};

static int end_of_object(const struct run *run, int start)
{
    int end = start + 1;

    while (end < run->count && run->cores[end]->cpus->objects.ids[run->kind] ==
                                   run->cores[start]->cpus->objects.ids[run->kind])
        end++;
    return end;
}

/* How many ranks fit if none leaves its object; with a width of 0, how many objects there are. */
static int capacity(const struct run *run, int width)
{
    int ranks = 0;

    for (int start = 0, end; start < run->count; start = end) {
        end = end_of_object(run, start);
        ranks += width ? (end - start) / width : 1;
    }
    return ranks;
}

/* The kind that cuts the cores into the fewest parts, since kinds nest differently from one machine
 * to the next. If none cuts them, any will do. */
static enum ht_kind outermost_cut(struct run run)
{
    enum ht_kind best = HT_PU;
    int fewest = run.count + 1;

    for (run.kind = HT_PACKAGE; run.kind <= HT_CPUKIND; run.kind++) {
        int parts = capacity(&run, 0);

        if (parts > 1 && parts < fewest) {
            best = run.kind;
            fewest = parts;
        }
    }
    return best;
}

/* For ranks that cannot keep to one object each: each starts a new one while cores are to spare. */
static void deal_across(const struct run *run, const int ranks[], int rank_count, int width)
{
    for (int i = 0, next = 0; i < rank_count; i++) {
        int boundary = next > 0 ? end_of_object(run, next - 1) : 0;

        if (boundary - next < width && run->count - boundary >= (rank_count - i) * width)
            next = boundary;
        for (int end = next + width; next < end; next++)
            run->cores[next]->owner = ranks[i];
    }
}

void ht_cores_deal(struct ht_core_share *const cores[], int core_count, const int ranks[],
                   int rank_count, int width)
{
    struct run run = {cores, core_count, HT_PU};

    if (rank_count == 0)
        return;
    run.kind = outermost_cut(run);

    int64_t room = capacity(&run, width);
    if (room < rank_count || capacity(&run, 0) == 1) {
        deal_across(&run, ranks, rank_count, width);
        return;
    }
    /* Each object gets its part of the ranks, rounded so that the first ones are used first. */
    for (int start = 0, end, passed = 0, dealt = 0; start < core_count; start = end) {
        end = end_of_object(&run, start);
        passed += (end - start) / width;

        int due = (int)((passed * (int64_t)rank_count + room - 1) / room);
        ht_cores_deal(cores + start, end - start, ranks + dealt, due - dealt, width);
        dealt = due;
    }
}
