/* Giving each process of a host a GPU and a NIC. */
#include "base/alloc.h"
#include "machine/devices/device.h"
#include "machine/devices/share.h"

/* The devices of one kind, as indices of node->devices. */
struct pool {
    int count;
    int *devices;
};

static void fill_pool(const struct ht_node *node, int kind, struct pool *pool)
{
    pool->count = 0;
    for (int d = 0; d < node->device_count; d++)
        if (node->devices[d].kind == kind)
            pool->devices[pool->count++] = d;
}

/* From its GPU where it has one already. */
static int distance_from(const struct ht_node *node, const struct ht_process *process, int device)
{
    if (process->place.gpu != HT_ABSENT)
        return ht_devices_apart(node, &node->devices[process->place.gpu], &node->devices[device]);
    return ht_device_distance(node, process, &node->devices[device]);
}

/* Sets each process's choice to an index of node->devices, or to HT_ABSENT. */
static int share_pool(const struct ht_host *host, const struct pool *pool, enum ht_share_goal goal,
                      int choices[])
{
    int *distances;

    int status = HT_ALLOC(distances, (size_t)host->count * (size_t)pool->count);
    if (status != HIERTOPO_SUCCESS)
        return status;

    int *next = distances;
    for (int i = 0; i < host->count; i++)
        for (int d = 0; d < pool->count; d++)
            *next++ = distance_from(host->node, &host->processes[i], pool->devices[d]);
    if (pool->count > 0)
        status = ht_share(host->count, pool->count, distances, goal, choices);
    for (int i = 0; status == HIERTOPO_SUCCESS && i < host->count; i++)
        choices[i] = pool->count > 0 ? pool->devices[choices[i]] : HT_ABSENT;
    free(distances);
    return status;
}

static int assign_both(struct ht_host *host, struct pool *pool, int choices[])
{
    fill_pool(host->node, HT_DEVICE_GPU, pool);
    int status = share_pool(host, pool, HT_SHARE_EVENLY, choices);
    if (status != HIERTOPO_SUCCESS)
        return status;
    for (int i = 0; i < host->count; i++)
        host->processes[i].place.gpu = choices[i];

    /* A GPU that sends through a far NIC loses more than even loads gain. */
    enum ht_share_goal goal = pool->count > 0 ? HT_SHARE_NEAREST : HT_SHARE_EVENLY;
    pool->count = 0;
    for (int kind = HT_DEVICE_FABRIC; kind <= HT_DEVICE_ETHERNET && pool->count == 0; kind++)
        fill_pool(host->node, kind, pool);
    status = share_pool(host, pool, goal, choices);
    for (int i = 0; status == HIERTOPO_SUCCESS && i < host->count; i++)
        host->processes[i].place.nic = choices[i];
    return status;
}

int ht_devices_assign(struct ht_host *host)
{
    struct pool pool = {0};
    int *choices = NULL;

    for (int i = 0; i < host->count; i++)
        host->processes[i].place.gpu = host->processes[i].place.nic = HT_ABSENT;
    if (host->count == 0 || host->node->device_count == 0)
        return HIERTOPO_SUCCESS;

    int status = HT_ALLOC(pool.devices, host->node->device_count);
    if (status == HIERTOPO_SUCCESS)
        status = HT_ALLOC(choices, host->count);
    if (status == HIERTOPO_SUCCESS)
        status = assign_both(host, &pool, choices);
    free(choices);
    free(pool.devices);
    return status;
}
