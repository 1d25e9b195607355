#include "launch/place/nics.h"

#include <string.h>

/* A card's further functions are virtual ones, which add no bandwidth. */
#define PORTS_OF_A_CARD 2

/* One of several ranks that share something. */
struct turn {
    int index, count;
};

/* A name that does not fit is left out whole. Port 0 is none. */
static void append(char list[HT_NIC_LIST_SIZE], const char *name, int port)
{
    const size_t used = strlen(list);

    if (*name && used + strlen(name) + sizeof ",:99" <= HT_NIC_LIST_SIZE)
        snprintf(list + used, HT_NIC_LIST_SIZE - used, port ? "%s%s:%d" : "%s%s", used ? "," : "",
                 name, port);
}

static void append_nic(char list[HT_NIC_LIST_SIZE], const struct ht_device *nic, bool with_ports,
                       struct turn turn)
{
    const int64_t count = __builtin_popcount(nic->ports);

    if (!with_ports)
        append(list, nic->handle, 0);
    for (int port = 1, index = 0; with_ports && index < count; port++) {
        if (!(nic->ports >> port & 1))
            continue;
        if (turn.count >= count ? turn.index * count / turn.count == index
                                : index * turn.count / count == turn.index)
            append(list, nic->handle, port);
        index++;
    }
}

static int distance(const struct ht_node *node, const struct ht_process *process, int nic)
{
    return process->place.gpu == HT_ABSENT
               ? ht_device_distance(node, process, &node->devices[nic])
               : ht_devices_apart(node, &node->devices[process->place.gpu], &node->devices[nic]);
}

static bool has_nic(const struct ht_host *host, int rank, int nic)
{
    return host->processes[rank].place.nic == nic;
}

static bool is_as_good(const struct ht_host *host, int rank, int nic)
{
    const struct ht_process *process = &host->processes[rank];
    const struct ht_device *devices = host->node->devices;
    const int own = process->place.nic;

    return own != HT_ABSENT && devices[nic].kind == devices[own].kind &&
           devices[nic].driver == devices[own].driver && devices[nic].model == devices[own].model &&
           distance(host->node, process, nic) <= distance(host->node, process, own);
}

static struct turn turn_among(const struct ht_host *host, int rank, int nic,
                              bool (*counts)(const struct ht_host *, int, int))
{
    struct turn turn = {0};

    for (int i = 0; i < host->count; i++) {
        turn.index = i == rank ? turn.count : turn.index;
        turn.count += counts(host, i, nic);
    }
    return turn;
}

const char *ht_list_rank_nics(const struct ht_placing *placing, int rank, bool with_ports,
                              char list[HT_NIC_LIST_SIZE])
{
    const struct ht_host *host = &placing->host;
    const struct ht_device *devices = host->node->devices;
    const int own = host->processes[rank].place.nic;

    *list = '\0';
    append_nic(list, &devices[own], with_ports,
               placing->knows_others ? turn_among(host, rank, own, has_nic)
                                     : (struct turn){rank, host->count});
    for (int d = 0, spares = 0; placing->knows_others && d < host->node->device_count; d++) {
        if (!ht_nic_is_usable(&devices[d]) || d - devices[d].card >= PORTS_OF_A_CARD ||
            !is_as_good(host, rank, d) || turn_among(host, rank, d, has_nic).count > 0)
            continue;

        const struct turn turn = turn_among(host, rank, d, is_as_good);
        if (turn.count > 0 && spares++ % turn.count == turn.index)
            append_nic(list, &devices[d], with_ports, (struct turn){0, 1});
    }
    return list;
}

const char *ht_list_host_nics(const struct ht_node *node, int driver, char list[HT_NIC_LIST_SIZE])
{
    *list = '\0';
    for (int d = 0; d < node->device_count; d++)
        if (ht_nic_is_usable(&node->devices[d]) && node->devices[d].driver == driver)
            append(list, node->devices[d].handle, 0);
    return list;
}
