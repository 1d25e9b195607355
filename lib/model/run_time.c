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

struct ht_latency_weights ht_weigh_latency(const struct ht_traffic *traffic,
                                           const struct ht_phase_time recorded[], bool guesses_rate,
                                           bool guesses_latency)
{
    double in_mpi = 0, bytes = 0, latency = 0;

    for (int phase = 0; phase <= traffic->last_phase; phase++) {
        in_mpi += ht_recorded_time(&traffic->phases[phase]).in_mpi;
        bytes += recorded[phase].all - recorded[phase].latency;
        latency += recorded[phase].latency;
    }
    if (bytes <= 0 || latency <= 0)
        return (struct ht_latency_weights){1, 1};

    /* How many times as long as predicted each of the two takes. */
    const double of_both = guesses_rate ? fmax(1, in_mpi / (bytes + latency)) : 1;
    const double of_latency = guesses_latency ? fmin(of_both, WORST_LATENCY) : 1;
    const double of_bytes =
        guesses_rate ? fmin(fmax(1, (in_mpi - of_latency * latency) / bytes), WORST_RATE) : 1;
    const double at_most = guesses_latency ? (in_mpi - of_bytes * bytes) / latency / 2 : 1;

    return (struct ht_latency_weights){of_latency / of_bytes, fmax(at_most, of_latency) / of_bytes};
}
