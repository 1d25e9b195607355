/* Rates in bytes a second and latencies in seconds, as options and network files write them. 0
 * stands for an unknown one. */
#ifndef HT_BASE_RATES_H
#define HT_BASE_RATES_H

#define HT_LARGEST_RATE 1e18
#define HT_LEAST_LATENCY 1e-9
#define HT_LARGEST_LATENCY 10
#define HT_MAX_SWITCH_LEVELS 16

/* The levels that have a cost, a rate and a latency, in their usual order from the outside in. */
enum ht_cost {
    HT_COST_SWITCH, /* added for each level of switches */
    HT_COST_TORUS,  /* added for each halving of a torus */
    HT_COST_HOST,
    HT_COST_PACKAGE,
    HT_COST_DIE,
    HT_COST_GROUP,
    HT_COST_NUMA,
    HT_COST_GPU,
    HT_COST_L3,
    HT_COST_L2,
    HT_COST_CORE,
    HT_COST_PU,
    HT_COST_COUNT
};

const char *ht_cost_name(enum ht_cost level);

/* Fails with HIERTOPO_ERR_OPTION, and names the nearest level. */
int ht_cost_find(const char *name, int *level);

/* The rates or the latencies of the links that leave one object of a level. A rate is what they
 * carry together, each way; on a torus, what one link does. */
struct ht_by_level {
    double levels[HT_COST_COUNT];
    double switches[HT_MAX_SWITCH_LEVELS]; /* switch1, the leaves, comes first */
};

/* The value for one level of switches, 0 being the leaves; or else that for all of them. */
static inline double ht_at_switch_level(const struct ht_by_level *values, int level)
{
    return values->switches[level] > 0 ? values->switches[level] : values->levels[HT_COST_SWITCH];
}

/* These all fail with HIERTOPO_ERR_OPTION. */

/* Reads a number with K, M, G or T for a power of 1,000. */
int ht_rate_parse(const char *word, double *rate);

/* Reads seconds, or a number with s, ms, us or ns. Gives at least HT_LEAST_LATENCY. */
int ht_latency_parse(const char *word, double *seconds);

/* Finds the place of a level's value by its name, such as host or switch2. */
int ht_level_find(struct ht_by_level *values, const char *level, double **value);

#endif
