/* Each rank aims at a GPU, and takes free cores in regions that widen from the GPU's own processors
 * to the node. Narrow regions are served first, so that no rank takes another's nearest cores. */
#include "launch/place/place.h"

#include "base/alloc.h"
#include "base/print.h"
#include "launch/cores.h"
#include "launch/place/bound.h"
#include "machine/devices/device.h"

#include <string.h>

/* A region is starved if the job has this many times less of it than of the node. */
#define STARVED 4

struct request {
    struct ht_cpuset home;   /* the processors of its GPU, or the node's */
    struct ht_cpuset region; /* where it looks now */
    int region_size;
    int width, lacking; /* cores */
};

/* The owner of a core that is left out for being slow. */
#define TOO_SLOW (-2)

struct placing {
    const struct ht_rank_width *widths;
    struct ht_host *host;
    struct ht_cores pool;
    struct request *requests; /* by rank */
    int *group;               /* room for all ranks */
};

/* To the smallest object that holds more; to the whole node at last. */
static void widen(const struct ht_node *node, struct ht_cpuset *region)
{
    int size = ht_cpuset_count(region);
    int best = HT_ABSENT;
    struct ht_objects around;

    ht_node_locate(node, region, &around);
    for (int kind = HT_PACKAGE; kind <= HT_PU; kind++)
        if (around.ids[kind] >= 0 && around.widths[kind] > size &&
            (best == HT_ABSENT || around.widths[kind] < around.widths[best]))
            best = kind;
    for (const struct ht_cpu *cpu = node->cpus; cpu < node->cpus + node->cpu_count; cpu++)
        if (best == HT_ABSENT || cpu->objects.ids[best] == around.ids[best])
            ht_cpuset_add(region, cpu->number);
    /* Nested NUMA nodes can be wider than the processors that carry their id. */
    if (ht_cpuset_count(region) == size)
        *region = node->cpuset;
}

/* The GPUs that all ranks may use, in the order of their cores, so that neighbouring ranks are near
 * each other. Counts them. */
static int list_gpus(struct placing *placing, bool with_cores_only, const struct ht_device *gpus[])
{
    const struct ht_node *node = placing->host->node;
    int count = 0;

    for (int d = 0; d < node->device_count; d++) {
        const struct ht_device *gpu = &node->devices[d];

        if (gpu->kind != HT_DEVICE_GPU ||
            ht_gpu_is_hidden(&placing->host->processes[0].place.hidden_gpus, gpu) ||
            (with_cores_only && ht_cores_count_free(&placing->pool, &gpu->local_cpus) == 0))
            continue;

        int position = ht_first_core(node, &gpu->local_cpus);
        int at = count++;
        for (; at > 0 && ht_first_core(node, &gpus[at - 1]->local_cpus) > position; at--)
            gpus[at] = gpus[at - 1];
        gpus[at] = gpu;
    }
    return count;
}

static bool see_the_same_gpus(const struct ht_host *host)
{
    for (int i = 1; i < host->count; i++)
        if (memcmp(&host->processes[i].place.hidden_gpus, &host->processes[0].place.hidden_gpus,
                   sizeof(struct ht_hidden_gpus)) != 0)
            return false;
    return true;
}

static int choose_homes(struct placing *placing)
{
    struct ht_host *host = placing->host;
    const struct ht_device *gpus[HT_MAX_GPUS];
    bool is_uniform = see_the_same_gpus(host);

    int gpu_count = list_gpus(placing, true, gpus);
    if (gpu_count < host->count)
        gpu_count = list_gpus(placing, false, gpus);
    for (int i = 0; i < host->count; i++)
        ht_process_place(host->node, &host->node->cpuset, &host->processes[i]);
    if (!is_uniform)
        HT_TRY(ht_devices_assign(host));
    for (int i = 0; i < host->count; i++) {
        int own = is_uniform ? HT_ABSENT : host->processes[i].place.gpu;

        if (is_uniform && gpu_count > 0)
            placing->requests[i].home = gpus[(int64_t)i * gpu_count / host->count]->local_cpus;
        else
            placing->requests[i].home =
                own == HT_ABSENT ? host->node->cpuset : host->node->devices[own].local_cpus;
    }
    return HIERTOPO_SUCCESS;
}

/* The cores of a region for each rank that is at home in it. */
static int share_of(struct placing *placing, const struct ht_cpuset *region)
{
    int ranks = 0;

    for (int i = 0; i < placing->host->count; i++)
        ranks += ht_cpuset_within(&placing->requests[i].home, region);
    return ranks ? ht_cores_count_free(&placing->pool, region) / ranks : 0;
}

