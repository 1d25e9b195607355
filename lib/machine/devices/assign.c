/* Giving each process of a host a GPU and a NIC. */
#include "base/alloc.h"
#include "machine/devices/device.h"
#include "machine/devices/share.h"

/* The devices to share out, and the processes that may use one. */
struct pool {
    struct ht_host *host;
    int device_count, user_count;
    int *devices;      /* indices of node->devices */
    int *users;        /* indices of host->processes */
    int *choices;      /* by user: a position in `devices` */
    int best_nic_kind; /* of those in the pool */
};

typedef int measure(const struct pool *pool, const struct ht_process *process, int position);

static const struct ht_device *device_at(const struct pool *pool, int position)
{
    return &pool->host->node->devices[pool->devices[position]];
}

static int share(struct pool *pool, measure *distance, enum ht_share_goal goal)
{
    HT_AUTO_FREE int *distances = NULL;

    HT_TRY(HT_ALLOC(distances, (size_t)pool->host->count * (size_t)pool->device_count));
    pool->user_count = 0;
    for (int i = 0; i < pool->host->count; i++) {
        int *row = distances + (size_t)pool->user_count * (size_t)pool->device_count;
        bool may_use_one = false;

        for (int d = 0; d < pool->device_count; d++) {
            row[d] = distance(pool, &pool->host->processes[i], d);
            may_use_one = may_use_one || row[d] != HT_FORBIDDEN;
        }
        if (may_use_one)
            pool->users[pool->user_count++] = i;
    }
    if (pool->user_count == 0)
        return HIERTOPO_SUCCESS;
    return ht_share(pool->user_count, pool->device_count, distances, goal, pool->choices);
}

static int gpu_distance(const struct pool *pool, const struct ht_process *process, int position)
{
    const struct ht_device *gpu = device_at(pool, position);

    if (ht_gpu_is_hidden(&process->place.hidden_gpus, gpu))
        return HT_FORBIDDEN;
    /* Where some stay idle, every card is used before a second partition of any. */
    return HT_MAX_GPUS * ht_device_distance(pool->host->node, process, gpu) + gpu->partition;
}

static int assign_gpus(struct pool *pool)
{
    const struct ht_node *node = pool->host->node;

    for (int d = 0; d < node->device_count; d++)
        if (node->devices[d].kind == HT_DEVICE_GPU)
            pool->devices[pool->device_count++] = d;
    HT_TRY(share(pool, gpu_distance, HT_SHARE_EVENLY));
    for (int i = 0; i < pool->user_count; i++)
        pool->host->processes[pool->users[i]].place.gpu = pool->devices[pool->choices[i]];
    return HIERTOPO_SUCCESS;
}

/* Counts the usable NICs of the card of NIC `first`, from that one on; but if it reaches the one at
 * `position` among them, yields its index. */
static int walk_card(const struct ht_node *node, int first, int position)
{
    int count = 0;

    for (int d = first; d < node->device_count; d++)
        if (ht_nic_is_usable(&node->devices[d]) &&
            node->devices[d].card == node->devices[first].card && count++ == position)
            return d;
    return count;
}

/* The first usable NIC of a card stands for it. Only RDMA can make up for a lesser kind, and only
 * beside a GPU, so other cards of a lesser kind stay out. */
static void fill_with_cards(struct pool *pool, bool with_gpus)
{
    const struct ht_node *node = pool->host->node;

    pool->device_count = 0;
    pool->best_nic_kind = HT_DEVICE_ETHERNET;
    for (int d = 0; d < node->device_count; d++)
        if (ht_nic_is_usable(&node->devices[d]) && node->devices[d].kind < pool->best_nic_kind)
            pool->best_nic_kind = node->devices[d].kind;
    for (int d = 0; d < node->device_count; d++) {
        const struct ht_device *nic = &node->devices[d];

        if (ht_nic_is_usable(nic) && walk_card(node, nic->card, 0) == d &&
            (nic->kind == pool->best_nic_kind ||
             (with_gpus && nic->kind == HT_DEVICE_RDMA_ETHERNET)))
            pool->devices[pool->device_count++] = d;
    }
}

static int card_distance(const struct pool *pool, const struct ht_process *process, int position)
{
    const struct ht_node *node = pool->host->node;
    const struct ht_device *card = device_at(pool, position);
    bool is_lesser = card->kind != pool->best_nic_kind;

    if (process->place.gpu == HT_ABSENT)
        return is_lesser ? HT_FORBIDDEN : ht_device_distance(node, process, card);

    const struct ht_device *gpu = &node->devices[process->place.gpu];
    if (is_lesser && ht_bridges_between(node, gpu, card) == HT_ABSENT)
        return HT_FORBIDDEN;
    return 2 * ht_devices_apart(node, gpu, card) + is_lesser;
}

/* Runs of a card's users share its ports and virtual functions. */
static void assign_ports(const struct pool *pool, int position)
{
    const struct ht_node *node = pool->host->node;
    int first = pool->devices[position];
    int64_t ports = walk_card(node, first, HT_ABSENT);
    int users = 0;

    for (int i = 0; i < pool->user_count; i++)
        users += pool->choices[i] == position;
    for (int i = 0, turn = 0; turn < users; i++) {
        if (pool->choices[i] != position)
            continue;
        pool->host->processes[pool->users[i]].place.nic =
            walk_card(node, first, users < ports ? turn : (int)(turn * ports / users));
        turn++;
    }
}

static int assign_nics(struct pool *pool)
{
    /* A GPU that sends through a far NIC loses more than even loads gain. */
    bool with_gpus = pool->user_count > 0;
    fill_with_cards(pool, with_gpus);
    HT_TRY(share(pool, card_distance, with_gpus ? HT_SHARE_NEAREST : HT_SHARE_EVENLY));
    for (int d = 0; d < pool->device_count; d++)
        assign_ports(pool, d);
    return HIERTOPO_SUCCESS;
}

int ht_devices_assign(struct ht_host *host)
{
    HT_AUTO_FREE int *devices = NULL;
    HT_AUTO_FREE int *users = NULL;
    HT_AUTO_FREE int *choices = NULL;

    for (int i = 0; i < host->count; i++)
        host->processes[i].place.gpu = host->processes[i].place.nic = HT_ABSENT;

    if (host->node->device_count == 0)
        return HIERTOPO_SUCCESS;
    HT_TRY(HT_ALLOC(devices, host->node->device_count));
    HT_TRY(HT_ALLOC(users, host->count));
    HT_TRY(HT_ALLOC(choices, host->count));

    struct pool pool = {.host = host, .devices = devices, .users = users, .choices = choices};
    HT_TRY(assign_gpus(&pool));
    return assign_nics(&pool);
}
