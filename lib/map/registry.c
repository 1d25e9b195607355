#include "map/registry.h"

#include "base/status.h"
#include "base/words.h"
#include "map/cost.h"
#include "map/order.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define MAX_REGISTERED 64
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum {
    AUTO,
    GREEDY,
    SCOTCH,
    BUILT_IN
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char registered_names[MAX_REGISTERED][HIERTOPO_MAX_MAPPER_NAME];
static size_t mapper_count = BUILT_IN;
static struct ht_mapper mappers[BUILT_IN + MAX_REGISTERED] = {
    {"auto", NULL, NULL, true},
    {"greedy", ht_greedy_map, NULL, true},
#ifdef HT_HAVE_SCOTCH
    {"scotch", ht_scotch_map, NULL, true},
#else
    {"scotch", NULL, NULL, true},
#endif
};

static int find(const char *name, struct ht_mapper *mapper)
{
    int row = ht_find_name(name, mappers, mapper_count, sizeof *mappers);

    if (row < 0)
        return ht_fail(HIERTOPO_ERR_OPTION, "unknown mapper '%s'; the nearest is '%s'", name,
                       ht_nearest_name(name, mappers, mapper_count, sizeof *mappers));
    if (row == AUTO)
        row = GREEDY;
    if (!mappers[row].run)
        return ht_fail(HIERTOPO_ERR_OPTION, "this libhiertopo was built without the mapper '%s'",
                       name);
    *mapper = mappers[row];
    return HIERTOPO_SUCCESS;
}

int ht_mapper_find(const char *name, struct ht_mapper *mapper)
{
    pthread_mutex_lock(&lock);
    int status = find(name, mapper);
    pthread_mutex_unlock(&lock);
    return status;
}

int ht_mapper_run(const hiertopo_graph *graph, const hiertopo_slots *slots,
                  const hiertopo_map_options *options, struct ht_starts *starts, int mapping[],
                  hiertopo_map_report *report)
{
    struct ht_mapper mapper;
    int64_t cost;

    HT_TRY(hiertopo_map_cost(graph, slots, NULL, &cost));
    HT_TRY(ht_mapper_find(options->mapper, &mapper));
    HT_ASSERT(ht_graph_is_valid(graph) && ht_slots_are_valid(slots));
    snprintf(report->mapper, sizeof report->mapper, "%s", mapper.name);
    ht_old_order(slots->count, mapping);
    if (!ht_report_old_order(report, cost, graph->total_weight > 0, ht_slots_are_flat(slots)))
        return HIERTOPO_SUCCESS;

    int status =
        mapper.run(graph, slots, options, mapping, mapper.built_in ? starts : mapper.context);
    if (status != HIERTOPO_SUCCESS && !mapper.built_in)
        return ht_fail(HIERTOPO_ERR_MAPPER, "the mapper '%s' returned %d", mapper.name, status);
    HT_TRY(status);

    status = ht_keep_unless_gain(graph, slots, mapping, report);
    if (status == HIERTOPO_ERR_ARG)
        return ht_fail(HIERTOPO_ERR_MAPPER, "the mapper '%s' is not one-to-one: %s", mapper.name,
                       hiertopo_last_error());
    return status;
}

static int add(const char *name, hiertopo_mapper *run, void *context)
{
    if (ht_find_name(name, mappers, mapper_count, sizeof *mappers) >= 0)
        return ht_fail(HIERTOPO_ERR_ARG, "the mapper name '%s' is taken", name);
    if (mapper_count == HT_COUNT(mappers))
        return ht_fail(HIERTOPO_ERR_LIMIT, "%d mappers are registered already", MAX_REGISTERED);

    char *copy = memcpy(registered_names[mapper_count - BUILT_IN], name, strlen(name) + 1);
    mappers[mapper_count++] = (struct ht_mapper){copy, run, context, false};
    return HIERTOPO_SUCCESS;
}

int hiertopo_mapper_register(const char *name, hiertopo_mapper *mapper, void *context)
{
    if (!name || !mapper)
        return ht_fail(HIERTOPO_ERR_ARG, "%s is NULL", name ? "mapper" : "name");
    if (!*name || name[strspn(name, NAME_LETTERS)] || strlen(name) >= HIERTOPO_MAX_MAPPER_NAME)
        return ht_fail(HIERTOPO_ERR_ARG,
                       "the mapper name '%s' is not 1 to %d letters, digits, '_' or '-'", name,
                       HIERTOPO_MAX_MAPPER_NAME - 1);

    pthread_mutex_lock(&lock);
    int status = add(name, mapper, context);
    pthread_mutex_unlock(&lock);
    return status;
}
