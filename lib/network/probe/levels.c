/* A probe's levels of switches. */
#include "base/alloc.h"
#include "network/probe/probe.h"

int ht_probe_start(int host_count, struct ht_probe *probe)
{
    *probe = (struct ht_probe){.host_count = host_count, .coverage = host_count == 1};
    HT_TRY(HT_ALLOC(probe->host_rates, host_count));
    return HT_ALLOC(probe->doubtful, host_count);
}

int ht_probe_add_level(struct ht_probe *probe, int group_count)
{
    struct ht_probed_level *level = &probe->levels[probe->level_count++];

    level->group_count = group_count;
    HT_TRY(HT_ALLOC(level->groups, probe->host_count));
    HT_TRY(HT_ALLOC(level->rates, group_count));
    HT_TRY(HT_ALLOC(level->is_at_least, group_count));
    HT_TRY(HT_ALLOC(level->is_domain, group_count));
    return HT_ALLOC(level->names, group_count);
}

/* The groups are numbered anew: where each rank is an endpoint, some may hold no host's leader. */
static int take_level(const struct ht_network *network, const int leaders[], int numbers[],
                      struct ht_probe *probe)
{
    const int height = probe->level_count;
    struct ht_probed_level *level = &probe->levels[height];
    int count = 0;

    memset(numbers, 0, (size_t)network->endpoint_count * sizeof *numbers);
    HT_TRY(ht_probe_add_level(probe, probe->host_count));
    for (int host = 0; host < probe->host_count; host++) {
        const struct ht_switch_group *group = ht_network_group(network, leaders[host], height);

        if (numbers[group->id] == 0)
            numbers[group->id] = ++count;
        level->groups[host] = numbers[group->id] - 1;
        level->names[level->groups[host]] = group->level == height ? group->name : NULL;
        level->is_domain[level->groups[host]] = group->is_domain;
    }
    level->group_count = count;
    return HIERTOPO_SUCCESS;
}

static bool has_top(const struct ht_probe *probe)
{
    return probe->level_count > 0 && probe->levels[probe->level_count - 1].group_count == 1;
}

int ht_probe_take_switches(const struct ht_network *network, const int leaders[],
                           struct ht_probe *probe)
{
    int *numbers;

    int status = HT_ALLOC(numbers, network->endpoint_count);
    while (status == HIERTOPO_SUCCESS && !has_top(probe))
        status = probe->level_count < network->switch_levels &&
                         probe->level_count < HT_MAX_SWITCH_LEVELS - 1
                     ? take_level(network, leaders, numbers, probe)
                     : ht_probe_add_level(probe, 1);
    probe->has_known_switches = network->switch_levels > 0;
    free(numbers);
    return status;
}

static int compare_hosts(const void *left, const void *right, void *context)
{
    const struct ht_probe *probe = context;
    const int a = *(const int *)left, b = *(const int *)right;
    int order = 0;

    for (int level = probe->level_count - 1; !order && level >= 0; level--)
        order = probe->levels[level].groups[a] - probe->levels[level].groups[b];
    return order ? order : a - b;
}

int ht_lineup_create(int count, int level_count, struct ht_lineup *lineup)
{
    *lineup = (struct ht_lineup){.count = count, .level_count = level_count};
    HT_TRY(HT_ALLOC(lineup->order, count));
    return HT_ALLOC(lineup->meetings, count);
}

void ht_lineup_free(struct ht_lineup *lineup)
{
    free(lineup->order);
    free(lineup->meetings);
}

int ht_probe_line_up(const struct ht_probe *probe, struct ht_lineup *lineup)
{
    HT_TRY(ht_lineup_create(probe->host_count, probe->level_count, lineup));
    for (int host = 0; host < probe->host_count; host++)
        lineup->order[host] = host;
    qsort_r(lineup->order, (size_t)lineup->count, sizeof(int), compare_hosts, (void *)probe);
    for (int i = 0; i + 1 < lineup->count; i++)
        for (const struct ht_probed_level *level = probe->levels;
             level->groups[lineup->order[i]] != level->groups[lineup->order[i + 1]]; level++)
            lineup->meetings[i]++;
    return HIERTOPO_SUCCESS;
}

static void free_levels(struct ht_probe *probe, int count)
{
    for (int level = 0; level < count; level++) {
        free(probe->levels[level].groups);
        free(probe->levels[level].rates);
        free(probe->levels[level].is_at_least);
        free(probe->levels[level].is_domain);
        free(probe->levels[level].names);
    }
}

void ht_probe_flatten(struct ht_probe *probe)
{
    free_levels(probe, probe->level_count - 1);
    probe->levels[0] = probe->levels[probe->level_count - 1];
    probe->level_count = 1;
}

void ht_probe_free(struct ht_probe *probe)
{
    free_levels(probe, probe->level_count);
    free(probe->host_rates);
    free(probe->doubtful);
    *probe = (struct ht_probe){0};
}
