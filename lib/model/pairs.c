#include "model/pairs.h"

#include "base/alloc.h"
#include "base/integers.h"
#include "model/algorithms.h"

#include <limits.h>
#include <math.h>

/* However many pairs that makes, a smaller sample would say too little. */
#define LEAST_SAMPLE 4

struct walk {
    struct ht_visitors to;
    const struct ht_rank_group *group; /* whose positions stand for ranks; NULL for the world */
    struct ht_volume *sums;            /* room for one for each rank, all zero */
    int *order;                        /* likewise, of any values */
    bool bcast_doubles;
};

/* One position and `count` others, which go round the end of a group. */
struct fan {
    int hub;
    int first, stride, count;
    bool inward;
};

static enum ht_algorithm algorithm_of(const struct ht_collective *collective)
{
    return ht_mpi_algorithm(collective->kind, collective->bytes / collective->calls);
}

static bool joins_all_pairs(const struct ht_collective *collective)
{
    return algorithm_of(collective) >= HT_DOUBLED_BLOCKS;
}

static int slot_of(const struct walk *walk, int position)
{
    const int rank = walk->group ? walk->group->members[position] : position;

    return walk->to.mapping ? walk->to.mapping[rank] : rank;
}

static int visit(const struct walk *walk, int source, int destination, struct ht_volume volume)
{
    return walk->to.pair(walk->to.context, slot_of(walk, source), slot_of(walk, destination),
                         volume);
}

static int too_much(void)
{
    return ht_fail(HIERTOPO_ERR_LIMIT, "the traffic adds up to more than 2^63 - 1");
}

/* How many of `count` peers sample `s` stands for. */
static int64_t stretch(int64_t s, int64_t sample, int64_t count)
{
    return (s + 1) * count / sample - s * count / sample;
}

static int multiply(struct ht_volume each, int64_t times, struct ht_volume *product)
{
    if (__builtin_mul_overflow(each.bytes, times, &product->bytes) ||
        __builtin_mul_overflow(each.messages, times, &product->messages))
        return too_much();
    return HIERTOPO_SUCCESS;
}

/* Samples are random: a regular one would be a pattern that the mapper could gain from, and the
 * program not. This one has a peer from each of equal stretches. */
static int visit_fan(const struct walk *walk, struct fan fan, struct ht_volume each)
{
    int64_t sample = fan.count < walk->to.most_peers ? fan.count : walk->to.most_peers;
    uint64_t random = ht_hash_pair(fan.hub, fan.first);

    for (int64_t s = 0; s < sample; s++) {
        struct ht_volume volume = each;
        int64_t index = s;

        if (sample < fan.count) {
            int64_t length = stretch(s, sample, fan.count);

            random = ht_hash(random);
            index = s * fan.count / sample + (int64_t)(random % (uint64_t)length);
            HT_TRY(multiply(each, length, &volume));
        }

        int peer = (int)(fan.first + index * fan.stride);
        if (walk->group && peer >= walk->group->size)
            peer -= walk->group->size;
        HT_TRY(fan.inward ? visit(walk, peer, fan.hub, volume)
                          : visit(walk, fan.hub, peer, volume));
    }
    return HIERTOPO_SUCCESS;
}

/* What a rank sends to itself must not enter a sample. */
static int visit_flow(const struct walk *walk, const struct ht_flow *flow)
{
    struct fan fan = {flow->source, flow->first, flow->stride, flow->count, false};
    int offset = flow->source - flow->first;

    if (offset >= 0 && offset % flow->stride == 0 && offset / flow->stride < flow->count) {
        fan.count = offset / flow->stride;
        HT_TRY(visit_fan(walk, fan, flow->volume));
        fan.first = flow->source + flow->stride;
        fan.count = flow->count - fan.count - 1;
    }
    return visit_fan(walk, fan, flow->volume);
}

static int visit_others(const struct walk *walk, int hub, bool inward, struct ht_volume each)
{
    return visit_fan(walk, (struct fan){hub, hub + 1, 1, walk->group->size - 1, inward}, each);
}

