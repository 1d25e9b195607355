#include "machine/cpuset.h"

#include "base/status.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int ht_cpuset_next(const struct ht_cpuset *set, int cpu)
{
    const int from = cpu + 1;

    if (from < HT_MAX_CPUS && set->words[from / 64] >> (from % 64))
        return from + __builtin_ctzll(set->words[from / 64] >> (from % 64));
    for (int i = from / 64 + 1; i < (int)HT_COUNT(set->words); i++)
        if (set->words[i])
            return 64 * i + __builtin_ctzll(set->words[i]);
    return -1;
}

int ht_cpuset_count(const struct ht_cpuset *set)
{
    int count = 0;

    for (size_t i = 0; i < HT_COUNT(set->words); i++)
        count += set->words[i] ? __builtin_popcountll(set->words[i]) : 0;
    return count;
}

bool ht_cpuset_within(const struct ht_cpuset *inner, const struct ht_cpuset *outer)
{
    for (size_t i = 0; i < HT_COUNT(inner->words); i++)
        if (inner->words[i] & ~outer->words[i])
            return false;
    return true;
}

bool ht_cpuset_overlaps(const struct ht_cpuset *a, const struct ht_cpuset *b)
{
    for (size_t i = 0; i < HT_COUNT(a->words); i++)
        if (a->words[i] & b->words[i])
            return true;
    return false;
}

static bool take_number(const char **text, long *number)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return false;
    *number = strtol(*text, &end, 10);
    *text = end;
    return true;
}

static bool take(const char **text, char mark)
{
    bool found = **text == mark;

    *text += found;
    return found;
}

static bool take_range(const char **text, long *first, long *last, long *stride)
{
    *stride = 1;
    if (!take_number(text, first))
        return false;
    *last = *first;
    if (!take(text, '-'))
        return true;
    return take_number(text, last) && (!take(text, ':') || take_number(text, stride)) &&
           *first <= *last && *stride >= 1 && *stride <= HT_MAX_CPUS;
}

int ht_cpuset_parse(const char *list, struct ht_cpuset *set)
{
    const char *text = list;
    long first;
    long last;
    long stride;

    memset(set, 0, sizeof *set);
    if (strcmp(list, "-") == 0)
        return HIERTOPO_SUCCESS;
    while (take_range(&text, &first, &last, &stride)) {
        if (last >= HT_MAX_CPUS)
            return ht_fail(HIERTOPO_ERR_FILE, "processor %ld is past the limit of %d", last,
                           HT_MAX_CPUS - 1);
        for (long cpu = first; cpu <= last; cpu += stride)
            ht_cpuset_add(set, (int)cpu);
        if (!*text)
            return HIERTOPO_SUCCESS;
        if (!take(&text, ','))
            break;
    }
    return ht_fail(HIERTOPO_ERR_FILE, "'%s' is neither a processor list such as 0,4-7 nor '-'",
                   list);
}

int ht_cpuset_print_ranges(const struct ht_cpuset *set, const char *joint, FILE *file)
{
    int width = 0;

    for (int first = ht_cpuset_next(set, -1), last; first >= 0; first = ht_cpuset_next(set, last)) {
        for (last = first; ht_cpuset_next(set, last) == last + 1;)
            last++;
        width += fprintf(file, "%s%d", width ? joint : "", first);
        if (last > first)
            width += fprintf(file, "-%d", last);
    }
    return width;
}

void ht_cpuset_print(const struct ht_cpuset *set, FILE *file)
{
    if (ht_cpuset_print_ranges(set, ",", file) == 0)
        fputc('-', file);
}
