#include "plan/pattern/truth.h"

#include "base/alloc.h"
#include "plan/pattern/guess.h"

#include <stdio.h>

/* A pattern with this part of the best one's likeness is as good. */
#define AS_GOOD 0.95

static int match_rows(const hiertopo_graph *graph, bool with_world, struct ht_recognition *given,
                      bool *is_good)
{
    HT_AUTO(ht_rows_free) struct ht_rows rows = {0};
    struct ht_match match;

    if (ht_pattern_ranks(&given->pattern) != graph->vertex_count)
        return HIERTOPO_SUCCESS;
    HT_TRY(ht_rows_create(graph, with_world, &rows));
    HT_TRY(ht_rows_match(&rows, &given->pattern, &match));
    *is_good = ht_match_is_good(match);
    given->is_of_loop = rows.is_of_loop;
    if (*is_good || !with_world)
        given->match = match;
    return HIERTOPO_SUCCESS;
}

static bool have_same_sizes(const struct ht_pattern *a, const struct ht_pattern *b)
{
    for (int i = 0; i < a->axis_count; i++) {
        bool is_there = a->axes[i].size == 1;

        for (int j = 0; j < b->axis_count; j++)
            is_there |= a->axes[i].size == b->axes[j].size &&
                        ht_pattern_stride(a, i) == ht_pattern_stride(b, j);
        if (!is_there)
            return false;
    }
    return true;
}

int ht_pattern_check(const struct ht_pattern *pattern, const hiertopo_graph *graph,
                     struct ht_pattern_check *check)
{
    const struct ht_recognition *found = &check->found;
    bool is_good = false;

    *check = (struct ht_pattern_check){.given.pattern = *pattern};
    if (graph->total_weight == 0) {
        check->truth = HT_PATTERN_UNTESTED;
        return HIERTOPO_SUCCESS;
    }
    HT_TRY(match_rows(graph, false, &check->given, &is_good));
    if (!is_good && pattern->kind == HT_PATTERN_PARALLEL) /* one of its axes may be the world */
        HT_TRY(match_rows(graph, true, &check->given, &is_good));
    if (check->given.match.likeness >= AS_GOOD)
        return HIERTOPO_SUCCESS;

    HT_TRY(ht_pattern_recognize_quickly(graph, &check->found));
    if (found->pattern.kind == HT_NO_PATTERN)
        check->truth = !is_good             ? HT_PATTERN_NOT_TRUE
                       : found->is_withheld ? HT_PATTERN_PARTLY_TRUE
                                            : HT_PATTERN_TRUE;
    else if (check->given.match.likeness < AS_GOOD * found->match.likeness)
        check->truth = have_same_sizes(pattern, &found->pattern) &&
                               (is_good || pattern->kind == found->pattern.kind)
                           ? HT_PATTERN_PARTLY_TRUE
                           : HT_PATTERN_NOT_TRUE;
    else if (found->is_untried && check->given.match.without_noise < AS_GOOD)
        check->truth = HT_PATTERN_PARTLY_TRUE;
    return HIERTOPO_SUCCESS;
}

struct ht_truth_text ht_truth_text(const struct ht_pattern_check *check)
{
    static const char *const verdicts[] = {"true", "partly true", "not true"};
    const struct ht_pattern_text given = ht_pattern_text(&check->given.pattern);
    struct ht_truth_text truth;

    if (check->truth == HT_PATTERN_UNTESTED) {
        snprintf(truth.text, sizeof truth.text,
                 "the ranks sent each other nothing, so the pattern %s is untested", given.text);
        return truth;
    }

    const int length =
        snprintf(truth.text, sizeof truth.text, "the pattern %s was %s: it explains %d%% of the %s",
                 given.text, verdicts[check->truth], ht_percent_of(check->given.match.share),
                 check->given.is_of_loop ? "main loop's bytes" : "bytes");
    char *rest = truth.text + length;
    const size_t room = sizeof truth.text - (size_t)length;

    if (check->truth == HT_PATTERN_TRUE)
        return truth;
    if (check->found.pattern.kind != HT_NO_PATTERN)
        snprintf(rest, room, "; %s explains %d%%, %s", ht_pattern_text(&check->found.pattern).text,
                 ht_percent_of(check->found.match.share),
                 check->found.is_untried ? "and `hiertopo report` tells whether its order serves"
                                         : "so give that to --traffic");
    else
        snprintf(rest, room,
                 "; no pattern serves this traffic, so give the recording to --traffic");
    return truth;
}
