#include "network/locate.h"

#include "base/alloc.h"
#include "base/foreign.h"
#include "base/log.h"
#include "base/words.h"
#include "network/sources/sources.h"

#define WANTED "a network file, such as Slurm's topology.conf or the output of ibnetdiscover"

/* Completes a network that a source has built with this status. */
static int finish(int status, const struct ht_network_query *query, struct ht_network *network)
{
    if (status == HIERTOPO_SUCCESS && query->leaves_are_domains && network->dimension_count == 0)
        ht_network_mark_domains(network, 0);
    if (status == HIERTOPO_SUCCESS && network->endpoint_count > 0)
        status = ht_network_complete(network);
    if (status != HIERTOPO_SUCCESS || network->endpoint_count == 0)
        ht_network_free(network);
    HT_TRY(status);
    ht_log("network: %d switch levels, %d torus dimensions", network->switch_levels,
           network->dimension_count);
    return HIERTOPO_SUCCESS;
}

static int read_file(struct ht_reader *reader, const struct ht_network_query *query,
                     struct ht_network *network)
{
    HT_TRY(ht_refuse_foreign(reader, WANTED));
    if (*ht_past_comments(reader->rest) == '<')
        return ht_fail(HIERTOPO_ERR_FILE, "%s is XML, as for the option node, not " WANTED,
                       reader->name);
    ht_strip_terminal(reader->rest);
    if (ht_is_coordinates(reader->rest))
        return ht_read_coordinates(reader, query, network);
    if (ht_is_ibnetdiscover(reader->rest))
        return ht_read_ibnetdiscover(reader, query, network);
    return ht_read_topology(reader, query, network);
}

/* The first source that places any host is the only one. */
static int discover(const struct ht_network_query *query, struct ht_network *network)
{
    HT_TRY(ht_read_paths(query, network));
    if (network->endpoint_count == 0)
        HT_TRY(ht_read_slurm_addresses(query, network));
    if (network->endpoint_count == 0)
        HT_TRY(ht_read_slingshot(query, network));
    return HIERTOPO_SUCCESS;
}

int ht_network_read(struct ht_reader *reader, const struct ht_network_query *query,
                    struct ht_network *network)
{
    *network = (struct ht_network){0};

    int status = read_file(reader, query, network);
    if (status == HT_HOST_UNLISTED && query->may_be_unlisted) {
        ht_log("network: going on without one, since %s", hiertopo_last_error());
        ht_network_free(network);
        return HIERTOPO_SUCCESS;
    }
    return finish(status == HT_HOST_UNLISTED ? HIERTOPO_ERR_FILE : status, query, network);
}

int ht_network_locate(const char *path, const struct ht_network_query *query,
                      struct ht_network *network)
{
    HT_AUTO(ht_reader_close) struct ht_reader reader = {0};

    *network = (struct ht_network){0};
    if (!*path)
        return finish(discover(query, network), query, network);

    HT_TRY(ht_reader_open(&reader, path));
    return ht_network_read(&reader, query, network);
}
