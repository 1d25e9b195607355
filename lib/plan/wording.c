#include "plan/wording.h"

static const char *const measures[] = {
    [HT_MEASURE_DISTANCE] = "distance-weighted traffic",
    [HT_MEASURE_HOPS] = "hop-weighted traffic",
    [HT_MEASURE_TIME] = "communication time",
};

/* A guessed rate cannot tell how much of the time in MPI is the network's, so it gives a bound. */
struct ht_phrase ht_plan_reason(const struct ht_plan *plan)
{
    const struct ht_run_estimate *run = &plan->run;
    const double after = run->is_guess ? run->at_best : run->after;
    struct ht_phrase reason = {"no better one was found"};
    char rest[128] = "";

    if (plan->verdict == HT_KEEP_SMALL_GAIN)
        snprintf(rest, sizeof rest, ", which is under %g%%", plan->min_gain);
    else if (plan->verdict == HT_KEEP_SMALL_PART_OF_RUN)
        snprintf(rest, sizeof rest, ", which would save under %g%% of the run", plan->min_run_gain);
    else if (plan->report.before.seconds > 0 && after > 0)
        snprintf(rest, sizeof rest, ", and a run %s%.2f times as fast",
                 run->is_guess ? "at most " : "", run->before / after);
    if (plan->verdict != HT_KEEP_NO_BETTER_ORDER)
        snprintf(reason.text, sizeof reason.text, "predicted %.1f%% less %s%s", plan->gain,
                 measures[plan->measure], rest);
    return reason;
}