/* Random rings through all members, so that each also receives what it should. */
static int sample_all_to_all(const struct walk *walk, struct ht_volume each)
{
    const int size = walk->group->size;
    uint64_t random = ht_hash_pair(walk->group->members[0], walk->group->members[size - 1]);
    int *ring = walk->order;

    for (int s = 0; s < walk->to.most_peers; s++) {
        struct ht_volume volume;

        HT_TRY(multiply(each, stretch(s, walk->to.most_peers, size - 1), &volume));
        for (int i = 0; i < size; i++) {
            random = ht_hash(random);

            int place = (int)(random % (uint64_t)(i + 1));
            ring[i] = ring[place];
            ring[place] = i;
        }
        for (int i = 0; i < size; i++)
            HT_TRY(visit(walk, ring[i], ring[(i + 1) % size], volume));
    }
    return HIERTOPO_SUCCESS;
}

static int visit_all_to_all(const struct walk *walk, struct ht_volume each)
{
    if (walk->to.all_pairs) {
        for (int i = 0; i < walk->group->size; i++)
            walk->order[i] = slot_of(walk, i);
        walk->to.all_pairs(walk->to.context, walk->order, walk->group->size, each);
        return HIERTOPO_SUCCESS;
    }
    if (walk->group->size - 1 > walk->to.most_peers)
        return sample_all_to_all(walk, each);
    for (int i = 0; i < walk->group->size; i++)
        HT_TRY(visit_others(walk, i, false, each));
    return HIERTOPO_SUCCESS;
}

/* In round k each member sends to the one 2^k after it: a barrier goes round the end, a scan not.
 */
static int visit_dissemination(const struct walk *walk, bool wraps, struct ht_volume volume)
{
    int size = walk->group->size;

    for (int step = 1; step < size; step *= 2)
        for (int i = 0; i < (wraps ? size : size - step); i++)
            HT_TRY(visit(walk, i, (i + step) % size, volume));
    return HIERTOPO_SUCCESS;
}

/* Recursive doubling or halving among a power of two of the members. The others, the even ones of
 * the first few, hand their operand to the next member, and get their result from it. */
static int visit_butterfly(const struct walk *walk, const struct ht_collective *collective)
{
    const struct ht_volume whole = {collective->bytes, collective->calls};
    int size = walk->group->size;
    int power = 1 << (31 - __builtin_clz((unsigned)size));
    int extra = size - power;
    bool scatters = algorithm_of(collective) == HT_RECURSIVE_HALVING;
    bool is_long = algorithm_of(collective) == HT_RABENSEIFNER;
    struct ht_volume result = {scatters ? whole.bytes / size : whole.bytes, whole.messages};

    for (int i = 0; i < 2 * extra; i += 2) {
        HT_TRY(visit(walk, i, i + 1, whole));
        HT_TRY(visit(walk, i + 1, i, result));
    }
    for (int step = 1; step < power; step *= 2) {
        struct ht_volume volume = whole;

        if (scatters)
            volume.bytes /= power / step;
        else if (is_long) /* a half on the way in and again on the way out, then a quarter, ... */
            volume.bytes /= step;
        if (is_long)
            volume.messages *= 2;
        for (int i = 0; i < power; i++) {
            int j = i ^ step;

            HT_TRY(visit(walk, i < extra ? 2 * i + 1 : i + extra, j < extra ? 2 * j + 1 : j + extra,
                         volume));
        }
    }
    return HIERTOPO_SUCCESS;
}

/* Adds up, for each member, what passes between it and a parent `step` before it. Counting from
 * the root, `step` is that member's lowest set bit, or its highest where the distance doubles. */
static int sum_tree_edges(const struct walk *walk, enum ht_algorithm way, int step)
{
    const struct ht_rank_group *group = walk->group;
    const bool doubles = way == HT_TREE_FROM_ROOT && walk->bcast_doubles;
    const int end = doubles && 2 * step < group->size ? 2 * step : group->size;

    for (size_t c = 0; c < group->collective_count; c++) {
        const struct ht_collective *tree = &group->collectives[c];
        const bool counts = algorithm_of(tree) == way;

        for (int child = step; counts && child < end; child += doubles ? 1 : 2 * step) {
            struct ht_volume *sum = &walk->sums[(tree->root + child) % group->size];

            if (__builtin_add_overflow(sum->bytes, tree->bytes, &sum->bytes) ||
                __builtin_add_overflow(sum->messages, tree->calls, &sum->messages))
                return too_much();
        }
    }
    return HIERTOPO_SUCCESS;
}

