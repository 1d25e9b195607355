/* The groups of a machine: of the hints that need the whole job, and host by host of the others. */
#include "base/alloc.h"
#include "base/log.h"
#include "machine/hints/verdicts.h"

#include <string.h>

/* Which torus, and where on it but for one dimension. */
static void line_keys(const struct ht_network *network, int rank, int along, int keys[])
{
    memcpy(keys, ht_network_endpoint(network, rank)->coordinates,
           (size_t)network->dimension_count * sizeof *keys);
    keys[along] = network->switch_levels ? ht_network_group(network, rank, 0)->id : 0;
}

/* What names a rank's part of a level; negative where it has none. An object is named within its
 * host. */
static int part_of(const hiertopo_machine *machine, const struct ht_hint *level, int rank)
{
    if (level->rule == HT_RULE_SWITCH)
        return ht_network_group(&machine->network, rank, (int)level->number - 1)->id;
    if (level->rule == HT_RULE_HOST)
        return machine->places[rank].host;
    return machine->places[rank].objects.ids[level->number];
}

static bool divides(const hiertopo_machine *machine, const struct ht_hint *level,
                    const struct ht_verdict verdicts[])
{
    int seen = HT_ABSENT;

    for (int rank = 0; rank < machine->size; rank++) {
        int part = part_of(machine, level, rank);
        if (verdicts[rank].why || part < 0)
            continue;
        if (seen >= 0 && part != seen)
            return true;
        seen = part;
    }
    return false;
}

static int widest(const hiertopo_machine *machine, int kind, const struct ht_verdict verdicts[])
{
    int width = 0;

    for (int rank = 0; rank < machine->size; rank++)
        if (!verdicts[rank].why && machine->places[rank].objects.widths[kind] > width)
            width = machine->places[rank].objects.widths[kind];
    return width;
}

/* Within a host the levels go by size, since NUMA nodes may lie above or below caches. */
static bool find_dividing_level(const hiertopo_machine *machine, const struct ht_verdict verdicts[],
                                struct ht_hint *level)
{
    *level = (struct ht_hint){.rule = HT_RULE_SWITCH};
    for (level->number = machine->network.switch_levels; level->number > 0; level->number--)
        if (divides(machine, level, verdicts))
            return true;
    level->rule = HT_RULE_HOST;
    if (divides(machine, level, verdicts))
        return true;

    int best = HT_ABSENT;
    level->rule = HT_RULE_OBJECT;
    for (int kind = HT_PACKAGE; kind <= HT_PU; kind++) {
        level->number = kind;
        if (divides(machine, level, verdicts) &&
            (best == HT_ABSENT ||
             widest(machine, kind, verdicts) > widest(machine, best, verdicts)))
            best = kind;
    }
    level->number = best;
    return best != HT_ABSENT;
}

static void level_keys(const hiertopo_machine *machine, const struct ht_hint *level, int keys[],
                       struct ht_verdict verdicts[])
{
    for (int rank = 0; rank < machine->size; rank++)
        keys[rank] = level->rule == HT_RULE_OBJECT
                         ? ht_object_key(&machine->places[rank], level->number, &verdicts[rank])
                         : part_of(machine, level, rank);
}

static void auto_keys(const hiertopo_machine *machine, int keys[], struct ht_verdict verdicts[])
{
    struct ht_hint level;
    char name[32];

    if (!find_dividing_level(machine, verdicts, &level)) {
        ht_deny_all(machine->size, verdicts, HT_WHY_UNDIVIDED);
        return;
    }
    ht_log("auto: the outermost level that divides is %s", ht_hint_name(&level, name, sizeof name));
    level_keys(machine, &level, keys, verdicts);
}

static void switch_keys(const struct ht_hint *hint, const hiertopo_machine *machine, int keys[],
                        struct ht_verdict verdicts[])
{
    const struct ht_network *network = &machine->network;

    for (int rank = 0; rank < machine->size; rank++) {
        if (network->endpoint_count > 0 &&
            hint->number <= ht_network_endpoint(network, rank)->height)
            keys[rank] = part_of(machine, hint, rank);
        else
            ht_deny(&verdicts[rank], HT_WHY_NO_SWITCH);
    }
}

static void torus_keys(const struct ht_hint *hint, const hiertopo_machine *machine, int keys[],
                       struct ht_verdict verdicts[])
{
    const struct ht_network *network = &machine->network;
    size_t width = (size_t)network->dimension_count;

    for (int rank = 0; rank < machine->size; rank++) {
        if (hint->number < network->dimension_count &&
            ht_network_endpoint(network, rank)->lengths[hint->number] > 0)
            line_keys(network, rank, (int)hint->number, keys + (size_t)rank * width);
        else
            ht_deny(&verdicts[rank], HT_WHY_NO_DIMENSION);
    }
}

static int group_job(const struct ht_hint *hint, const hiertopo_machine *machine,
                     struct ht_verdict verdicts[])
{
    int width = hint->rule == HT_RULE_TORUS ? machine->network.dimension_count : 1;
    HT_AUTO_FREE int *keys = NULL;

    HT_TRY(HT_ALLOC(keys, (size_t)machine->size * (size_t)width));
    if (hint->rule == HT_RULE_AUTO)
        auto_keys(machine, keys, verdicts);
    else if (hint->rule == HT_RULE_SWITCH)
        switch_keys(hint, machine, keys, verdicts);
    else if (hint->rule == HT_RULE_TORUS)
        torus_keys(hint, machine, keys, verdicts);
    else if (hint->rule != HT_RULE_CLUSTER)
        HT_TRY(ht_pack_keys(hint, machine, keys, verdicts));
    return ht_color_by_keys(machine->size, width, keys, verdicts);
}

static int group_host(const struct ht_hint *hint, const hiertopo_machine *machine, int index,
                      struct ht_verdict by_rank[])
{
    HT_AUTO_FREE struct ht_verdict *verdicts = NULL;
    HT_AUTO(ht_host_free) struct ht_host host = {0};
    const int *ranks = ht_host_ranks(machine, index, &host.count);

    HT_TRY(HT_ALLOC(verdicts, host.count));
    for (int i = 0; i < host.count; i++)
        verdicts[i] = by_rank[ranks[i]];

    HT_TRY(ht_machine_host(machine, index, &host));
    HT_TRY(ht_group_host(hint, &host, verdicts));
    for (int i = 0; i < host.count; i++)
        by_rank[ranks[i]] = verdicts[i];
    return HIERTOPO_SUCCESS;
}

int ht_group_machine(const struct ht_hint *hint, const hiertopo_machine *machine,
                     struct ht_verdict verdicts[])
{
    if (hint->rule == HT_RULE_FILESYSTEM)
        return ht_fail(HIERTOPO_ERR_HINT, "hint 'filesystem' needs running processes, and a "
                                          "described machine has none");
    if (!ht_hint_is_per_host(hint))
        return group_job(hint, machine, verdicts);
    for (int host = 0; host < machine->hosts.count; host++)
        HT_TRY(group_host(hint, machine, host, verdicts));
    return HIERTOPO_SUCCESS;
}
