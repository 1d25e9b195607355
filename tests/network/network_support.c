#include "network_support.h"

#include "base/alloc.h"
#include "network/hostlist.h"

#include <stdio.h>
#include <string.h>

#define PICTURE_SIZE 1024

int locate_hosts(const char *path, int count, const struct ht_host_facts facts[],
                 struct ht_network *network)
{
    int *ranks;

    assert_success(HT_ALLOC(ranks, count));
    for (int i = 0; i < count; i++)
        ranks[i] = i;

    struct ht_network_query query = {
        .host_count = count, .hosts = facts, .size = count, .host_of = ranks, .world_ranks = ranks};
    int status = ht_network_locate(path, &query, network);
    free(ranks);
    return status;
}

int locate(const char *path, const char *hosts, struct ht_network *network)
{
    struct ht_hostlist list;
    struct ht_host_facts *facts;

    assert_success(ht_hostlist_expand(hosts, &list));
    assert_success(HT_ALLOC(facts, list.count));
    for (int i = 0; i < list.count; i++)
        facts[i] = (struct ht_host_facts){list.names[i], "", "", {0}};

    int status = locate_hosts(path, list.count, facts, network);
    free(facts);
    ht_hostlist_free(&list);
    return status;
}

void check_network(const char *what, struct ht_network *network, const char *switches,
                   const char *coordinates)
{
    int size = network->endpoint_count;
    int levels = network->switch_levels;
    char groups[PICTURE_SIZE] = "";
    char places[PICTURE_SIZE] = "";

    assert_true((size + 1) * (levels + network->dimension_count + 1) < PICTURE_SIZE);
    for (int rank = 0; rank < size; rank++) {
        assert_int_equal(network->endpoint_of[rank], rank);
        for (int level = 0; level < levels; level++) {
            int id = ht_network_group(network, rank, level)->id;

            assert_int_equal(ht_network_ids(network, rank)[levels - 1 - level], id);
            groups[level * (size + 1) + rank] = (char)('A' + id);
            groups[level * (size + 1) + size] = level + 1 < levels ? ' ' : '\0';
        }
        if (rank > 0 && network->dimension_count > 0)
            places[strlen(places)] = ' ';
        for (int d = 0; d < network->dimension_count; d++)
            places[strlen(places)] =
                (char)('0' + ht_network_endpoint(network, rank)->coordinates[d]);
    }
    ht_network_free(network);
    if (strcmp(groups, switches) != 0 || strcmp(places, coordinates ? coordinates : "") != 0)
        fail_msg("%s\ngives switches \"%s\" and coordinates \"%s\"", what, groups, places);
}

void check_readable(const struct readable cases[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct ht_network network;

        if (locate(scratch_file("net", cases[i].text), cases[i].hosts, &network) !=
            HIERTOPO_SUCCESS)
            stop_test("%s\ngives %s", cases[i].text, hiertopo_last_error());
        check_network(cases[i].text, &network, cases[i].switches, cases[i].coordinates);
    }
}

void check_refusable(const struct refusable cases[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct ht_network network;
        char message[PICTURE_SIZE];

        snprintf(message, sizeof message, "/net%s", cases[i].message);
        check_failure(cases[i].text,
                      locate(scratch_file("net", cases[i].text), cases[i].hosts, &network),
                      cases[i].status, message);
        assert_null(network.endpoint_of);
    }
}

int count_groups(const struct ht_network *network, int size, int level)
{
    bool *seen;
    int count = 0;

    assert_success(HT_ALLOC(seen, size));
    for (int process = 0; process < size; process++) {
        int id = ht_network_group(network, process, level)->id;

        assert_in_range(id, 0, size - 1);
        count += !seen[id];
        seen[id] = true;
    }
    free(seen);
    return count;
}
