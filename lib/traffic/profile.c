#include "traffic/profile.h"

#include "base/alloc.h"

#include <stdbool.h>

static bool continues(const struct ht_flow *flow, int source, int destination,
                      struct ht_volume volume)
{
    if (flow->source != source || flow->volume.bytes != volume.bytes ||
        flow->volume.messages != volume.messages)
        return false;
    return flow->count == 1 ? destination > flow->first
                            : destination - flow->first == (int64_t)flow->stride * flow->count;
}

int ht_profile_add_pair(struct ht_profile *profile, int source, int destination,
                        struct ht_volume volume)
{
    struct ht_flow *last = profile->flow_count ? &profile->flows[profile->flow_count - 1] : NULL;

    if (!last || !continues(last, source, destination, volume))
        return ht_profile_add_flow(profile, (struct ht_flow){source, destination, 1, 1, volume});
    last->stride = (destination - last->first) / last->count;
    last->count++;
    return HIERTOPO_SUCCESS;
}

int ht_profile_add_flow(struct ht_profile *profile, struct ht_flow flow)
{
    HT_TRY(HT_RESERVE(profile->flows, profile->flow_capacity, profile->flow_count + 1));
    profile->flows[profile->flow_count++] = flow;
    return HIERTOPO_SUCCESS;
}

int ht_profile_add_group(struct ht_profile *profile, int size, const int members[])
{
    HT_TRY(HT_RESERVE(profile->groups, profile->group_capacity, profile->group_count + 1));

    int *copy = ht_copy(members, (size_t)size, sizeof *members);
    if (!copy)
        return HIERTOPO_ERR_NOMEM;
    profile->groups[profile->group_count++] = (struct ht_rank_group){.size = size, .members = copy};
    return HIERTOPO_SUCCESS;
}

int ht_profile_add_collective(struct ht_profile *profile, struct ht_collective collective)
{
    struct ht_rank_group *group = &profile->groups[profile->group_count - 1];

    HT_TRY(HT_RESERVE(group->collectives, group->collective_capacity, group->collective_count + 1));
    group->collectives[group->collective_count++] = collective;
    return HIERTOPO_SUCCESS;
}

int ht_profile_add_time(struct ht_profile *profile, struct ht_rank_time time)
{
    HT_TRY(HT_RESERVE(profile->times, profile->time_capacity, profile->time_count + 1));
    profile->times[profile->time_count++] = time;
    return HIERTOPO_SUCCESS;
}

void ht_profile_free(struct ht_profile *profile)
{
    for (size_t g = 0; g < profile->group_count; g++) {
        free(profile->groups[g].members);
        free(profile->groups[g].collectives);
    }
    free(profile->groups);
    free(profile->flows);
    free(profile->times);
    *profile = (struct ht_profile){0};
}
