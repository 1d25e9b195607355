#include "traffic/pattern_traffic.h"

#include "base/alloc.h"

#include <math.h>

/* The heaviest weight becomes so many bytes that no latency counts beside them, but so few that all
 * ranks' bytes times any distance stay an int64_t. */
#define MOST_BYTES 1e9
#define MOST_BYTES_IN_ALL 1e13

#define MOST_FLOWS (1 << 26)

struct builder {
    const struct ht_pattern *pattern;
    struct ht_traffic *traffic;
    int strides[HT_MAX_AXES];
    int *members; /* of the group at hand */
};

static double choose_scale(const struct ht_pattern *pattern)
{
    const double heaviest = ht_pattern_heaviest(pattern);
    const double most = fmin(MOST_BYTES, MOST_BYTES_IN_ALL / ht_pattern_ranks(pattern));

    return heaviest > 0 ? pow(10, floor(log10(most / heaviest))) : 1;
}

static int64_t bytes_of(const struct builder *builder, double weight)
{
    return weight > 0 ? llround(fmax(weight * builder->traffic->scale, 1)) : 0;
}

static int add_pair(const struct builder *builder, int from, int to, double weight)
{
    if (from == to || weight == 0)
        return HIERTOPO_SUCCESS;
    return ht_traffic_add_flow(builder->traffic,
                               (struct ht_flow){from, to, 1, 1, {bytes_of(builder, weight), 0}});
}

static int position(const struct builder *builder, int rank, int axis)
{
    HT_ASSERT(builder->strides[axis] > 0 && builder->pattern->axes[axis].size > 0);
    return rank / builder->strides[axis] % builder->pattern->axes[axis].size;
}

/* -1 beyond an end that does not wrap. */
static int neighbor(const struct builder *builder, int rank, const struct ht_offset *step)
{
    int found = rank;

    for (int a = 0; a < builder->pattern->axis_count; a++) {
        const struct ht_pattern_axis *axis = &builder->pattern->axes[a];
        const int from = position(builder, rank, a);
        const int to = from + step->along[a];

        if ((to < 0 || to == axis->size) && !axis->wraps)
            return -1;
        found += ((to + axis->size) % axis->size - from) * builder->strides[a];
    }
    return found;
}

static int add_step(const struct builder *builder, const struct ht_offset *step)
{
    const struct ht_traffic *traffic = builder->traffic;

    if (step->weight == 0)
        return HIERTOPO_SUCCESS;
    if (traffic->phases->flow_count + 2 * (size_t)traffic->rank_count > MOST_FLOWS)
        return ht_fail(HIERTOPO_ERR_LIMIT, "%s has more than %d pairs of neighbours",
                       ht_pattern_text(builder->pattern).text, MOST_FLOWS / 2);
    for (int rank = 0; rank < traffic->rank_count; rank++) {
        const int peer = neighbor(builder, rank, step);

        if (peer >= 0) {
            HT_TRY(add_pair(builder, rank, peer, step->weight));
            HT_TRY(add_pair(builder, peer, rank, step->weight));
        }
    }
    return HIERTOPO_SUCCESS;
}

/* Adds each diagonal that continues `step`, which crosses so many of the axes before `first`. */
static int add_all_diagonals(const struct builder *builder, struct ht_offset step, int first,
                             int crossed)
{
    if (crossed >= 2) {
        step.weight = builder->pattern->all_diagonals[crossed - 2];
        HT_TRY(add_step(builder, &step));
    }
    for (int a = first; crossed < 3 && a < builder->pattern->axis_count; a++) {
        for (int sign = crossed ? -1 : 1; sign <= 1; sign += 2) {
            step.along[a] = sign;
            HT_TRY(add_all_diagonals(builder, step, a + 1, crossed + 1));
        }
        step.along[a] = 0;
    }
    return HIERTOPO_SUCCESS;
}

static int add_neighbors(const struct builder *builder, int axis)
{
    struct ht_offset step = {.weight = builder->pattern->axes[axis].weight};

    step.along[axis] = 1;
    return add_step(builder, &step);
}

