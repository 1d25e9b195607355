#include "traffic/pattern.h"

#include "base/status.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Roughly what a rank sends in a step of a large transformer. */
const struct ht_parallelism_row ht_parallelisms[HT_PARALLELISMS] = {
    [HT_NO_PARALLELISM] = {"", "", 1},
    [HT_TENSOR_PARALLEL] = {"tp", "tensor", 100},
    [HT_CONTEXT_PARALLEL] = {"cp", "context", 10},
    [HT_EXPERT_PARALLEL] = {"ep", "expert", 30},
    [HT_DATA_PARALLEL] = {"dp", "data", 4},
    [HT_PIPELINE_PARALLEL] = {"pp", "pipeline", 1},
};

int ht_pattern_ranks(const struct ht_pattern *pattern)
{
    int ranks = 1;

    for (int a = 0; a < pattern->axis_count; a++)
        ranks *= pattern->axes[a].size;
    return ranks;
}

double ht_pattern_heaviest(const struct ht_pattern *pattern)
{
    double heaviest = fmax(pattern->all_diagonals[0], pattern->all_diagonals[1]);

    for (int a = 0; a < pattern->axis_count; a++)
        heaviest = fmax(heaviest, pattern->axes[a].weight);
    for (int d = 0; d < pattern->diagonal_count; d++)
        heaviest = fmax(heaviest, pattern->diagonals[d].weight);
    return heaviest;
}

int ht_pattern_stride(const struct ht_pattern *pattern, int axis)
{
    int stride = 1;

    for (int a = 0; a < pattern->axis_count; a++)
        if (pattern->kind == HT_PATTERN_PARALLEL ? a < axis : a > axis)
            stride *= pattern->axes[a].size;
    return stride;
}

int ht_pattern_find_axis(const struct ht_pattern *pattern, enum ht_parallelism parallelism)
{
    for (int a = 0; a < pattern->axis_count; a++)
        if (pattern->axes[a].parallelism == parallelism)
            return a;
    return -1;
}

HT_PRINTF(2) static void append(struct ht_pattern_text *to, const char *format, ...)
{
    const size_t length = strlen(to->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(to->text + length, sizeof to->text - length, format, arguments);
    va_end(arguments);
}

/* With a point, whatever the locale. */
static void append_number(struct ht_pattern_text *to, const char *before, double number)
{
    char digits[32];

    snprintf(digits, sizeof digits, "%.12g", number);

    const int whole = (int)strspn(digits, "0123456789");
    const char *rest = digits + whole + strcspn(digits + whole, "0123456789e");
    append(to, "%s%.*s%s%s", before, whole, digits, rest > digits + whole ? "." : "", rest);
}

static void append_diagonals(struct ht_pattern_text *to, const struct ht_pattern *pattern)
{
    if (pattern->all_diagonals[0] > 0 || pattern->all_diagonals[1] > 0)
        append_number(to, ",diagonals=", pattern->all_diagonals[0]);
    if (pattern->all_diagonals[1] > 0)
        append_number(to, ":", pattern->all_diagonals[1]);
    for (int d = 0; d < pattern->diagonal_count; d++) {
        for (int a = 0; a < pattern->axis_count; a++)
            append(to, "%s%c", a ? "" : ",", "-0+"[pattern->diagonals[d].along[a] + 1]);
        append_number(to, "=", pattern->diagonals[d].weight);
    }
}

struct ht_pattern_text ht_pattern_text(const struct ht_pattern *pattern)
{
    static const char *const names[] = {"", "grid:", "pencils:", "parallel:"};
    const struct ht_pattern_axis *axes = pattern->axes;
    const int count = pattern->axis_count;
    struct ht_pattern_text to = {""};
    bool has_weights = false, has_all_to_alls = false;
    int wrapping = 0;

    for (int a = 0; a < count; a++) {
        has_weights |= axes[a].weight != ht_parallelisms[axes[a].parallelism].weight;
        has_all_to_alls |= axes[a].is_all_to_all !=
                           ht_is_all_to_all_by_default(pattern->kind, axes[a].parallelism);
        wrapping += axes[a].wraps;
    }
    append(&to, "%s", wrapping > 0 && wrapping == count ? "torus:" : names[pattern->kind]);
    for (int a = 0; a < count; a++)
        if (pattern->kind == HT_PATTERN_PARALLEL)
            append(&to, "%s%s=%d", a ? "," : "", ht_parallelisms[axes[a].parallelism].name,
                   axes[a].size);
        else
            append(&to, "%s%d", a ? "x" : "", axes[a].size);
    for (int a = 0; wrapping > 0 && wrapping < count && a < count; a++)
        append(&to, "%s%d", a ? ":" : ",wrap=", axes[a].wraps);
    for (int a = 0; has_all_to_alls && a < count; a++)
        append(&to, "%s%d", a ? ":" : ",alltoall=", axes[a].is_all_to_all);
    for (int a = 0; has_weights && a < count; a++)
        append_number(&to, a ? ":" : ",weights=", axes[a].weight);
    append_diagonals(&to, pattern);
    return to;
}
