/* What a probe has found, as a network. */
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

static int attach_host(const struct ht_probe *probe, int host, struct ht_network *network)
{
    int *at = &network->endpoints[host].leaf;

    *at = HT_TOP;
    network->endpoint_of[host] = host;
    network->endpoints[host].rate = rounded(probe->host_rates[host]);
    for (int level = probe->level_count - 1; level >= 0; level--) {
        int group = probe->levels[level].groups[host];
        bool is_top = level == probe->level_count - 1;
        char name[32] = "top";

        if (!is_top && level == 0)
            snprintf(name, sizeof name, "leaf%d", group + 1);
        else if (!is_top)
            snprintf(name, sizeof name, "level%d-%d", level + 1, group + 1);
        HT_TRY(ht_network_descend(network, level, name, at));
        network->switches[*at].rate = rounded(probe->levels[level].rates[group]);
    }
    return HIERTOPO_SUCCESS;
}

int ht_probe_network(const struct ht_probe *probe, struct ht_network *network)
{
    *network = (struct ht_network){.endpoint_count = probe->host_count, .is_measured = true};
    network->rates = probe->rates;
    network->rates.levels[HT_COST_HOST] = probe->host_rate;
    for (int level = 0; level < HT_COST_COUNT; level++)
        network->rates.levels[level] = rounded(network->rates.levels[level]);

    HT_TRY(HT_ALLOC(network->endpoints, probe->host_count));
    HT_TRY(HT_ALLOC(network->endpoint_of, probe->host_count));
    for (int host = 0; host < probe->host_count; host++)
        HT_TRY(attach_host(probe, host, network));
    return ht_network_complete(network);
}

static void free_levels(struct ht_probe *probe, int count)
{
    for (int level = 0; level < count; level++) {
        free(probe->levels[level].groups);
        free(probe->levels[level].rates);
        free(probe->levels[level].is_at_least);
    }
}

void ht_probe_refute(struct ht_probe *probe)
{
    free_levels(probe, probe->level_count - 1);
    probe->levels[0] = probe->levels[probe->level_count - 1];
    probe->level_count = 1;
    probe->is_refuted = true;
    memset(probe->doubtful, 0, (size_t)probe->host_count * sizeof *probe->doubtful);
}

void ht_probe_free(struct ht_probe *probe)
{
    free_levels(probe, probe->level_count);
    free(probe->host_rates);
    free(probe->doubtful);
    *probe = (struct ht_probe){0};
}
