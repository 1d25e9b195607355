#include "traffic/traffic.h"

#include "base/alloc.h"

static bool continues(const struct ht_flow *flow, int source, int destination,
                      struct ht_volume volume)
{
    if (flow->source != source || flow->volume.bytes != volume.bytes ||
        flow->volume.messages != volume.messages)
        return false;
    return flow->count == 1 ? destination > flow->first
                            : destination - flow->first == (int64_t)flow->stride * flow->count;
}

int ht_traffic_add_pair(struct ht_traffic *traffic, int source, int destination,
                        struct ht_volume volume)
{
    struct ht_flow *last =
        traffic->run.flow_count ? &traffic->run.flows[traffic->run.flow_count - 1] : NULL;

    if (!last || !continues(last, source, destination, volume))
        return ht_traffic_add_flow(traffic, (struct ht_flow){source, destination, 1, 1, volume});
    last->stride = (destination - last->first) / last->count;
    last->count++;
    return HIERTOPO_SUCCESS;
}

int ht_traffic_add_flow(struct ht_traffic *traffic, struct ht_flow flow)
{
    HT_TRY(HT_RESERVE(traffic->run.flows, traffic->run.flow_capacity, traffic->run.flow_count + 1));
    traffic->run.flows[traffic->run.flow_count++] = flow;
    return HIERTOPO_SUCCESS;
}

int ht_traffic_add_group(struct ht_traffic *traffic, int size, const int members[])
{
    HT_TRY(
        HT_RESERVE(traffic->run.groups, traffic->run.group_capacity, traffic->run.group_count + 1));

    int *copy = ht_copy(members, (size_t)size, sizeof *members);
    if (!copy)
        return HIERTOPO_ERR_NOMEM;
    traffic->run.groups[traffic->run.group_count++] =
        (struct ht_rank_group){.size = size, .members = copy};
    return HIERTOPO_SUCCESS;
}

int ht_traffic_add_collective(struct ht_traffic *traffic, struct ht_collective collective)
{
    struct ht_rank_group *group = &traffic->run.groups[traffic->run.group_count - 1];

    HT_TRY(HT_RESERVE(group->collectives, group->collective_capacity, group->collective_count + 1));
    group->collectives[group->collective_count++] = collective;
    return HIERTOPO_SUCCESS;
}

int ht_traffic_add_time(struct ht_traffic *traffic, struct ht_rank_time time)
{
    HT_TRY(HT_RESERVE(traffic->times, traffic->time_capacity, traffic->time_count + 1));
    traffic->times[traffic->time_count++] = time;
    return HIERTOPO_SUCCESS;
}

void ht_phase_free(struct ht_phase *phase)
{
    for (size_t g = 0; g < phase->group_count; g++) {
        free(phase->groups[g].members);
        free(phase->groups[g].collectives);
    }
    free(phase->groups);
    free(phase->flows);
    *phase = (struct ht_phase){0};
}

void ht_traffic_free(struct ht_traffic *traffic)
{
    ht_phase_free(&traffic->run);
    ht_file_set_free(&traffic->machine);
    free(traffic->times);
    *traffic = (struct ht_traffic){0};
}
