/* Writing a network as a topology.conf. */
#include "base/alloc.h"
#include "network/hostlist.h"
#include "network/network.h"

#include <inttypes.h>

struct writer {
    const struct ht_network *network;
    const struct ht_names *hosts;
    FILE *file;
    int *ranks;               /* one for each host, in the order of the network */
    const char **children;    /* by endpoint: its host, and then the last switch written above it */
    struct ht_names switches; /* as they are written */
    int64_t fillers;          /* names made up so far for the rest of a torus */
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
static void end_line(FILE *file, double rate)
{
    static const char *const prefixes[] = {"", "K", "M", "G"};
    uint64_t number = (uint64_t)rate;
    size_t prefix = 0;

    for (; number > 0 && number % 1000 == 0 && prefix + 1 < HT_COUNT(prefixes); prefix++)
        number /= 1000;
    if (number > 0)
        fprintf(file, " Rate=%" PRIu64 "%s", number, prefixes[prefix]);
    fputc('\n', file);
}

static void write_children(const struct writer *writer, int level, int first, int end)
{
    const char *previous = NULL;

    fputs(level ? "Switches=" : "Nodes=", writer->file);
    for (int i = first; i < end; i++) {
        const char **child = child_at(writer, i);

        if (*child != previous)
            fprintf(writer->file, "%s%s", previous ? "," : "", *child);
        previous = *child;
        *child = ht_names_text(&writer->switches, writer->switches.count - 1);
    }
}

static void write_fillers(struct writer *writer, int64_t count)
{
    for (int64_t run; count > 0; count -= run, writer->fillers += run) {
        run = count < HT_MAX_HOSTLIST_RANGE ? count : HT_MAX_HOSTLIST_RANGE;
        fprintf(writer->file, "not-in-job[%" PRId64 "-%" PRId64 "],", writer->fillers,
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
    int dimensions = writer->network->dimension_count;
    int64_t strides[HT_MAX_TORUS_DIMENSIONS + 1] = {1};
    int64_t next = 0;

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

/* A line for each group. */
static int write_level(struct writer *writer, int level)
{
    bool is_torus = writer->network->dimension_count > 0;

    for (int first = 0, end = 0; first < writer->hosts->count; first = end) {
        const struct ht_switch_group *group = group_at(writer, first, level);

        while (end < writer->hosts->count && group_at(writer, end, level)->id == group->id)
            end++;
        HT_TRY(ht_names_add_distinct(&writer->switches, group->name, HT_MAX_SWITCH_NAME));
        fprintf(writer->file, "%sName=%s ", is_torus ? "Torus" : "Switch",
                ht_names_text(&writer->switches, writer->switches.count - 1));
        if (is_torus)
            HT_TRY(write_torus(writer, first, end));
        else
            write_children(writer, level, first, end);
        end_line(writer->file, is_torus ? 0 : group->rate);
    }
    return HIERTOPO_SUCCESS;
}

static void write_rates(const struct writer *writer, const int ranks[])
{
    const struct ht_network *network = writer->network;

    for (enum ht_cost level = HT_COST_TORUS; level < HT_COST_COUNT; level++) {
        if (network->rates.levels[level] > 0) {
            fprintf(writer->file, "LevelName=%s", ht_cost_name(level));
            end_line(writer->file, network->rates.levels[level]);
        }
    }
    for (int host = 0; host < writer->hosts->count; host++) {
        double rate = ht_network_endpoint(network, ranks[host])->rate;

        if (rate != network->rates.levels[HT_COST_HOST]) {
            fprintf(writer->file, "NodeName=%s", ht_names_text(writer->hosts, host));
            end_line(writer->file, rate);
        }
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
    for (int level = 0; level < (network->dimension_count ? 1 : network->switch_levels); level++)
        HT_TRY(write_level(writer, level));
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