/* A group for each line along the axis. */
static int add_lines(const struct builder *builder, int a)
{
    const struct ht_pattern_axis *axis = &builder->pattern->axes[a];
    const struct ht_collective all_to_all = {
        .kind = HT_ALLTOALL, .bytes = bytes_of(builder, axis->weight / axis->size), .calls = 1};
    struct ht_traffic *traffic = builder->traffic;
    struct ht_phase *phase = &traffic->phases[traffic->open_phase];

    for (int rank = 0; axis->size > 1 && rank < traffic->rank_count; rank++) {
        if (position(builder, rank, a) > 0)
            continue;
        for (int i = 0; i < axis->size; i++)
            builder->members[i] = rank + i * builder->strides[a];
        HT_TRY(ht_traffic_add_group(traffic, axis->size, builder->members));
        phase->groups[phase->group_count - 1].parallelism = axis->parallelism;
        if (axis->is_all_to_all && all_to_all.bytes > 0)
            HT_TRY(ht_traffic_add_collective(traffic, all_to_all));
    }
    return HIERTOPO_SUCCESS;
}

static int add_grid(const struct builder *builder)
{
    for (int a = 0; a < builder->pattern->axis_count; a++)
        HT_TRY(builder->pattern->axes[a].is_all_to_all ? add_lines(builder, a)
                                                       : add_neighbors(builder, a));
    for (int d = 0; d < builder->pattern->diagonal_count; d++)
        HT_TRY(add_step(builder, &builder->pattern->diagonals[d]));
    return add_all_diagonals(builder, (struct ht_offset){0}, 0, 0);
}

/* A ring, in the order of the ranks, through each group that spans a set of parallelisms. */
static int add_rings(const struct builder *builder, unsigned spanned, double weight)
{
    const struct ht_pattern *pattern = builder->pattern;

    for (int rank = 0; rank < builder->traffic->rank_count; rank++) {
        int next = rank;

        for (int a = 0; a < pattern->axis_count; a++) {
            if (!(spanned >> pattern->axes[a].parallelism & 1))
                continue;
            next += builder->strides[a];
            if (position(builder, rank, a) < pattern->axes[a].size - 1)
                break;
            next -= pattern->axes[a].size * builder->strides[a];
        }
        HT_TRY(add_pair(builder, rank, next, weight));
    }
    return HIERTOPO_SUCCESS;
}

static int size_of(const struct ht_pattern *pattern, enum ht_parallelism parallelism)
{
    const int axis = ht_pattern_find_axis(pattern, parallelism);

    return axis < 0 ? 1 : pattern->axes[axis].size;
}

/* Ranks that differ in cp hold the same weights, and those that differ in ep hold the same dense
 * ones. Half of the gradients are taken to be the experts'. */
static int add_gradients(const struct builder *builder, double weight)
{
    const unsigned replicas = 1U << HT_DATA_PARALLEL | 1U << HT_CONTEXT_PARALLEL;

    if (size_of(builder->pattern, HT_EXPERT_PARALLEL) == 1)
        return add_rings(builder, replicas, weight);
    HT_TRY(add_rings(builder, replicas, weight / 2));
    return add_rings(builder, replicas | 1U << HT_EXPERT_PARALLEL, weight / 2);
}

/* NCCL and gloo send long vectors round rings, whatever an MPI would do: so those are flows. */
static int add_training(const struct builder *builder)
{
    for (int a = 0, phase = 0; a < builder->pattern->axis_count; a++) {
        const struct ht_pattern_axis *axis = &builder->pattern->axes[a];

        if (axis->size > 1)
            ht_traffic_open_phase(builder->traffic, phase++);
        HT_TRY(add_lines(builder, a));
        if (axis->is_all_to_all)
            continue;
        if (axis->parallelism == HT_DATA_PARALLEL)
            HT_TRY(add_gradients(builder, axis->weight));
        else if (axis->parallelism == HT_PIPELINE_PARALLEL)
            HT_TRY(add_neighbors(builder, a));
        else
            HT_TRY(add_rings(builder, 1U << axis->parallelism, axis->weight));
    }
    return HIERTOPO_SUCCESS;
}

static int build(const struct ht_pattern *pattern, struct ht_traffic *traffic)
{
    struct builder builder = {.pattern = pattern, .traffic = traffic};
    HT_AUTO_FREE int *members = NULL;

    HT_TRY(HT_ALLOC(members, traffic->rank_count));
    builder.members = members;
    for (int a = 0; a < pattern->axis_count; a++)
        builder.strides[a] = ht_pattern_stride(pattern, a);
    return pattern->kind == HT_PATTERN_PARALLEL ? add_training(&builder) : add_grid(&builder);
}

int ht_pattern_traffic(const struct ht_pattern *pattern, struct ht_traffic *traffic)
{
    *traffic = (struct ht_traffic){.rank_count = ht_pattern_ranks(pattern),
                                   .scale = choose_scale(pattern),
                                   .pattern = *pattern};

    const int status = build(pattern, traffic);
    if (status != HIERTOPO_SUCCESS)
        ht_traffic_free(traffic);
    return status;
}
