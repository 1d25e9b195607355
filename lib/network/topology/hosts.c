/* Attaching a job's hosts to the switches of a topology. */
#include "base/alloc.h"
#include "network/sources/host_table.h"
#include "network/topology/topology.h"

/* Where the file first lists a host. */
struct listing {
    const struct ht_definition *definition;
    int position;
    double rate;
};

struct hosts {
    const struct ht_topology *topology;
    const char *file;
    struct ht_host_table table;
    struct listing *listings; /* by name */
};

static int add_host(struct hosts *hosts, const char *name, struct listing listing)
{
    int count = hosts->table.names.count;
    int number;

    HT_TRY(ht_names_add(&hosts->table.names, 0, name, &number));
    if (number == count) {
        hosts->listings[number] = listing;
        return HIERTOPO_SUCCESS;
    }

    const struct ht_definition *earlier = hosts->listings[number].definition;
    if (earlier->region.dimension_count > 0)
        return ht_origin_fail(listing.definition->origin, HIERTOPO_ERR_FILE,
                              "host %s already has a place in %s %s", name,
                              ht_topology_noun(earlier->kind), earlier->name);
    ht_switches_merge(hosts->topology->network->switches, listing.definition->number,
                      earlier->number);
    return HIERTOPO_SUCCESS;
}

static int add_hosts(struct hosts *hosts, const struct ht_definition *definition)
{
    struct ht_hostlist list;
    int status = ht_hostlist_expand(definition->nodes, &list);

    for (int i = 0; status == HIERTOPO_SUCCESS && i < list.count; i++)
        status = add_host(hosts, list.names[i], (struct listing){definition, i, 0});
    ht_hostlist_free(&list);
    return status;
}

static int rate_hosts(struct hosts *hosts, const struct ht_host_rate *line)
{
    struct ht_hostlist list;
    int status = ht_hostlist_expand(line->nodes, &list);

    for (int i = 0; status == HIERTOPO_SUCCESS && i < list.count; i++) {
        int host = ht_names_find(&hosts->table.names, 0, list.names[i]);

        if (host >= 0)
            hosts->listings[host].rate = line->rate;
        else
            status = ht_origin_fail(line->origin, HIERTOPO_ERR_FILE,
                                    "host %s has a rate, but no %s has it", list.names[i],
                                    ht_topology_noun(hosts->topology->kind));
    }
    ht_hostlist_free(&list);
    return status;
}

static int attach_host(struct hosts *hosts, const struct ht_network_query *query, int index)
{
    const struct ht_topology *topology = hosts->topology;
    struct ht_endpoint *endpoint = &topology->network->endpoints[index];
    int host;

    const int status = ht_host_table_find(&hosts->table, query, index, true, &host);
    if (status == HT_HOST_UNLISTED)
        return ht_fail(status, "%s: %s: no %s%s%.80s has it", hosts->file, hiertopo_last_error(),
                       ht_topology_noun(topology->kind), topology->name ? " of topology " : "",
                       topology->name ? topology->name : "");
    if (status != HIERTOPO_SUCCESS)
        return host < 0 ? status : ht_at_origin(hosts->listings[host].definition->origin, status);

    struct listing listing = hosts->listings[host];
    const struct ht_region *region = &listing.definition->region;

    endpoint->leaf = listing.definition->number;
    endpoint->rate = listing.rate;
    for (int d = 0; d < region->dimension_count; d++) {
        endpoint->coordinates[d] = region->anchor[d] + listing.position % region->sides[d];
        endpoint->lengths[d] = region->dims[d];
        listing.position /= region->sides[d];
    }
    return HIERTOPO_SUCCESS;
}

static int attach(struct hosts *hosts, const struct ht_network_query *query)
{
    const struct ht_topology *topology = hosts->topology;

    HT_TRY(HT_ALLOC(hosts->listings, topology->expansion.names));
    for (int i = 0; i < topology->count; i++)
        if (topology->definitions[i].nodes)
            HT_TRY(add_hosts(hosts, &topology->definitions[i]));
    for (size_t i = 0; i < topology->host_rate_count; i++)
        HT_TRY(rate_hosts(hosts, &topology->host_rates[i]));
    HT_TRY(ht_network_add_endpoints(topology->network, query, false));
    for (int host = 0; host < query->host_count; host++)
        HT_TRY(attach_host(hosts, query, host));
    return HIERTOPO_SUCCESS;
}

int ht_topology_attach(const struct ht_topology *topology, const char *file,
                       const struct ht_network_query *query)
{
    struct hosts hosts = {.topology = topology, .file = file};
    int status = attach(&hosts, query);

    ht_host_table_free(&hosts.table);
    free(hosts.listings);
    return status;
}
