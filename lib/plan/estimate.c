#include "plan/estimate.h"

#include <math.h>

#define NANOSECOND 1e-9

bool ht_estimate_run(const struct ht_profile *profile, const hiertopo_map_report *report,
                     struct ht_run_estimate *estimate)
{
    const double busiest = report->before.seconds;
    const double saved = busiest > 0 ? 1 - report->after.seconds / busiest : 0;
    double run = 0;
    double computing = 0;

    for (size_t i = 0; i < profile->time_count; i++) {
        const struct ht_rank_time *time = &profile->times[i];

        run = fmax(run, NANOSECOND * (double)time->in_all);
        computing = fmax(computing, NANOSECOND * (double)(time->in_all - time->in_mpi));
    }
    *estimate = (struct ht_run_estimate){
        .before = run,
        .in_mpi = run - computing,
        .after = run - saved * fmin(busiest, run - computing),
        .at_best = run - fmax(saved, 0) * (run - computing),
    };

    const bool is_guess = report->before.rate_source == HIERTOPO_RATE_DEFAULT;
    estimate->is_worthwhile =
        (is_guess ? estimate->at_best : estimate->after) <= run * (1 - HT_WORTHWHILE_GAIN);
    return run > 0;
}
