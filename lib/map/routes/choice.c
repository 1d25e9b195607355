#include "map/routes/choice.h"

#include "base/status.h"

/* Under `auto`, a new order gives way to one with a higher J only for this part of its time. */
#define WORTH_A_HIGHER_COST 0.01

/* The first pair that differs decides, and J after them all. */
static bool comes_first(const double a[], const double b[], size_t count, bool is_cheaper)
{
    for (size_t i = 0; i < count; i++)
        if (ht_is_less(a[i], b[i]) || ht_is_less(b[i], a[i]))
            return a[i] < b[i];
    return is_cheaper;
}

bool ht_outcome_is_better(int objective, const struct ht_outcome *a, const struct ht_outcome *b)
{
    const double times_a[] = {a->score.seconds, a->score.network_seconds, a->score.rest};
    const double times_b[] = {b->score.seconds, b->score.network_seconds, b->score.rest};

    return objective == HIERTOPO_OBJECTIVE_HOPS
               ? comes_first(&a->score.hops, &b->score.hops, 1, a->cost < b->cost)
               : comes_first(times_a, times_b, HT_COUNT(times_a), a->cost < b->cost);
}

static bool is_preferred_by_auto(struct ht_choice *choice, const struct ht_outcome *outcome)
{
    const struct ht_outcome *best = &choice->best;

    if (outcome->cost >= choice->old.cost)
        return false;
    if (ht_is_slower(&outcome->score, &choice->old.score)) {
        choice->held_back = true;
        return false;
    }
    if (outcome->cost < best->cost)
        return !ht_is_less(best->score.seconds, outcome->score.seconds);

    /* A switch may have less room than its default rate suggests. */
    return outcome->score.seconds < best->score.seconds * (1 - WORTH_A_HIGHER_COST) &&
           !ht_is_less(best->score.guessed_seconds, outcome->score.guessed_seconds);
}

bool ht_choice_consider(struct ht_choice *choice, const struct ht_outcome *outcome)
{
    const bool wins = choice->objective == HIERTOPO_OBJECTIVE_AUTO
                          ? is_preferred_by_auto(choice, outcome)
                      : choice->objective == HIERTOPO_OBJECTIVE_DISTANCE
                          ? outcome->cost < choice->best.cost
                          : outcome->cost < INT64_MAX &&
                                ht_outcome_is_better(choice->objective, outcome, &choice->best);

    if (wins) {
        choice->best = *outcome;
        choice->has_moved = true;
    }
    return wins;
}

void ht_choice_report(const struct ht_choice *choice, const hiertopo_slots *slots,
                      hiertopo_map_report *report)
{
    report->cost_after = choice->best.cost;
    report->before = ht_prediction_of(slots->links, &choice->old.score);
    report->after = ht_prediction_of(slots->links, &choice->best.score);
    if (choice->has_moved)
        report->kept = HIERTOPO_KEPT_NOT;
    else if (choice->held_back)
        report->kept = HIERTOPO_KEPT_SLOWER;
    else if (report->kept == HIERTOPO_KEPT_NOT)
        report->kept = HIERTOPO_KEPT_NO_GAIN;
}