static bool is_starved(struct placing *placing, const struct ht_cpuset *region)
{
    return (int64_t)STARVED * ht_cores_count_free(&placing->pool, region) *
               placing->host->node->cpu_count <
           (int64_t)placing->pool.count * ht_cpuset_count(region);
}

/* The most cores that every rank can have near its GPU. Equal ranks take equal times. */
static int widest_near_gpus(struct placing *placing, int widest)
{
    const struct ht_host *host = placing->host;

    for (int i = 0; i < host->count && widest > 1; i++) {
        struct ht_cpuset region = placing->requests[i].home;
        int share;

        while ((share = share_of(placing, &region)) == 0 || is_starved(placing, &region))
            widen(host->node, &region);
        widest = share < widest ? share : widest;
    }
    return widest;
}

static void take(struct placing *placing, const int ranks[], int count, int width)
{
    ht_cores_deal(&placing->pool, &placing->requests[*ranks].region, ranks, count, width);
    for (int i = 0; i < count; i++)
        placing->requests[ranks[i]].lacking -= width;
}

/* Serves the ranks that look where `first` does, and lack as much. Where several can be served in
 * full, the rest look further rather than be split. */
static void serve_group(struct placing *placing, int first)
{
    const struct request like = placing->requests[first];
    int free_count = ht_cores_count_free(&placing->pool, &like.region);
    int count = 1;

    placing->group[0] = first;
    for (int i = first + 1; i < placing->host->count; i++)
        if (placing->requests[i].lacking == like.lacking &&
            memcmp(&placing->requests[i].region, &like.region, sizeof like.region) == 0)
            placing->group[count++] = i;

    int served = free_count / like.lacking < count ? free_count / like.lacking : count;
    if (served == count || (served > 0 && like.lacking == like.width))
        take(placing, placing->group, served, like.lacking);
    else
        take(placing, placing->group, count, free_count / count);
    for (int i = 0; i < count; i++) {
        struct request *request = &placing->requests[placing->group[i]];

        if (request->lacking > 0)
            widen(placing->host->node, &request->region);
        request->region_size = ht_cpuset_count(&request->region);
    }
}

/* Within regions of one size the widest ranks come first. HT_ABSENT once all are served. */
static int next_to_serve(const struct placing *placing)
{
    const struct request *requests = placing->requests;
    int next = HT_ABSENT;

    for (int i = 0; i < placing->host->count; i++)
        if (requests[i].lacking > 0 &&
            (next == HT_ABSENT || requests[i].region_size < requests[next].region_size ||
             (requests[i].region_size == requests[next].region_size &&
              requests[i].width > requests[next].width)))
            next = i;
    return next;
}

/* As far as cores are to spare, leaves out the slowest, from the end. */
static void leave_out_slow_cores(struct ht_cores *pool, int spare)
{
    int fastest = 0;

    for (int c = 0; c < pool->count; c++) {
        pool->items[c].owner = HT_ABSENT;
        fastest = pool->items[c].cpus->speed > fastest ? pool->items[c].cpus->speed : fastest;
    }
    for (int speed = 0; speed < fastest; speed++)
        for (int c = pool->count - 1; c >= 0; c--)
            if (pool->items[c].cpus->speed == speed && spare-- > 0)
                pool->items[c].owner = TOO_SLOW;
}

/* `width` is for the ranks that ask for none. There are enough cores for all, so the whole node
 * serves whoever is left. */
static void serve_all(struct placing *placing, int width)
{
    int spare = placing->pool.count;

    for (int i = 0; i < placing->host->count; i++) {
        struct request *request = &placing->requests[i];

        request->region = request->home;
        request->region_size = ht_cpuset_count(&request->home);
        request->width = ht_cores_wanted(placing->widths[i]) ? request->width : width;
        request->lacking = request->width;
        spare -= request->width;
    }
    /* A width that we choose is the most that fits the caches, which takes all to choose from. */
    leave_out_slow_cores(&placing->pool, width > 1 ? 0 : spare);
    for (int first; (first = next_to_serve(placing)) != HT_ABSENT;)
        serve_group(placing, first);
}

/* Whether a rank spans several objects of the kind, and shares one of them with another rank. */
static bool straddles_another(const struct ht_cores *pool, enum ht_kind kind)
{
    const struct ht_core *end = pool->items + pool->count;

    for (const struct ht_core *core = pool->items; core < end; core++) {
        bool spans = false;
        bool shares = false;

        for (const struct ht_core *other = pool->items; core->owner >= 0 && other < end; other++) {
            bool is_beside = other->cpus->objects.ids[kind] == core->cpus->objects.ids[kind];

            spans = spans || (other->owner == core->owner && !is_beside);
            shares = shares || (other->owner != core->owner && other->owner >= 0 && is_beside);
        }
        if (spans && shares)
            return true;
    }
    return false;
}

