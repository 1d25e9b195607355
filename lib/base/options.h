/* One table defines each option as the info key hiertopo_NAME, the variable HIERTOPO_NAME and the
 * command's flag --NAME. */
#ifndef HT_BASE_OPTIONS_H
#define HT_BASE_OPTIONS_H

#include "base/rates.h"

#include <hiertopo/map.h>
#include <stdbool.h>

#define HT_OPTION_COUNT 19
#define HT_OPTION_SIZE 4096
#define HT_MAX_THREADS 1024

/* Numbered as enum hiertopo_mode, whose header needs MPI. */
enum ht_mode {
    HT_MODE_AUTO,
    HT_MODE_CENTRALIZED,
    HT_MODE_NODE,
    HT_MODE_DISTRIBUTED,
    HT_MODE_HOSTS
};

enum ht_coll {
    HT_COLL_AUTO,
    HT_COLL_HIER,
    HT_COLL_FLAT
};

/* Plain data, so that rank 0 can send it. A text that is not set is empty. */
struct ht_options {
    char mapper[HIERTOPO_MAX_MAPPER_NAME];
    int effort; /* enum hiertopo_effort */
    int threads;
    int seed;
    int objective; /* enum hiertopo_objective */
    int64_t costs[HT_COST_COUNT];
    struct ht_by_level rates, latencies;
    bool gpu_sharing;
    int mode; /* enum ht_mode */
    bool bind;
    int coll; /* enum ht_coll */
    char node[HT_OPTION_SIZE];
    char placement[HT_OPTION_SIZE];
    char network[HT_OPTION_SIZE];
    bool nvlink;
    char nics[HT_OPTION_SIZE];
    char store[HT_OPTION_SIZE];
    bool verbose;
};

/* What an option or a flag takes. */
enum ht_value_type {
    HT_TYPE_SWITCH = 1,
    HT_TYPE_TEXT,
    HT_TYPE_CHOICE,
    HT_TYPE_INTEGER,
    HT_TYPE_PERCENT,
    HT_TYPE_SECONDS,
    HT_TYPE_PATH,
    HT_TYPE_PATH_OR_TEXT /* a path if there is such a file */
};

struct ht_option {
    const char *name;
    enum ht_value_type type;
    const char *values; /* "a|b|c" for a choice, NULL for a switch, else a word for the help */
    const char *initial;
    const char *help;
    int (*parse)(const struct ht_option *option, char *value, void *member);
    size_t offset;
};

extern const struct ht_option ht_option_table[HT_OPTION_COUNT];

/* Finds a name's row; the error names the nearest option. */
int ht_option_find(const char *name, int *row);

/* Gives each option its value in given[row]; where that is NULL, its variable's; else its initial
 * one. `given` itself may be NULL. */
int ht_options_resolve(const char *const given[], struct ht_options *options);

/* The options that concern hiertopo_map(); borrows the mapper's name. */
hiertopo_map_options ht_options_for_map(const struct ht_options *options);

#endif
