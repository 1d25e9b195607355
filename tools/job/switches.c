#include "job/switches.h"

#include "base/alloc.h"

#include <string.h>

static int row_of(const struct ht_machine *machine, int host)
{
    const struct ht_placement *placement = &machine->placement;

    return machine->job.fabric.row_of[placement->by_host[placement->host_start[host]]];
}

int ht_switch_at(const struct ht_machine *machine, int host, int level)
{
    return row_of(machine, host) * machine->job.fabric.switch_levels + level;
}

static int switch_id(const struct ht_machine *machine, int host, int level)
{
    return machine->job.fabric.switches[ht_switch_at(machine, host, level)];
}

bool ht_share_switch(const struct ht_machine *machine, int a, int b, int level)
{
    return switch_id(machine, a, level) == switch_id(machine, b, level);
}

bool ht_switch_is_repeated(const struct ht_machine *machine, int host, int level)
{
    char *const *name = &machine->job.fabric.switch_names[ht_switch_at(machine, host, level)];

    return level > 0 && strcmp(name[0], name[-1]) == 0;
}

const int *ht_host_coordinates(const struct ht_machine *machine, int host)
{
    const struct ht_fabric *fabric = &machine->job.fabric;

    return fabric->coordinates + row_of(machine, host) * fabric->dimension_count;
}

static int compare_hosts(const void *left, const void *right, void *context)
{
    const struct ht_machine *machine = context;
    int a = *(const int *)left;
    int b = *(const int *)right;
    int order = 0;

    for (int level = machine->job.fabric.switch_levels - 1; !order && level >= 0; level--)
        order = switch_id(machine, a, level) - switch_id(machine, b, level);
    for (int d = machine->job.fabric.dimension_count - 1; !order && d >= 0; d--)
        order = ht_host_coordinates(machine, a)[d] - ht_host_coordinates(machine, b)[d];
    return order ? order : a - b;
}

int ht_hosts_by_network(const struct ht_machine *machine, int **hosts)
{
    int count = machine->placement.host_count;

    if (HT_ALLOC(*hosts, count))
        return HIERTOPO_ERR_NOMEM;
    for (int host = 0; host < count; host++)
        (*hosts)[host] = host;
    qsort_r(*hosts, (size_t)count, sizeof **hosts, compare_hosts, (void *)machine);
    return HIERTOPO_SUCCESS;
}
