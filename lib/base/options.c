#include "base/options.h"

#include "base/status.h"
#include "base/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_COST 1000000000

static const int64_t initial_costs[HT_COST_COUNT] = {
    [HT_COST_SWITCH] = 200, [HT_COST_TORUS] = 25, [HT_COST_HOST] = 100, [HT_COST_PACKAGE] = 10,
    [HT_COST_DIE] = 7,      [HT_COST_GROUP] = 6,  [HT_COST_NUMA] = 5,   [HT_COST_GPU] = 4,
    [HT_COST_L3] = 3,       [HT_COST_L2] = 2,     [HT_COST_CORE] = 1,   [HT_COST_PU] = 0,
};

static int parse_text(const struct ht_option *option, char *value, void *member)
{
    (void)option;
    memcpy(member, value, strlen(value) + 1);
    return HIERTOPO_SUCCESS;
}

static int parse_mapper(const struct ht_option *option, char *value, void *member)
{
    if (strlen(value) >= HIERTOPO_MAX_MAPPER_NAME)
        return ht_fail(HIERTOPO_ERR_OPTION, "'%s' is too long to be a mapper's name", value);
    return parse_text(option, value, member);
}

/* The choices are listed in the order of their enum. */
static int parse_choice(const struct ht_option *option, char *value, void *member)
{
    *(int *)member = ht_find_choice(value, option->values);
    if (*(int *)member < 0)
        return ht_fail(HIERTOPO_ERR_OPTION, "'%s' is not one of %s", value, option->values);
    return HIERTOPO_SUCCESS;
}

static int parse_switch(const struct ht_option *option, char *value, void *member)
{
    (void)option;
    if (!ht_parse_switch(value, member))
        return ht_fail(HIERTOPO_ERR_OPTION, "'%s' is neither on nor off", value);
    return HIERTOPO_SUCCESS;
}

static int parse_between(const char *value, int least, int most, int *member)
{
    int64_t number;

    if (!ht_parse_integer(value, least, most, &number))
        return ht_fail(HIERTOPO_ERR_OPTION, "'%s' is not a whole number from %d to %d", value,
                       least, most);
    *member = (int)number;
    return HIERTOPO_SUCCESS;
}

static int parse_threads(const struct ht_option *option, char *value, void *member)
{
    (void)option;
    return parse_between(value, 1, HT_MAX_THREADS, member);
}

static int parse_seed(const struct ht_option *option, char *value, void *member)
{
    (void)option;
    return parse_between(value, 0, INT_MAX, member);
}

/* Cuts LEVEL=VALUE in two. */
static int split_pair(char **pair, const char *form, char **value)
{
    char *equals = strchr(*pair, '=');

    if (!equals)
        return ht_fail(HIERTOPO_ERR_OPTION, "'%s' is not %s", *pair, form);
    *equals = '\0';
    *pair = ht_trim(*pair);
    *value = ht_trim(equals + 1);
    return HIERTOPO_SUCCESS;
}

static int parse_costs(const struct ht_option *option, char *value, void *member)
{
    int64_t *costs = memcpy(member, initial_costs, sizeof initial_costs);
    char *number;
    int level;
    int cost;

    (void)option;
    for (char *name; (name = ht_next_word(&value, ","));) {
        HT_TRY(split_pair(&name, "LEVEL=COST, such as host=100", &number));
        HT_TRY(ht_cost_find(name, &level));
        HT_TRY(parse_between(number, 0, LARGEST_COST, &cost));
        costs[level] = cost;
    }
    return HIERTOPO_SUCCESS;
}

static int parse_levels(char *list, const char *form, int (*parse)(const char *, double *),
                        struct ht_by_level *values)
{
    char *number;
    double *value;

    for (char *name; (name = ht_next_word(&list, ","));) {
        HT_TRY(split_pair(&name, form, &number));
        if (ht_level_find(values, name, &value) != HIERTOPO_SUCCESS ||
            parse(number, value) != HIERTOPO_SUCCESS)
            return ht_fail(HIERTOPO_ERR_OPTION, "%.80s=%.80s: %s", name, number,
                           hiertopo_last_error());
    }
    return HIERTOPO_SUCCESS;
}

static int parse_rates(const struct ht_option *option, char *value, void *member)
{
    (void)option;
    return parse_levels(value, "LEVEL=BYTES_PER_SECOND, such as host=12.5G", ht_rate_parse, member);
}

static int parse_latencies(const struct ht_option *option, char *value, void *member)
{
    (void)option;
    return parse_levels(value, "LEVEL=SECONDS, such as host=1us", ht_latency_parse, member);
}

#define AT(member) offsetof(struct ht_options, member)

