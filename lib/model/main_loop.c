#include "model/main_loop.h"

#include "model/links/loads.h"
#include "model/run_time.h"

#define LEAST_REPEATS 3

/* Parts of the run. The last few reductions for a table of timings may take a while, since they
 * wait for the slowest rank: so time alone must be much. */
#define TRIFLE 0.05
#define MUCH_TIME 0.25

/* A loop that is so many times as long as a later one makes that its epilogue. */
#define FAR_MORE_STEPS 8
#define FAR_MORE_MESSAGES 100

struct weight {
    double bytes, messages, seconds;
    double repeated;    /* the bytes that are */
    double log_repeats; /* summed over the bytes */
};

static void add(struct weight *weight, struct ht_volume volume, int times, double repeats)
{
    const double bytes =
        times * ((double)volume.bytes + HT_MESSAGE_BYTES * (double)volume.messages);

    weight->bytes += bytes;
    weight->messages += times * (double)volume.messages;
    weight->repeated += repeats >= LEAST_REPEATS ? bytes : 0;
    weight->log_repeats += bytes * log(fmax(repeats, 1));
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
    struct weight weight = {.seconds = ht_recorded_time(phase).all};

    for (size_t f = 0; f < phase->flow_count; f++)
        add(&weight, phase->flows[f].volume, phase->flows[f].count,
            (double)phase->flows[f].volume.messages);
    for (size_t g = 0; g < phase->group_count; g++)
        add_group(&weight, &phase->groups[g]);
    return weight;
}

static bool is_loop(const struct weight *phase, const struct weight *run)
{
    const double least_time = phase->messages > TRIFLE * run->messages ? TRIFLE : MUCH_TIME;

    return phase->repeated > phase->bytes / 2 &&
           (phase->bytes > TRIFLE * run->bytes || phase->seconds > least_time * run->seconds);
}

/* How often a loop's typical byte is sent again. */
static double steps_of(const struct weight *loop)
{
    return exp(loop->log_repeats / loop->bytes);
}

/* Such as a few gathers for the output, or a few barriers while one rank writes it. */
static bool is_epilogue(const struct weight *later, const struct weight *loop)
{
    return steps_of(loop) >= FAR_MORE_STEPS * steps_of(later) && loop->bytes >= later->bytes &&
           (loop->seconds >= later->seconds ||
            loop->messages >= FAR_MORE_MESSAGES * later->messages);
}

int ht_main_loop(const struct ht_traffic *traffic)
{
    struct weight phases[HT_MAX_PHASES];
    struct weight run = {0};
    int found = HIERTOPO_NONE;

    for (int phase = 0; phase <= traffic->last_phase; phase++) {
        if (traffic->phases[phase].is_marked)
            return phase;
        phases[phase] = weigh(&traffic->phases[phase]);
        run.bytes += phases[phase].bytes;
        run.messages += phases[phase].messages;
        run.seconds += phases[phase].seconds;
    }
    for (int phase = 0; phase <= traffic->last_phase; phase++)
        if (is_loop(&phases[phase], &run) &&
            (found == HIERTOPO_NONE || !is_epilogue(&phases[phase], &phases[found])))
            found = phase;
    return found;
}
