/* Takes its input as a network file; and again as a pattern, then an address for each host;
 * and again as a path for each. */
#include "base/foreign.h"
#include "network/locate.h"
#include "network/sources/sources.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define HOSTS 3

/* Hosts that share a group share all the groups above it. */
static void check_and_free(struct ht_network *network)
{
    int levels = network->switch_levels;

    if (levels > HT_MAX_SWITCH_LEVELS || network->level_count > HT_MAX_NETWORK_LEVELS)
        abort();
    for (int rank = 1; rank < network->endpoint_count; rank++)
        for (int level = 1; level < levels; level++)
            if (ht_network_group(network, rank, level - 1)->id ==
                    ht_network_group(network, 0, level - 1)->id &&
                ht_network_group(network, rank, level)->id !=
                    ht_network_group(network, 0, level)->id)
                abort();
    ht_network_free(network);
}

static const char *next_line(struct ht_reader *reader)
{
    const char *line = ht_reader_line(reader);

    return line ? line : "";
}

static bool can_include(struct ht_reader *reader)
{
    ht_strip_terminal(reader->rest);
    return strchr(reader->rest, '/') && !ht_is_ibnetdiscover(reader->rest);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const int ranks[HOSTS] = {0, 1, 2};
    struct ht_host_facts facts[HOSTS] = {
        {"n0", "", "", {0}}, {"n1.hpc", "", "", {0}}, {"n2", "", "", {0}}};
    struct ht_network_query query = {
        .host_count = HOSTS, .hosts = facts, .size = HOSTS, .host_of = ranks, .world_ranks = ranks};
    struct ht_reader reader;
    struct ht_network network;

    /* With no slash, and in a folder that cannot exist, Include reaches no real file. */
    if (ht_reader_open_text(&reader, "/dev/null/fuzz", data, size) == HIERTOPO_SUCCESS &&
        !can_include(&reader) && ht_network_read(&reader, &query, &network) == HIERTOPO_SUCCESS)
        check_and_free(&network);
    ht_reader_close(&reader);

    if (ht_reader_open_text(&reader, "fuzz", data, size) == HIERTOPO_SUCCESS) {
        const char *pattern = next_line(&reader);

        for (int i = 0; i < HOSTS; i++)
            facts[i] = (struct ht_host_facts){facts[i].name, next_line(&reader), pattern, {0}};
        if (ht_network_locate("", &query, &network) != HIERTOPO_SUCCESS)
            abort();
        check_and_free(&network);

        const char *paths[HOSTS] = {pattern, facts[0].slurm_address, facts[1].slurm_address};
        query.paths = paths;
        if (ht_network_locate("", &query, &network) == HIERTOPO_SUCCESS)
            check_and_free(&network);
    }
    ht_reader_close(&reader);
    return 0;
}