const struct ht_option ht_option_table[HT_OPTION_COUNT] = {
    {"mapper", HT_TYPE_TEXT, "NAME", "auto", "auto, greedy, scotch, or a registered mapper",
     parse_mapper, AT(mapper)},
    {"effort", HT_TYPE_CHOICE, "default|fast|best", "default", "how long the mapper searches",
     parse_choice, AT(effort)},
    {"threads", HT_TYPE_INTEGER, "N", "1", "up to 1024 for the mapper, with the same result",
     parse_threads, AT(threads)},
    {"seed", HT_TYPE_INTEGER, "N", "0", "another seed gives the mapper another try", parse_seed,
     AT(seed)},
    {"objective", HT_TYPE_CHOICE, "auto|distance|hops|time", "auto",
     "what the new order lowers; default: auto, but time for `run`", parse_choice, AT(objective)},
    {"rates", HT_TYPE_TEXT, "LEVEL=BYTES_PER_SECOND,...", "",
     "what the links of a level carry, as in host=12.5G", parse_rates, AT(rates)},
    {"latencies", HT_TYPE_TEXT, "LEVEL=SECONDS,...", "",
     "what a link of a level adds, as in host=1us", parse_latencies, AT(latencies)},
    {"costs", HT_TYPE_TEXT, "LEVEL=COST,...", "", "what it costs to cross a level", parse_costs,
     AT(costs)},
    {"gpu_sharing", HT_TYPE_SWITCH, NULL, "off", "count processes that share a GPU as close",
     parse_switch, AT(gpu_sharing)},
    {"mode", HT_TYPE_CHOICE, "auto|centralized|node|distributed|hosts", "auto",
     "who maps, and which ranks may move", parse_choice, AT(mode)},
    {"bind", HT_TYPE_SWITCH, NULL, "off", "pin unbound ranks before mapping", parse_switch,
     AT(bind)},
    {"coll", HT_TYPE_CHOICE, "auto|hier|flat", "auto",
     "collectives take the hierarchy (hier) or MPI's own call (flat)", parse_choice, AT(coll)},
    {"node", HT_TYPE_PATH_OR_TEXT, "XML|SYNTHETIC", "",
     "each host, as hwloc's XML file or synthetic string; default: this one", parse_text, AT(node)},
    {"placement", HT_TYPE_PATH, "FILE", "", "the host and processors of each rank", parse_text,
     AT(placement)},
    {"network", HT_TYPE_PATH, "FILE", "", "the switches, blocks, rings or torus", parse_text,
     AT(network)},
    {"nvlink", HT_TYPE_SWITCH, NULL, "off", "each block or leaf switch is an NVLink domain",
     parse_switch, AT(nvlink)},
    {"nics", HT_TYPE_TEXT, "[^]NAME,...", "", "the NICs to use; after ^, those to skip", parse_text,
     AT(nics)},
    {"store", HT_TYPE_PATH, "FOLDER", ".hiertopo", "where `run` keeps what it learns", parse_text,
     AT(store)},
    {"verbose", HT_TYPE_SWITCH, NULL, "off", "explain decisions on standard error", parse_switch,
     AT(verbose)},
};

int ht_option_find(const char *name, int *row)
{
    *row = ht_find_name(name, HT_TABLE(ht_option_table));
    if (*row < 0)
        return ht_fail(HIERTOPO_ERR_OPTION, "unknown option '%s'; the nearest is '%s'", name,
                       ht_nearest_name(name, HT_TABLE(ht_option_table)));
    return HIERTOPO_SUCCESS;
}

static int set_option(const struct ht_option *option, const char *value, struct ht_options *options)
{
    char copy[HT_OPTION_SIZE];

    if (snprintf(copy, sizeof copy, "%s", value) >= HT_OPTION_SIZE)
        return ht_fail(HIERTOPO_ERR_OPTION, "longer than %d characters", HT_OPTION_SIZE - 1);
    if (!*ht_trim(copy))
        snprintf(copy, sizeof copy, "%s", option->initial);
    return option->parse(option, ht_trim(copy), (char *)options + option->offset);
}

static int resolve(const struct ht_option *option, const char *given, struct ht_options *options)
{
    char variable[64];

    snprintf(variable, sizeof variable, "HIERTOPO_%s", option->name);

    const char *value = given ? given : getenv(ht_upper_case(variable));
    int status = set_option(option, value ? value : "", options);
    if (status == HIERTOPO_SUCCESS)
        return status;
    if (given)
        return ht_fail(status, "option %s: %s", option->name, hiertopo_last_error());
    return ht_fail(status, "%s: %s", variable, hiertopo_last_error());
}

int ht_options_resolve(const char *const given[], struct ht_options *options)
{
    memset(options, 0, sizeof *options);
    for (int row = 0; row < HT_OPTION_COUNT; row++)
        HT_TRY(resolve(&ht_option_table[row], given ? given[row] : NULL, options));
    return HIERTOPO_SUCCESS;
}

hiertopo_map_options ht_options_for_map(const struct ht_options *options)
{
    return (hiertopo_map_options){
        .size = sizeof(hiertopo_map_options),
        .mapper = options->mapper,
        .effort = options->effort,
        .threads = options->threads,
        .seed = (uint64_t)options->seed,
        .objective = options->objective,
    };
}