/* Cores stay idle rather than let ranks straddle each other's caches or memory. */
static void serve_widest(struct placing *placing, int most)
{
    const struct ht_cores *pool = &placing->pool;
    int width = widest_near_gpus(placing, most);

    do
        serve_all(placing, width);
    while (--width > 0 &&
           (straddles_another(pool, HT_PACKAGE) || straddles_another(pool, HT_NUMA) ||
            straddles_another(pool, HT_L3) || straddles_another(pool, HT_CPUKIND)));
}

static void bind(struct placing *placing)
{
    struct ht_host *host = placing->host;

    for (int rank = 0; rank < host->count; rank++) {
        struct ht_cpuset binding = {0};

        for (const struct ht_core *core = placing->pool.items;
             core < placing->pool.items + placing->pool.count; core++)
            if (core->owner == rank)
                ht_core_add_to(core, &binding);
        ht_process_place(host->node, &binding, &host->processes[rank]);
    }
}

/* Sets the widths that follow if no rank gets more than `most` cores for its threads, and one that
 * asks for nothing gets one. Yields the cores that are then left. */
static int64_t limit_widths(struct placing *placing, int most)
{
    int64_t left = placing->pool.count;

    for (int i = 0; i < placing->host->count; i++) {
        const struct ht_rank_width asked = placing->widths[i];
        const int for_threads = asked.threads < most ? asked.threads : most;

        placing->requests[i].width = asked.cores ? asked.cores : for_threads ? for_threads : 1;
        left -= placing->requests[i].width;
    }
    return left;
}

static void serve(struct placing *placing)
{
    int most = placing->pool.count - placing->host->count + 1;
    int undecided = 0;
    int64_t left;

    while ((left = limit_widths(placing, most)) < 0)
        most--;
    for (int i = 0; i < placing->host->count; i++)
        undecided += !ht_cores_wanted(placing->widths[i]);

    const int share = undecided ? 1 + (int)left / undecided : 0;
    (undecided == placing->host->count ? serve_widest : serve_all)(placing, share);
}

static int place(struct placing *placing, const struct ht_cpuset *allowed)
{
    int count = placing->host->count;

    if (!ht_cpuset_overlaps(allowed, &placing->host->node->cpuset))
        return ht_fail(HIERTOPO_ERR_ARG, "the job may use no processor of the node");
    HT_TRY(ht_cores_list(placing->host->node, allowed, &placing->pool));
    HT_TRY(ht_cores_divide(&placing->pool, count));
    HT_TRY(HT_ALLOC(placing->requests, count));
    HT_TRY(HT_ALLOC(placing->group, count));

    int exact = 0;
    for (int i = 0; i < count; i++)
        exact = placing->widths[i].cores > exact ? placing->widths[i].cores : exact;
    if (limit_widths(placing, 1) < 0)
        return ht_fail(HIERTOPO_ERR_ARG,
                       "%d rank%s cannot have %d cores each: the job's cores on this node allow %d",
                       count, ht_plural(count), exact, placing->pool.count / count);
    HT_TRY(choose_homes(placing));
    serve(placing);
    bind(placing);
    return HIERTOPO_SUCCESS;
}

int ht_place_ranks(struct ht_host *host, const struct ht_cpuset *allowed,
                   const struct ht_rank_width widths[])
{
    struct placing placing = {.widths = widths, .host = host};

    int status = host->count > 0 ? place(&placing, allowed) : HIERTOPO_SUCCESS;
    ht_cores_free(&placing.pool);
    free(placing.requests);
    free(placing.group);
    return status;
}

bool ht_share_one_binding(const struct ht_host *host)
{
    const struct ht_process *all = host->processes;

    for (int i = 1; i < host->count; i++)
        if (memcmp(&all[i].cpus, &all[0].cpus, sizeof all->cpus) != 0)
            return false;
    return true;
}

int ht_threads_wanted(void)
{
    const char *text = getenv("OMP_NUM_THREADS");
    long threads = text ? strtol(text, NULL, 10) : 0;

    /* torchrun sets 1 where the user has set nothing, and its workers have other threads too. */
    if (threads == 1 && getenv("TORCHELASTIC_RUN_ID"))
        return 0;
    return threads < 0 ? 0 : threads > HT_MAX_CPUS ? HT_MAX_CPUS : (int)threads;
}
