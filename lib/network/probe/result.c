/* What a probe has found, as a network, and how much of it is sure. */
#include "base/alloc.h"
#include "network/probe/probe.h"

#include <math.h>

/* No measurement is good for more than three digits. */
static double rounded(double rate)
{
    double unit = 1;

    while (rate >= 1000 * unit)
        unit *= 10;
    return round(rate / unit) * unit;
}

static double rounded_time(double seconds)
{
    return rounded(seconds * 1e9) / 1e9;
}

static int attach_host(const struct ht_probe *probe, int host, struct ht_network *network)
{
    int *at = &network->endpoints[host].leaf;

    *at = HT_TOP;
    network->endpoint_of[host] = host;
    network->endpoints[host].rate = rounded(probe->host_rates[host]);
    for (int level = probe->level_count - 1; level >= 0; level--) {
        int group = probe->levels[level].groups[host];
        bool is_top = level == probe->level_count - 1;
        const char *known = probe->levels[level].names[group];
        char name[32] = "top";

        if (!is_top && level == 0)
            snprintf(name, sizeof name, "leaf%d", group + 1);
        else if (!is_top)
            snprintf(name, sizeof name, "level%d-%d", level + 1, group + 1);
        HT_TRY(ht_network_descend(network, level, known ? known : name, at));
        network->switches[*at].rate = rounded(probe->levels[level].rates[group]);
        network->switches[*at].is_domain = probe->levels[level].is_domain[group];
    }
    return HIERTOPO_SUCCESS;
}

int ht_probe_network(const struct ht_probe *probe, struct ht_network *network)
{
    *network = (struct ht_network){.endpoint_count = probe->host_count, .is_measured = true};
    network->rates = probe->rates;
    network->rates.levels[HT_COST_HOST] = probe->host_rate;
    for (int level = 0; level < HT_COST_COUNT; level++) {
        network->rates.levels[level] = rounded(network->rates.levels[level]);
        network->latencies.levels[level] = rounded_time(probe->latencies.levels[level]);
    }
    for (int level = 0; level < HT_MAX_SWITCH_LEVELS; level++)
        network->latencies.switches[level] = rounded_time(probe->latencies.switches[level]);
    network->message_cost = rounded_time(probe->message_cost);

    HT_TRY(HT_ALLOC(network->endpoints, probe->host_count));
    HT_TRY(HT_ALLOC(network->endpoint_of, probe->host_count));
    for (int host = 0; host < probe->host_count; host++)
        HT_TRY(attach_host(probe, host, network));
    return ht_network_complete(network);
}

/* Hosts that are only busy look like that too. */
static bool has_many_lone_hosts(const struct ht_probe *probe)
{
    const struct ht_probed_level *leaves = probe->levels;

    return leaves->group_count > 1 && 2 * leaves->group_count > probe->host_count;
}

struct ht_probe_certainty ht_probe_certainty(const struct ht_probe *probe)
{
    const bool is_clear = probe->host_rate > 0 && probe->resolution <= HT_PROBE_NOISY;
    bool is_found =
        is_clear && probe->coverage >= 1 && !probe->is_refuted && !has_many_lone_hosts(probe);

    for (int host = 0; host < probe->host_count; host++)
        is_found &= !probe->doubtful[host];
    /* Groups that no filled uplink has confirmed may be noise. */
    for (int level = 0; level + 1 < probe->level_count; level++)
        for (int group = 0; group < probe->levels[level].group_count; group++)
            is_found &= probe->levels[level].rates[group] > 0;
    return (struct ht_probe_certainty){.switches = probe->has_known_switches || is_found,
                                       .rates = is_clear,
                                       .latencies = probe->has_steady_latencies};
}

void ht_probe_keep_sure(struct ht_probe *probe, struct ht_probe_certainty sure)
{
    if (!sure.switches) {
        ht_probe_flatten(probe);
        memset(probe->latencies.switches, 0, sizeof probe->latencies.switches);
    }
    if (!sure.switches || !sure.rates)
        memset(probe->host_rates, 0, (size_t)probe->host_count * sizeof *probe->host_rates);
    if (!sure.rates) {
        for (struct ht_probed_level *level = probe->levels;
             level < probe->levels + probe->level_count; level++)
            memset(level->rates, 0, (size_t)level->group_count * sizeof *level->rates);
    }
    if (!sure.latencies) {
        probe->latencies = (struct ht_by_level){0};
        probe->message_cost = 0;
    }
}
