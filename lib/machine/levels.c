/* A machine as a tree of slots, with named levels that each have several groups. A process that
 * straddles a level is alone from there inwards. */
#include "base/alloc.h"
#include "base/floats.h"
#include "machine/links.h"
#include "map/slots.h"

#include <string.h>

#define BY_GPU HT_KIND_COUNT

/* The levels inside a host. Of two that part the processes alike, the first gives its name. */
static const struct inner_level {
    int kind;
    enum ht_cost cost;
} inner_levels[] = {
    {HT_PACKAGE, HT_COST_PACKAGE}, {HT_NUMA, HT_COST_NUMA}, {HT_DIE, HT_COST_DIE},
    {HT_GROUP, HT_COST_GROUP},     {BY_GPU, HT_COST_GPU},   {HT_L3, HT_COST_L3},
    {HT_CORE, HT_COST_CORE},       {HT_L2, HT_COST_L2},     {HT_PU, HT_COST_PU},
};
#define INNER_COUNT ((int)HT_COUNT(inner_levels))

struct level_plan {
    int inner_count;
    struct inner_level inner[INNER_COUNT];
    int count;
    int64_t costs[HT_MAX_LEVELS];
    const char *names[HT_MAX_LEVELS];
};

static double mean_width(const hiertopo_machine *machine, int kind)
{
    double sum = 0;
    int count = 0;

    for (int rank = 0; rank < machine->size; rank++) {
        const struct ht_place *place = &machine->places[rank];
        int width = kind == BY_GPU ? place->gpu_width : place->objects.widths[kind];
        sum += width;
        count += width > 0;
    }
    return count ? sum / count : 0;
}

/* Widest first, since NUMA nodes lie above caches on some machines and below them on others. */
static void choose_inner_levels(const hiertopo_machine *machine, bool gpu_sharing,
                                struct level_plan *plan)
{
    double widths[INNER_COUNT];

    for (int i = 0; i < INNER_COUNT; i++) {
        double width = mean_width(machine, inner_levels[i].kind);
        if (width == 0 || (inner_levels[i].kind == BY_GPU && !gpu_sharing))
            continue;

        int at = plan->inner_count++;
        for (; at > 0 && widths[at - 1] < width; at--) {
            widths[at] = widths[at - 1];
            plan->inner[at] = plan->inner[at - 1];
        }
        widths[at] = width;
        plan->inner[at] = inner_levels[i];
    }
}

static void name_levels(const struct ht_network *network, const int64_t costs[],
                        struct level_plan *plan)
{
    int64_t cost = costs[HT_COST_HOST];

    for (int level = network->level_count - 1; level >= 0; level--) {
        enum ht_cost step = level < network->switch_levels ? HT_COST_SWITCH : HT_COST_TORUS;
        cost += costs[step];
        plan->costs[level] = cost;
        plan->names[level] = ht_cost_name(step);
    }
    plan->count = network->level_count;
    for (int i = -1; i < plan->inner_count; i++) {
        enum ht_cost level = i < 0 ? HT_COST_HOST : plan->inner[i].cost;
        plan->costs[plan->count] = costs[level];
        plan->names[plan->count++] = ht_cost_name(level);
    }
}

static void write_ids(const hiertopo_machine *machine, const struct level_plan *plan, int rank,
                      int ids[])
{
    const struct ht_network *network = &machine->network;
    const struct ht_place *place = &machine->places[rank];

    for (int level = 0; level < network->level_count; level++)
        *ids++ = ht_network_ids(network, rank)[level];
    *ids++ = place->host;
    for (int i = 0; i < plan->inner_count; i++) {
        int kind = plan->inner[i].kind;
        int id = kind == BY_GPU ? place->gpu : place->objects.ids[kind];
        /* Were straddlers one group, they would look closer than ranks on one core. */
        *ids++ = id == HT_STRADDLES ? INT_MIN + rank : id;
    }
}

/* Where levels nest against the usual order they trade costs, so that outer ones stay dearer. */
static void deal_inner_costs(const int64_t costs[], hiertopo_slots *slots)
{
    int next = slots->host_levels;

    for (enum ht_cost cost = HT_COST_PACKAGE; cost < HT_COST_COUNT; cost++)
        for (int level = slots->host_levels; level < slots->level_count; level++)
            if (slots->names[level] == ht_cost_name(cost))
                slots->costs[next++] = costs[cost];
}

int hiertopo_machine_slots(const hiertopo_machine *machine, hiertopo_slots **slots)
{
    HT_SHIELD_FLOATS();
    struct level_plan plan = {0};
    int *ids;

    if (slots)
        *slots = NULL;
    if (!machine || !slots)
        return ht_fail(HIERTOPO_ERR_ARG, "%s is NULL", slots ? "machine" : "slots");
    choose_inner_levels(machine, machine->options.gpu_sharing, &plan);
    name_levels(&machine->network, machine->options.costs, &plan);
    HT_TRY(HT_ALLOC(ids, (size_t)machine->size * (size_t)plan.count));
    for (int rank = 0; rank < machine->size; rank++)
        write_ids(machine, &plan, rank, ids + (size_t)rank * (size_t)plan.count);

    int status = hiertopo_slots_create(machine->size, plan.count, plan.costs, ids, slots);
    free(ids);
    HT_TRY(status);

    memcpy((*slots)->names, plan.names, sizeof plan.names);
    (*slots)->host_levels = machine->network.level_count + 1;
    status = ht_machine_links(machine, *slots);
    if (status != HIERTOPO_SUCCESS) {
        hiertopo_slots_free(*slots);
        *slots = NULL;
        return status;
    }
    ht_slots_collapse(*slots);
    deal_inner_costs(machine->options.costs, *slots);
    return HIERTOPO_SUCCESS;
}
