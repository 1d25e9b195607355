#include "model/run_time.h"

#include <math.h>

#define NANOSECOND 1e-9

/* How much slower than the defaults a network may be: 5 MB/s, and 50 us. */
#define WORST_RATE 2500
#define WORST_LATENCY 25

struct ht_recorded_time ht_recorded_time(const struct ht_phase *phase)
{
    double all = 0;
    double computing = 0;

    for (size_t i = 0; i < phase->time_count; i++) {
        const struct ht_rank_time *time = &phase->times[i];

        all = fmax(all, (double)time->in_all);
        computing = fmax(computing, (double)(time->in_all - time->in_mpi) + (double)time->in_io);
    }
    return (struct ht_recorded_time){NANOSECOND * all, NANOSECOND * fmax(all - computing, 0)};
}

/* The recorded seconds for each predicted one, if no more than `most` of them are communication. */
static double scale_of(struct ht_recorded_time time, double predicted, double most)
{
    return predicted > 0 ? fmin(time.in_mpi, most) / predicted : 1;
}

void ht_estimate_phase(const struct ht_phase *phase, struct ht_phase_time recorded,
                       struct ht_phase_time before, struct ht_phase_time after,
                       struct ht_run_estimate *run)
{
    const struct ht_recorded_time time = ht_recorded_time(phase);
    const double worst =
        WORST_RATE * (recorded.all - recorded.latency) + WORST_LATENCY * recorded.latency;
    const double scale = scale_of(time, recorded.all, recorded.all);
    const double slow_scale = run->is_guess ? scale_of(time, recorded.all, worst) : scale;
    const double lost = slow_scale * (before.all - recorded.all);

    if (time.all == 0)
        return;
    run->before += time.all + lost;
    run->in_mpi += time.in_mpi + lost;
    run->after += time.all + lost - scale * (before.all - after.all);
    run->at_best += time.all + lost - slow_scale * (before.all - after.all);
}
