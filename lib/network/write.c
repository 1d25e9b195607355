/* Writing a job's part of a network. Where its levels and distances depend on the rest of the site,
 * made-up switches and hosts stand in for that. */
#include "base/alloc.h"
#include "network/hostlist.h"
#include "network/network.h"

#include <inttypes.h>
#include <math.h>

#define FILLER "not-in-job"

struct writer {
    const struct ht_network *network;
    const struct ht_names *hosts;
    FILE *file;
    int *ranks;               /* one for each host, in the order of the network */
    const char **children;    /* by endpoint: its host, and then the last switch written above it */
    struct ht_names switches; /* as they are written */
    int64_t fillers;          /* hosts made up so far */
};

static const char **child_at(const struct writer *writer, int i)
{
    return &writer->children[writer->network->endpoint_of[writer->ranks[i]]];
}

static const struct ht_switch_group *group_at(const struct writer *writer, int i, int level)
{
    static const struct ht_switch_group lone_torus = {.name = "torus"};

    return writer->network->switch_levels
               ? ht_network_group(writer->network, writer->ranks[i], level)
               : &lone_torus;
}

/* In whole numbers, which no locale changes. */
static void write_rate(FILE *file, double rate)
{
    static const char *const prefixes[] = {"", "K", "M", "G"};
    uint64_t number = (uint64_t)round(fmin(rate, HT_LARGEST_RATE));
    size_t prefix = 0;

    for (; number > 0 && number % 1000 == 0 && prefix + 1 < HT_COUNT(prefixes); prefix++)
        number /= 1000;
    if (number > 0)
        fprintf(file, " Rate=%" PRIu64 "%s", number, prefixes[prefix]);
}

static void end_line(FILE *file, double rate)
{
    write_rate(file, rate);
    fputc('\n', file);
}

static void write_seconds(FILE *file, const char *key, double seconds)
{
    static const char *const units[] = {"ns", "us", "ms"};
    uint64_t number = (uint64_t)round(seconds * 1e9);
    size_t unit = 0;

    for (; number > 0 && number % 1000 == 0 && unit + 1 < HT_COUNT(units); unit++)
        number /= 1000;
    if (seconds > 0)
        fprintf(file, "%s=%" PRIu64 "%s", key, number, units[unit]);
}

static const char *last_switch(const struct writer *writer)
{
    return ht_names_text(&writer->switches, writer->switches.count - 1);
}

static int start_line(struct writer *writer, const char *name)
{
    HT_TRY(ht_names_add_distinct(&writer->switches, name, HT_MAX_SWITCH_NAME));
    fprintf(writer->file, "%sName=%s ", writer->network->dimension_count ? "Torus" : "Switch",
            last_switch(writer));
    return HIERTOPO_SUCCESS;
}

/* A switch is one level above its highest child, so it takes a chain to reach this level. */
static int write_filler_switch(struct writer *writer, int level)
{
    for (int at = 0; at <= level; at++) {
        const char *below = at ? last_switch(writer) : "";

        HT_TRY(start_line(writer, FILLER));
        fprintf(writer->file, "Switches=%s\n", below);
    }
    return HIERTOPO_SUCCESS;
}

/* `previous` is a child that is none of the job's, or NULL. */
static void write_children(const struct writer *writer, int level, int first, int end,
                           const char *previous)
{
    fprintf(writer->file, "%s=%s", level ? "Switches" : "Nodes", previous ? previous : "");
    for (int i = first; i < end; i++) {
        const char **child = child_at(writer, i);

        if (*child != previous)
            fprintf(writer->file, "%s%s", previous ? "," : "", *child);
        previous = *child;
        *child = last_switch(writer);
    }
}

static void write_fillers(struct writer *writer, int64_t count)
{
    for (int64_t run; count > 0; count -= run, writer->fillers += run) {
        run = count < HT_MAX_HOSTLIST_RANGE ? count : HT_MAX_HOSTLIST_RANGE;
        fprintf(writer->file, FILLER "[%" PRId64 "-%" PRId64 "],", writer->fillers,
                writer->fillers + run - 1);
    }
}

