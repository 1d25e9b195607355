#include "plan/wording.h"

static const char *const measures[] = {
    [HT_MEASURE_DISTANCE] = "distance-weighted traffic",
    [HT_MEASURE_HOPS] = "hop-weighted traffic",
    [HT_MEASURE_TIME] = "communication time",
    [HT_MEASURE_LOOP_TIME] = "communication time in the main loop",
};

/* A guessed rate cannot tell how much of the time in MPI is the network's. */
struct ht_phrase ht_plan_reason(const struct ht_plan *plan)
{
    const bool is_loop = plan->measure == HT_MEASURE_LOOP_TIME;
    const struct ht_run_estimate *run = is_loop ? &plan->loop : &plan->run;
    const enum ht_verdict verdict = plan->counts_ours ? HT_REORDER : plan->verdict;
    struct ht_phrase reason = {"no better one was found"};
    char rest[128] = "";

    if (verdict == HT_KEEP_SMALL_GAIN)
        snprintf(rest, sizeof rest, ", which is under %g%%", plan->min_gain);
    else if (verdict == HT_KEEP_SMALL_PART_OF_RUN)
        snprintf(rest, sizeof rest, ", which would save under %g%% of the run", plan->min_run_gain);
    else if (verdict == HT_KEEP_UNCERTAIN_GAIN)
        snprintf(rest, sizeof rest, ", but none under another algorithm that the MPI may use");
    else if (plan->report.before.seconds > 0 && ht_run_after(run) > 0)
        snprintf(rest, sizeof rest, ", and a %s %.2f times as fast%s", is_loop ? "loop" : "run",
                 run->before / ht_run_after(run), run->is_guess ? " on slow links" : "");
    if (verdict != HT_KEEP_NO_BETTER_ORDER)
        snprintf(reason.text, sizeof reason.text, "predicted %.1f%% less %s%s", plan->gain,
                 measures[plan->measure], rest);
    return reason;
}