/* Binomial trees. Those of all roots together have only n log n different edges. */
static int visit_trees(const struct walk *walk, enum ht_algorithm way)
{
    struct ht_volume *sums = walk->sums;
    int size = walk->group->size;

    for (int step = 1; step < size; step *= 2) {
        HT_TRY(sum_tree_edges(walk, way, step));
        for (int child = 0; child < size; child++) {
            int parent = (child + size - step) % size;

            if (sums[child].messages > 0)
                HT_TRY(way == HT_TREE_FROM_ROOT ? visit(walk, parent, child, sums[child])
                                                : visit(walk, child, parent, sums[child]));
            sums[child] = (struct ht_volume){0};
        }
    }
    return HIERTOPO_SUCCESS;
}

static int visit_collective(const struct walk *walk, const struct ht_collective *collective)
{
    const struct ht_volume volume = {collective->bytes, collective->calls};

    if (joins_all_pairs(collective))
        return visit_all_to_all(walk, volume);
    switch (algorithm_of(collective)) {
    case HT_DISSEMINATION:
    case HT_PREFIX_DOUBLING:
        return visit_dissemination(walk, algorithm_of(collective) == HT_DISSEMINATION, volume);
    case HT_RECURSIVE_DOUBLING:
    case HT_RECURSIVE_HALVING:
    case HT_RABENSEIFNER:
        return visit_butterfly(walk, collective);
    case HT_RELAYED_BLOCKS:
        return visit_others(walk, collective->root, collective->kind == HT_GATHER, volume);
    default: /* trees are visited together */
        return HIERTOPO_SUCCESS;
    }
}

static int visit_phase(const struct ht_phase *phase, struct walk *walk)
{
    walk->group = NULL;
    for (size_t f = 0; f < phase->flow_count; f++)
        HT_TRY(visit_flow(walk, &phase->flows[f]));
    for (size_t g = 0; g < phase->group_count; g++) {
        walk->group = &phase->groups[g];
        for (size_t c = 0; c < walk->group->collective_count; c++)
            if (!ht_has_flows(walk->group->collectives[c].kind))
                HT_TRY(visit_collective(walk, &walk->group->collectives[c]));
        HT_TRY(visit_trees(walk, HT_TREE_FROM_ROOT));
        HT_TRY(visit_trees(walk, HT_TREE_TO_ROOT));
    }
    return HIERTOPO_SUCCESS;
}

static int visit_all(const struct ht_traffic *traffic, struct walk *walk)
{
    HT_TRY(HT_ALLOC(walk->sums, traffic->rank_count));
    HT_TRY(HT_ALLOC(walk->order, traffic->rank_count));
    HT_EACH_PHASE (phase, traffic)
        HT_TRY(visit_phase(phase, walk));
    return HIERTOPO_SUCCESS;
}

int ht_traffic_visit(const struct ht_traffic *traffic, struct ht_visitors visitors)
{
    struct walk walk = {.to = visitors, .bcast_doubles = traffic->bcast_doubles};
    int status = visit_all(traffic, &walk);

    free(walk.sums);
    free(walk.order);
    return status;
}

static double count_in_phase(const struct ht_phase *phase, int most_peers)
{
    double pairs = 0;

    for (size_t f = 0; f < phase->flow_count; f++)
        pairs += fmin(phase->flows[f].count, most_peers);
    for (size_t g = 0; g < phase->group_count; g++) {
        const struct ht_rank_group *group = &phase->groups[g];
        double peers = group->size <= most_peers ? group->size - 1 : most_peers;

        for (size_t c = 0; c < group->collective_count; c++)
            if (algorithm_of(&group->collectives[c]) >= HT_RELAYED_BLOCKS &&
                !ht_has_flows(group->collectives[c].kind))
                pairs += joins_all_pairs(&group->collectives[c]) ? peers * group->size : peers;
    }
    return pairs;
}

static double count_fan_pairs(const struct ht_traffic *traffic, int most_peers)
{
    double pairs = 0;

    HT_EACH_PHASE (phase, traffic)
        pairs += count_in_phase(phase, most_peers);
    return pairs;
}

int ht_traffic_most_peers(const struct ht_traffic *traffic, int64_t most_pairs)
{
    const double all = count_fan_pairs(traffic, INT_MAX);
    int most_peers = traffic->rank_count;

    if (all <= (double)most_pairs || all == count_fan_pairs(traffic, LEAST_SAMPLE))
        return INT_MAX;
    while (most_peers > LEAST_SAMPLE && count_fan_pairs(traffic, most_peers) > (double)most_pairs)
        most_peers -= (most_peers + 4) / 5;
    return most_peers;
}
