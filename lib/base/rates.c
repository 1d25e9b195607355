#include "base/rates.h"

#include "base/status.h"
#include "base/words.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const names[HT_COST_COUNT] = {
    [HT_COST_SWITCH] = "switch",   [HT_COST_TORUS] = "torus", [HT_COST_HOST] = "host",
    [HT_COST_PACKAGE] = "package", [HT_COST_DIE] = "die",     [HT_COST_GROUP] = "group",
    [HT_COST_NUMA] = "numa",       [HT_COST_GPU] = "gpu",     [HT_COST_L3] = "l3cache",
    [HT_COST_L2] = "l2cache",      [HT_COST_CORE] = "core",   [HT_COST_PU] = "pu",
};

const char *ht_cost_name(enum ht_cost level)
{
    return names[level];
}

/* What people call the levels, where no typing error would lead there. */
static const struct {
    const char *word;
    enum ht_cost level;
} other_words[] = {
    {"socket", HT_COST_PACKAGE}, {"node", HT_COST_HOST},   {"nic", HT_COST_HOST},
    {"machine", HT_COST_HOST},   {"leaf", HT_COST_SWITCH}, {"spine", HT_COST_SWITCH},
};

static const char *nearest_level(const char *name)
{
    int other = ht_find_name(name, HT_TABLE(other_words));

    return other >= 0 ? names[other_words[other].level] : ht_nearest_name(name, HT_TABLE(names));
}

int ht_cost_find(const char *name, int *level)
{
    *level = ht_find_name(name, HT_TABLE(names));
    if (*level < 0)
        return ht_fail(HIERTOPO_ERR_OPTION, "unknown level '%.80s'; the nearest is '%s'", name,
                       nearest_level(name));
    return HIERTOPO_SUCCESS;
}

int ht_rate_parse(const char *word, double *rate)
{
    static const char prefixes[] = "KMGT";
    /* The program may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end;

    if (!plain)
        return ht_fail(HIERTOPO_ERR_NOMEM, "out of memory for a locale");
    double value = strtod_l(word, &end, plain);
    freelocale(plain);

    const char *prefix = *end ? strchr(prefixes, toupper((unsigned char)*end)) : NULL;
    for (const char *power = prefixes; prefix && power <= prefix; power++)
        value *= 1000;
    if (end[prefix != NULL] || strpbrk(word, "xX") || !(value >= 1 && value <= HT_LARGEST_RATE))
        return ht_fail(HIERTOPO_ERR_OPTION,
                       "'%.80s' is not a rate: give from 1 to 1e18 bytes a second, such as 12.5G",
                       word);
    *rate = value;
    return HIERTOPO_SUCCESS;
}

int ht_rates_set(struct ht_rates *rates, const char *level, const char *word)
{
    size_t stem = strlen(names[HT_COST_SWITCH]);
    int64_t number;
    int found;

    if (strncasecmp(level, names[HT_COST_SWITCH], stem) != 0 ||
        !isdigit((unsigned char)level[stem])) {
        HT_TRY(ht_cost_find(level, &found));
        return ht_rate_parse(word, &rates->levels[found]);
    }
    if (!ht_parse_integer(level + stem, 1, HT_MAX_SWITCH_LEVELS, &number))
        return ht_fail(HIERTOPO_ERR_OPTION,
                       "unknown level '%.80s'; switches go from switch1, the leaves, to switch%d",
                       level, HT_MAX_SWITCH_LEVELS);
    return ht_rate_parse(word, &rates->switches[number - 1]);
}
