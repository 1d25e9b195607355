#include "machine/wire.h"

#include "base/alloc.h"
#include "base/integers.h"
#include "machine/devices/device.h"

#include <string.h>

int ht_bytes_add(struct ht_bytes *bytes, const void *items, size_t size)
{
    HT_TRY(HT_RESERVE(bytes->data, bytes->capacity, bytes->size + size));
    if (size > 0)
        memcpy(bytes->data + bytes->size, items, size);
    bytes->size += size;
    return HIERTOPO_SUCCESS;
}

void ht_bytes_free(struct ht_bytes *bytes)
{
    free(bytes->data);
}

static int add_text(struct ht_bytes *bytes, const char *text)
{
    return ht_bytes_add(bytes, text, strlen(text) + 1);
}

/* The next `size` bytes, which may not be aligned. */
static const void *take(const char **data, size_t size)
{
    return (*data += size) - size;
}

static const char *take_text(const char **data)
{
    return take(data, strlen(*data) + 1);
}

int ht_host_pack(const hiertopo_machine *machine, int host, const struct ht_host_facts *facts,
                 struct ht_bytes *bytes)
{
    int count;
    const int *ranks = ht_host_ranks(machine, host, &count);

    HT_TRY(add_text(bytes, facts->name));
    HT_TRY(add_text(bytes, facts->slurm_address));
    HT_TRY(add_text(bytes, facts->slurm_pattern));
    HT_TRY(ht_bytes_add(bytes, facts->nic_addresses, sizeof facts->nic_addresses));
    HT_TRY(ht_bytes_add(bytes, &count, sizeof count));
    for (int i = 0; i < count; i++) {
        const struct ht_binding_words *binding = &machine->bindings[ranks[i]];

        HT_TRY(ht_bytes_add(bytes, &machine->places[ranks[i]], sizeof *machine->places));
        HT_TRY(ht_bytes_add(bytes, &binding->count, sizeof binding->count));
        if (binding->count > 0)
            HT_TRY(ht_bytes_add(bytes, machine->words + binding->first,
                                (size_t)binding->count * sizeof *machine->words));
    }
    return HIERTOPO_SUCCESS;
}

int ht_host_unpack(const char *data, hiertopo_machine *machine, struct ht_host_facts *facts)
{
    const bool is_alone = machine->size == 0;
    int count;
    int host;

    facts->name = take_text(&data);
    facts->slurm_address = take_text(&data);
    facts->slurm_pattern = take_text(&data);
    memcpy(facts->nic_addresses, take(&data, sizeof facts->nic_addresses),
           sizeof facts->nic_addresses);
    memcpy(&count, take(&data, sizeof count), sizeof count);
    /* The tag keeps hosts apart that MPI tells apart, even if they have one name. */
    HT_TRY(ht_names_add(&machine->hosts, machine->hosts.count, facts->name, &host));
    HT_TRY(ht_machine_resize(machine, count));
    for (int i = 0; i < count; i++) {
        struct ht_process process = {.bound = true};
        int words;

        memcpy(&process.place, take(&data, sizeof process.place), sizeof process.place);
        memcpy(&words, take(&data, sizeof words), sizeof words);
        size_t size = (size_t)words * sizeof *process.cpus.words;
        memcpy(process.cpus.words, take(&data, size), size);
        process.place.host = host;
        process.place.node = HT_ABSENT;
        HT_TRY(ht_machine_put(machine, is_alone ? i : process.place.rank, &process));
    }
    return HIERTOPO_SUCCESS;
}

static size_t cpu_bytes(const struct ht_node *node)
{
    return (size_t)node->cpu_count * sizeof *node->cpus;
}

static size_t device_bytes(const struct ht_node *node)
{
    return (size_t)node->device_count * sizeof *node->devices;
}

int ht_node_pack(const struct ht_machine_node *node, struct ht_bytes *bytes)
{
    HT_TRY(ht_bytes_add(bytes, &node->node, sizeof node->node));
    HT_TRY(ht_bytes_add(bytes, node->node.cpus, cpu_bytes(&node->node)));
    HT_TRY(ht_bytes_add(bytes, node->node.devices, device_bytes(&node->node)));
    HT_TRY(add_text(bytes, node->description ? node->description : ""));
    return add_text(bytes, node->xml ? node->xml : "");
}

static int take_copy(const char **data, char **text)
{
    const char *found = take_text(data);

    return *found ? ht_format(text, "%s", found) : HIERTOPO_SUCCESS;
}

int ht_node_unpack(const char *data, hiertopo_machine *machine)
{
    struct ht_machine_node *added;

    HT_TRY(ht_machine_add_node(machine, &added));
    struct ht_node *node = memcpy(&added->node, take(&data, sizeof *node), sizeof *node);
    node->cpus = ht_copy(take(&data, cpu_bytes(node)), cpu_bytes(node), 1);
    node->devices = ht_copy(take(&data, device_bytes(node)), device_bytes(node), 1);
    if (!node->cpus || !node->devices)
        return HIERTOPO_ERR_NOMEM;
    HT_TRY(take_copy(&data, &added->description));
    return take_copy(&data, &added->xml);
}

uint64_t ht_node_hash(const struct ht_node *node)
{
    uint64_t hash = ht_hash_bytes(ht_hash(node->memory), &node->allowed, sizeof node->allowed);

    /* A NIC's address belongs to its host, and would make every node unlike the others. */
    for (int i = 0; i < node->device_count; i++) {
        struct ht_device device;

        memcpy(&device, &node->devices[i], sizeof device);
        device.slingshot_address = 0;
        hash = ht_hash_bytes(hash, &device, sizeof device);
    }
    return ht_hash_bytes(hash, node->cpus, cpu_bytes(node));
}
