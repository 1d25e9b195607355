#include "model/main_loop.h"

#include "model/links/loads.h"
#include "model/run_time.h"

#define LEAST_REPEATS 3

/* Parts of the run. The last few reductions for a table of timings may take a while, since they
 * wait for the slowest rank: so time alone must be much. */
#define TRIFLE 0.05
#define MUCH_TIME 0.25

struct weight {
    double all, repeated;
    double messages;
};

static void add(struct weight *weight, struct ht_volume volume, int times, double repeats)
{
    const double bytes =
        times * ((double)volume.bytes + HT_MESSAGE_BYTES * (double)volume.messages);

    weight->all += bytes;
    weight->messages += times * (double)volume.messages;
    weight->repeated += repeats >= LEAST_REPEATS ? bytes : 0;
}

/* Roots take turns and sizes vary, so all calls of a kind count as repeats. */
static void add_group(struct weight *weight, const struct ht_rank_group *group)
{
    const struct ht_collective *end = group->collectives + group->collective_count;
    double calls[HT_COLLECTIVE_KINDS] = {0};

    for (const struct ht_collective *c = group->collectives; c < end; c++)
        calls[c->kind] += (double)c->calls;
    for (const struct ht_collective *c = group->collectives; c < end; c++)
        add(weight, (struct ht_volume){c->bytes, c->calls}, group->size, calls[c->kind]);
}

static struct weight weigh(const struct ht_phase *phase)
{
    struct weight weight = {0};

    for (size_t f = 0; f < phase->flow_count; f++)
        add(&weight, phase->flows[f].volume, phase->flows[f].count,
            (double)phase->flows[f].volume.messages);
    for (size_t g = 0; g < phase->group_count; g++)
        add_group(&weight, &phase->groups[g]);
    return weight;
}

int ht_main_loop(const struct ht_traffic *traffic)
{
    struct weight weights[HT_MAX_PHASES];
    double seconds[HT_MAX_PHASES];
    double all_bytes = 0;
    double all_messages = 0;
    double all_seconds = 0;

    for (int phase = 0; phase <= traffic->last_phase; phase++) {
        if (traffic->phases[phase].is_marked)
            return phase;
        weights[phase] = weigh(&traffic->phases[phase]);
        seconds[phase] = ht_recorded_time(&traffic->phases[phase]).all;
        all_bytes += weights[phase].all;
        all_messages += weights[phase].messages;
        all_seconds += seconds[phase];
    }
    for (int phase = traffic->last_phase; phase >= 0; phase--)
        if (weights[phase].repeated > weights[phase].all / 2 &&
            (weights[phase].all > TRIFLE * all_bytes ||
             seconds[phase] >
                 (weights[phase].messages > TRIFLE * all_messages ? TRIFLE : MUCH_TIME) *
                     all_seconds))
            return phase;
    return HIERTOPO_NONE;
}
