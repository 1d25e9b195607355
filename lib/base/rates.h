/* Rates in bytes a second, as options and network files write them. 0 stands for an unknown one. */
#ifndef HT_BASE_RATES_H
#define HT_BASE_RATES_H

#define HT_LARGEST_RATE 1e18
#define HT_MAX_SWITCH_LEVELS 16

/* The levels that have a cost and a rate, in their usual order from the outside in. */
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

/* What the links that leave one object of a level carry together, each way. That of a torus is for
 * one link. */
struct ht_rates {
    double levels[HT_COST_COUNT];
    double switches[HT_MAX_SWITCH_LEVELS]; /* switch1, the leaves, comes first */
};

/* The rate of one level of switches, 0 being the leaves; or else that of all of them. */
static inline double ht_switch_rate(const struct ht_rates *rates, int level)
{
    return rates->switches[level] > 0 ? rates->switches[level] : rates->levels[HT_COST_SWITCH];
}

/* Reads a number with K, M, G or T for a power of 1,000. Fails with HIERTOPO_ERR_OPTION. */
int ht_rate_parse(const char *word, double *rate);

/* Likewise, for a level by its name, such as host or switch2. */
int ht_rates_set(struct ht_rates *rates, const char *level, const char *word);

#endif
