#include "model/run_time.h"

#include <math.h>

#define NANOSECOND 1e-9

struct ht_run_estimate ht_estimate_run(const struct ht_rank_time times[], int count,
                                       const hiertopo_map_report *report)
{
    const double busiest = report->before.seconds;
    const double saved = busiest > 0 ? 1 - report->after.seconds / busiest : 0;
    double run = 0;
    double computing = 0;

    for (int i = 0; i < count; i++) {
        const struct ht_rank_time *time = &times[i];

        run = fmax(run, NANOSECOND * (double)time->in_all);
        computing = fmax(computing, NANOSECOND * (double)(time->in_all - time->in_mpi));
    }
    return (struct ht_run_estimate){
        .before = run,
        .in_mpi = run - computing,
        .after = run - saved * fmin(busiest, run - computing),
        .at_best = run - fmax(saved, 0) * (run - computing),
        .is_guess = report->before.rate_source == HIERTOPO_RATE_DEFAULT,
    };
}
