#include "map/graph_file.h"

#include "base/floats.h"
#include "base/sized.h"
#include "base/words.h"
#include "traffic/pattern_fit.h"
#include "traffic/pattern_traffic.h"

#include <inttypes.h>
#include <limits.h>

int ht_graph_read(const char *path, enum ht_input format, bool pattern, hiertopo_graph **graph)
{
    struct ht_traffic traffic;

    HT_TRY(ht_traffic_read(path, format, pattern, &traffic));

    int status = ht_graph_of_traffic(&traffic, graph);
    return status == HIERTOPO_ERR_LIMIT ? ht_fail(status, "%s: %s", path, hiertopo_last_error())
                                        : status;
}

int ht_graph_of_pattern(const char *text, int ranks, hiertopo_graph **graph)
{
    struct ht_pattern pattern;
    struct ht_traffic traffic;

    HT_TRY(ht_pattern_parse(text, &pattern));
    HT_TRY(ht_pattern_fit(&pattern, ranks));
    HT_TRY(ht_pattern_traffic(&pattern, &traffic));
    return ht_graph_of_traffic(&traffic, graph);
}

int hiertopo_traffic_read(const char *path, const hiertopo_traffic_options *options,
                          hiertopo_graph **graph)
{
    HT_SHIELD_FLOATS();
    hiertopo_traffic_options given = {.size = sizeof given};

    if (graph)
        *graph = NULL;
    if (!path || !graph)
        return ht_fail(HIERTOPO_ERR_ARG, "path or graph is NULL");
    HT_TRY(ht_sized_check(options, "options"));
    ht_sized_copy(&given, options);

    int format = given.format ? ht_find_choice(given.format, HT_INPUT_NAMES) : HT_INPUT_AUTO;
    if (format < 0)
        return ht_fail(HIERTOPO_ERR_OPTION, "the format '%.40s' is none of " HT_INPUT_NAMES,
                       given.format);
    if (given.ranks < 0 || given.ranks > INT_MAX)
        return ht_fail(HIERTOPO_ERR_ARG, "options->ranks is %" PRId64 ", not 0 to %d", given.ranks,
                       INT_MAX);
    if (ht_names_pattern(path))
        return ht_graph_of_pattern(path, (int)given.ranks, graph);
    return ht_graph_read(path, (enum ht_input)format, given.pattern, graph);
}

double hiertopo_traffic_scale(const hiertopo_graph *graph)
{
    return graph && graph->traffic && graph->traffic->scale > 0 ? graph->traffic->scale : 1;
}
