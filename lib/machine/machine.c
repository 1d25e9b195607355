#include "machine/machine.h"

#include "base/alloc.h"

#include <string.h>

#define MAX_NODES 16384

int ht_machine_create(const struct ht_options *options, hiertopo_machine **machine)
{
    HT_TRY(HT_ALLOC(*machine, 1));
    (*machine)->options = *options;
    return HIERTOPO_SUCCESS;
}

void hiertopo_machine_free(hiertopo_machine *machine)
{
    if (!machine)
        return;
    for (int i = 0; i < machine->node_count; i++) {
        ht_node_free(&machine->nodes[i].node);
        free(machine->nodes[i].description);
        free(machine->nodes[i].xml);
    }
    free(machine->nodes);
    free(machine->places);
    free(machine->bindings);
    free(machine->words);
    free(machine->by_host);
    free(machine->host_start);
    ht_names_free(&machine->hosts);
    ht_network_free(&machine->network);
    free(machine);
}

int ht_machine_keep_if(int status, hiertopo_machine **machine)
{
    if (status != HIERTOPO_SUCCESS) {
        hiertopo_machine_free(*machine);
        *machine = NULL;
    }
    return status;
}

int ht_machine_resize(hiertopo_machine *machine, int size)
{
    HT_TRY(HT_RESERVE(machine->places, machine->place_capacity, size));
    HT_TRY(HT_RESERVE(machine->bindings, machine->binding_capacity, size));
    for (; machine->size < size; machine->size++)
        machine->bindings[machine->size] = (struct ht_binding_words){0};
    return HIERTOPO_SUCCESS;
}

int ht_machine_add_node(hiertopo_machine *machine, struct ht_machine_node **added)
{
    if (machine->node_count == MAX_NODES)
        return ht_fail(HIERTOPO_ERR_LIMIT, "more than %d different nodes", MAX_NODES);
    HT_TRY(HT_RESERVE(machine->nodes, machine->node_capacity, machine->node_count + 1));
    *added = memset(&machine->nodes[machine->node_count++], 0, sizeof **added);
    return HIERTOPO_SUCCESS;
}

int ht_machine_load_node(hiertopo_machine *machine, const char *description, bool with_devices,
                         int *index)
{
    struct ht_machine_node *added;

    for (*index = machine->node_count - 1; *index >= 0; --*index) {
        const char *known = machine->nodes[*index].description;
        if (strcmp(known ? known : "", description) == 0)
            return HIERTOPO_SUCCESS;
    }
    *index = machine->node_count;
    HT_TRY(ht_machine_add_node(machine, &added));
    if (!*description)
        return ht_node_discover(with_devices, &added->node);
    HT_TRY(ht_format(&added->description, "%s", description));
    return ht_node_read(description, with_devices, &added->node);
}

int ht_machine_export_nodes(hiertopo_machine *machine)
{
    for (int i = 0; i < machine->node_count; i++)
        HT_TRY(ht_node_export(machine->nodes[i].description, &machine->nodes[i].xml));
    return HIERTOPO_SUCCESS;
}

int ht_machine_put(hiertopo_machine *machine, int rank, const struct ht_process *process)
{
    struct ht_binding_words *binding = &machine->bindings[rank];
    int count = process->bound ? (int)HT_COUNT(process->cpus.words) : 0;

    while (count > 0 && !process->cpus.words[count - 1])
        count--;
    if (count > binding->count) {
        HT_TRY(HT_RESERVE(machine->words, machine->word_capacity, machine->word_count + count));
        binding->first = machine->word_count;
        machine->word_count += (size_t)count;
    }
    binding->count = count;
    for (int i = 0; i < count; i++)
        machine->words[binding->first + (size_t)i] = process->cpus.words[i];
    machine->places[rank] = process->place;
    return HIERTOPO_SUCCESS;
}

int ht_machine_bind(hiertopo_machine *machine, int rank, const struct ht_cpuset *binding)
{
    struct ht_process process;

    process.place = machine->places[rank];
    ht_process_place(ht_rank_node(machine, rank), binding, &process);
    return ht_machine_put(machine, rank, &process);
}

void ht_machine_binding(const hiertopo_machine *machine, int rank, struct ht_cpuset *binding)
{
    const struct ht_binding_words *words = &machine->bindings[rank];

    memset(binding, 0, sizeof *binding);
    for (int i = 0; i < words->count; i++)
        binding->words[i] = machine->words[words->first + (size_t)i];
}

void ht_machine_get(const hiertopo_machine *machine, int rank, struct ht_process *process)
{
    process->place = machine->places[rank];
    process->bound = ht_rank_is_bound(machine, rank);
    if (process->bound || process->place.node == HT_ABSENT)
        ht_machine_binding(machine, rank, &process->cpus);
    else
        process->cpus = ht_rank_node(machine, rank)->cpuset;
}

/* Every host has a rank, hosts are numbered by their lowest, and every node is known. */
static bool is_consistent(const hiertopo_machine *machine)
{
    int hosts = 0;

    for (int rank = 0; rank < machine->size; rank++) {
        const struct ht_place *place = &machine->places[rank];

        if (place->host < 0 || place->host > hosts || place->node >= machine->node_count ||
            (rank > 0 && place->rank <= place[-1].rank))
            return false;
        hosts += place->host == hosts;
    }
    return hosts == machine->hosts.count;
}

int ht_machine_index(hiertopo_machine *machine)
{
    HT_ASSERT(is_consistent(machine));
    HT_TRY(HT_ALLOC(machine->by_host, machine->size));
    HT_TRY(HT_ALLOC(machine->host_start, machine->hosts.count + 1));
    for (int rank = 0; rank < machine->size; rank++)
        machine->host_start[machine->places[rank].host]++;
    for (int host = 0; host < machine->hosts.count; host++)
        machine->host_start[host + 1] += machine->host_start[host];
    for (int rank = machine->size - 1; rank >= 0; rank--)
        machine->by_host[--machine->host_start[machine->places[rank].host]] = rank;
    return HIERTOPO_SUCCESS;
}

int ht_machine_host(const hiertopo_machine *machine, int index, struct ht_host *host)
{
    const int *ranks = ht_host_ranks(machine, index, &host->count);

    host->node = ht_host_node(machine, index);
    HT_TRY(HT_ALLOC(host->processes, host->count));
    for (int i = 0; i < host->count; i++)
        ht_machine_get(machine, ranks[i], &host->processes[i]);
    return HIERTOPO_SUCCESS;
}

int ht_machine_leaders(const hiertopo_machine *machine, int **leaders)
{
    HT_TRY(HT_ALLOC(*leaders, machine->hosts.count));
    for (int host = 0; host < machine->hosts.count; host++)
        (*leaders)[host] = ht_host_leader(machine, host);
    return HIERTOPO_SUCCESS;
}

int ht_machine_share_out(hiertopo_machine *machine)
{
    for (int index = 0; index < machine->hosts.count; index++) {
        HT_AUTO(ht_host_free) struct ht_host host = {0};

        HT_TRY(ht_machine_host(machine, index, &host));
        HT_TRY(ht_host_share_out(&host));
        for (int i = 0; i < host.count; i++)
            machine->places[machine->by_host[machine->host_start[index] + i]] =
                host.processes[i].place;
    }
    return HIERTOPO_SUCCESS;
}