/* Where the true length is not known, twice the job's reach keeps it from wrapping around. */
static int64_t length_of(const struct writer *writer, int first, int end, int dimension)
{
    int reach = 0;

    for (int i = first; i < end; i++) {
        const struct ht_endpoint *endpoint = ht_network_endpoint(writer->network, writer->ranks[i]);

        if (endpoint->lengths[dimension] > 0 && endpoint->lengths[dimension] != HT_ENDLESS)
            return endpoint->lengths[dimension];
        if (reach < endpoint->coordinates[dimension])
            reach = endpoint->coordinates[dimension];
    }
    return 2 * reach + 1;
}

static int write_torus(struct writer *writer, int first, int end)
{
    const int *lengths = ht_network_endpoint(writer->network, writer->ranks[first])->lengths;
    int dimensions = writer->network->dimension_count;
    int64_t strides[HT_MAX_TORUS_DIMENSIONS + 1] = {1};
    int64_t next = 0;

    while (dimensions > 1 && lengths[dimensions - 1] == 0)
        dimensions--;
    for (int d = 0; d < dimensions; d++) {
        strides[d + 1] = strides[d] * length_of(writer, first, end, d);
        if (strides[d + 1] > (int64_t)HT_MAX_HOSTLIST_NAMES)
            return ht_fail(HIERTOPO_ERR_LIMIT, "the torus is too large to be saved");
        fprintf(writer->file, "%s%" PRId64, d ? "x" : "Dims=", strides[d + 1] / strides[d]);
    }

    fputs(" Nodes=", writer->file);
    for (int i = first; i < end; i++) {
        int64_t position = 0;

        for (int d = 0; d < dimensions; d++)
            position +=
                strides[d] * ht_network_endpoint(writer->network, writer->ranks[i])->coordinates[d];
        if (position < next)
            return ht_fail(HIERTOPO_ERR_LIMIT,
                           "a torus with two hosts at one place cannot be saved");
        write_fillers(writer, position - next);
        fprintf(writer->file, "%s,", *child_at(writer, i));
        next = position + 1;
    }
    write_fillers(writer, strides[dimensions] - next);
    return HIERTOPO_SUCCESS;
}

static bool has_switch_at(const struct writer *writer, int level, int first, int end)
{
    while (level > 0 && first < end && group_at(writer, first, level)->level != level)
        first++;
    return first < end;
}

static int write_group(struct writer *writer, int level, int first, int end)
{
    const struct ht_switch_group *group = group_at(writer, first, level);
    const bool needs_filler = level > 0 && !has_switch_at(writer, level - 1, first, end);
    const bool is_torus = writer->network->dimension_count > 0;
    char room[HT_MAX_SWITCH_NAME];

    if (needs_filler)
        HT_TRY(write_filler_switch(writer, level - 1));

    const char *filler = needs_filler ? last_switch(writer) : NULL;
    HT_TRY(start_line(writer, ht_group_shared_name(group, level, room)));
    if (is_torus)
        HT_TRY(write_torus(writer, first, end));
    else
        write_children(writer, level, first, end, filler);
    if (group->is_domain)
        fputs(" Domain=nvlink", writer->file);
    end_line(writer->file, is_torus ? 0 : group->rate);
    return HIERTOPO_SUCCESS;
}

static int write_level(struct writer *writer, int level)
{
    for (int first = 0, end = 0; first < writer->hosts->count; first = end) {
        while (end < writer->hosts->count &&
               group_at(writer, end, level)->id == group_at(writer, first, level)->id)
            end++;
        if (has_switch_at(writer, level, first, end))
            HT_TRY(write_group(writer, level, first, end));
    }
    return HIERTOPO_SUCCESS;
}

