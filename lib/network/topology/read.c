/* From a file in one of Slurm's syntaxes to a network. */
#include "base/alloc.h"
#include "base/print.h"
#include "base/words.h"
#include "network/topology/topology.h"

static int read_syntax(struct ht_reader *reader, struct ht_topology *topology)
{
    const char *text = ht_past_comments(reader->rest);
    bool is_yaml = (*text && strchr("-[{%", *text)) || text[strcspn(text, ":=" HT_BLANKS)] == ':';

    if (!is_yaml)
        return ht_conf_read(reader, topology);
#ifdef HT_HAVE_YAML
    return ht_yaml_read(reader, topology);
#else
    return ht_fail(HIERTOPO_ERR_FILE,
                   "%s is YAML, but hiertopo was built without libyaml: rebuild it with "
                   "-Dyaml=enabled, or give it the output of `scontrol show topology`",
                   reader->name);
#endif
}

static int check_levels(const struct ht_network *network, const struct ht_by_level *values,
                        const char *noun, const char *file)
{
    int levels = ht_network_count_levels(network);

    for (int level = levels; level < HT_MAX_SWITCH_LEVELS; level++)
        if (values->switches[level] > 0)
            return ht_fail(HIERTOPO_ERR_FILE,
                           "%s gives a %s for switch%d, but has %d level%s of switches", file, noun,
                           level + 1, levels, ht_plural(levels));
    if (values->levels[HT_COST_TORUS] > 0 && network->dimension_count == 0)
        return ht_fail(HIERTOPO_ERR_FILE, "%s gives a %s for torus, but has no ring or torus", file,
                       noun);
    return HIERTOPO_SUCCESS;
}

static int mark_domains(const struct ht_topology *topology, const char *file)
{
    HT_TRY(check_levels(topology->network, &topology->domains, "domain", file));
    for (int level = 0; level < HT_MAX_SWITCH_LEVELS; level++) {
        if (topology->domains.switches[level] == 0)
            continue;
        if (topology->network->dimension_count > 0)
            return ht_fail(HIERTOPO_ERR_FILE, "%s gives a domain, but has no switch or block",
                           file);
        ht_network_mark_domains(topology->network, level);
    }
    return HIERTOPO_SUCCESS;
}

static int build(struct ht_reader *reader, const struct ht_network_query *query,
                 struct ht_topology *topology)
{
    const struct ht_network *network = topology->network;

    HT_TRY(read_syntax(reader, topology));
    if (topology->kind == HT_TOPOLOGY_FLAT)
        return HIERTOPO_SUCCESS;
    HT_TRY(ht_topology_link(topology));
    HT_TRY(check_levels(network, &network->rates, "rate", reader->name));
    HT_TRY(check_levels(network, &network->latencies, "latency", reader->name));
    HT_TRY(mark_domains(topology, reader->name));
    return ht_topology_attach(topology, reader->name, query);
}

int ht_read_topology(struct ht_reader *reader, const struct ht_network_query *query,
                     struct ht_network *network)
{
    struct ht_topology topology = {.network = network};
    int status = build(reader, query, &topology);

    ht_names_free(&topology.texts);
    free(topology.definitions);
    free(topology.host_rates);
    return status;
}