static int write_tree(struct writer *writer)
{
    const int top = writer->network->switch_levels - 1;

    for (int level = 0; level <= top; level++)
        HT_TRY(write_level(writer, level));
    return has_switch_at(writer, top, 0, writer->hosts->count) ? HIERTOPO_SUCCESS
                                                               : write_filler_switch(writer, top);
}

/* Other tori make a level of switches, and may have more dimensions. */
static int write_tori(struct writer *writer)
{
    HT_TRY(write_level(writer, 0));
    if (writer->network->switch_levels == 0)
        return HIERTOPO_SUCCESS;
    HT_TRY(start_line(writer, FILLER));
    for (int d = 0; d < writer->network->dimension_count; d++)
        fputs(d ? "x1" : "Dims=1", writer->file);
    fputs(" Nodes=" FILLER "\n", writer->file);
    return HIERTOPO_SUCCESS;
}

static void write_level_line(FILE *file, const char *name, double rate, double latency)
{
    if (rate == 0 && latency == 0)
        return;
    fprintf(file, "LevelName=%s", name);
    write_rate(file, rate);
    write_seconds(file, " Latency", latency);
    fputc('\n', file);
}

/* The switches' rates stand on their own lines. */
static void write_level_lines(const struct ht_network *network, FILE *file)
{
    char name[sizeof "switch-2147483648"];

    for (int level = network->switch_levels - 1; level >= 0; level--) {
        snprintf(name, sizeof name, "switch%d", level + 1);
        write_level_line(file, name, 0, ht_at_switch_level(&network->latencies, level));
    }
    for (enum ht_cost level = HT_COST_TORUS; level < HT_COST_COUNT; level++)
        write_level_line(file, ht_cost_name(level), network->rates.levels[level],
                         network->latencies.levels[level]);
}

static void write_rates(const struct writer *writer, const int ranks[])
{
    const struct ht_network *network = writer->network;

    write_level_lines(network, writer->file);
    for (int host = 0; host < writer->hosts->count; host++) {
        double rate = ht_network_endpoint(network, ranks[host])->rate;

        if (rate != network->rates.levels[HT_COST_HOST]) {
            fprintf(writer->file, "NodeName=%s", ht_names_text(writer->hosts, host));
            end_line(writer->file, rate);
        }
    }
    if (network->message_cost > 0) {
        write_seconds(writer->file, "MessageCost", network->message_cost);
        fputc('\n', writer->file);
    }
    if (network->is_measured)
        fputs("RateSource=measured\n", writer->file);
}

static int write_network(struct writer *writer, const int ranks[])
{
    const struct ht_network *network = writer->network;

    HT_TRY(HT_ALLOC(writer->ranks, writer->hosts->count));
    HT_TRY(HT_ALLOC(writer->children, network->endpoint_count));
    for (int host = 0; host < writer->hosts->count; host++) {
        writer->ranks[host] = ranks[host];
        *child_at(writer, host) = ht_names_text(writer->hosts, host);
    }
    ht_network_sort(network, writer->hosts->count, writer->ranks);
    HT_TRY(network->dimension_count ? write_tori(writer) : write_tree(writer));
    write_rates(writer, ranks);
    return HIERTOPO_SUCCESS;
}

int ht_network_write(const struct ht_network *network, const struct ht_names *hosts,
                     const int ranks[], FILE *file)
{
    struct writer writer = {.network = network, .hosts = hosts, .file = file};
    int status = write_network(&writer, ranks);

    free(writer.ranks);
    free(writer.children);
    ht_names_free(&writer.switches);
    return status;
}

void ht_network_write_coordinates(const struct ht_network *network, const int order[], FILE *file)
{
    fputs("RANK: GROUP SWITCH PORT\n", file);
    for (int rank = 0; rank < network->endpoint_count; rank++) {
        const int *at = network->endpoints[order ? order[rank] : rank].dragonfly;

        fprintf(file, "%d: %d %d 0\n", rank, at[0], at[1]);
    }
}
