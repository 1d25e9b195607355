#include "plan/history.h"

#include "base/integers.h"
#include "model/links/loads.h"

#include <math.h>

/* The distance between two sketches of length 1, and the difference of their lengths. */
#define OTHER_PATTERN 0.3
#define OTHER_AMOUNT 0.1

/* Collectives gain whoever the neighbors are, and some programs divide their mesh anew in each run.
 */
#define OTHER_PATTERN_FOR_COLLECTIVES 0.7

/* Of the plain run's time in MPI. Runs of one command on shared links differ by about the first. */
#define NOISE 0.1
#define BEYOND_DOUBT 0.25

/* A loss must also be this part of the run, and this many nanoseconds. */
#define LEAST_PART 0.03
#define LEAST_LOSS 50e6

/* A recording takes about so many times the survey's time, and so many nanoseconds a message. Other
 * calls do not count: a rank that polls makes many while it only waits. */
#define SURVEYS 2
#define MESSAGE_COST 70

/* Above this part of a run, so many runs are left out between two recordings. */
#define MOST_COST 0.02
#define RESTS 7

/* In kibibytes, and modulo 2^64, so that no sum overflows. */
static void add(int64_t sketch[], uint64_t hash, double bytes)
{
    const uint64_t amount = (uint64_t)fmin(ceil(bytes / 1024), 0x1p62);
    int64_t *sum = &sketch[hash % HT_SKETCH_SIZE];

    *sum = (int64_t)((uint64_t)*sum + (hash >> 63 ? amount : -amount));
}

static double weight_of(int64_t bytes, int64_t messages)
{
    return (double)bytes + HT_MESSAGE_BYTES * (double)messages;
}

/* A collective weighs as much as a message of each member would. Its members do not count, since a
 * program's groups may follow the hosts. */
static void add_group(int64_t sketch[], const struct ht_rank_group *group)
{
    for (size_t c = 0; c < group->collective_count; c++) {
        const struct ht_collective *calls = &group->collectives[c];
        const double blocks = calls->kind >= HT_ALLGATHER ? group->size : 1;

        add(sketch, ht_hash_pair(-1 - (int)calls->kind, group->size),
            sqrt(blocks * group->size) * weight_of(calls->bytes, calls->calls));
    }
}

void ht_sketch_add(const struct ht_traffic *part, int64_t sketch[HT_SKETCH_SIZE])
{
    HT_EACH_PHASE (phase, part) {
        for (size_t f = 0; f < phase->flow_count; f++) {
            const struct ht_flow *flow = &phase->flows[f];

            for (int i = 0; i < flow->count; i++)
                add(sketch, ht_hash_pair(flow->source, flow->first + i * flow->stride),
                    weight_of(flow->volume.bytes, flow->volume.messages));
        }
        for (size_t g = 0; g < phase->group_count; g++)
            add_group(sketch, &phase->groups[g]);
    }
}

static double length_of(const int64_t sketch[])
{
    double squares = 1;

    for (int i = 0; i < HT_SKETCH_SIZE; i++)
        squares += (double)sketch[i] * (double)sketch[i];
    return sqrt(squares);
}

static double distance(const int64_t a[], const int64_t b[])
{
    const double a_length = length_of(a), b_length = length_of(b);
    double squares = 0;

    for (int i = 0; i < HT_SKETCH_SIZE; i++)
        squares += pow((double)a[i] / a_length - (double)b[i] / b_length, 2);
    return sqrt(squares);
}

static bool is_slower(const struct ht_measurement *run, const struct ht_measurement *plain)
{
    return (double)run->in_mpi - (double)plain->in_mpi >
           fmax(NOISE * (double)plain->in_mpi, fmax(LEAST_PART * (double)run->in_all, LEAST_LOSS));
}

static bool is_other_pattern(const struct ht_measurement *run, const struct ht_measurement *plain,
                             int changes)
{
    return distance(run->sketch, plain->sketch) >
           (changes == HT_CHANGES_COLLECTIVES ? OTHER_PATTERN_FOR_COLLECTIVES : OTHER_PATTERN);
}

static bool sent_alike(const struct ht_measurement *run, const struct ht_measurement *plain,
                       int changes)
{
    return run->cut == plain->cut && !is_other_pattern(run, plain, changes) &&
           fabs(length_of(run->sketch) / length_of(plain->sketch) - 1) <= OTHER_AMOUNT;
}

static enum ht_lesson drop(struct ht_history *history, int changes)
{
    history->dropped |= changes;
    history->slow_runs = history->slow_starts = 0;
    return HT_DROPPED;
}

static enum ht_lesson judge(struct ht_history *history, const struct ht_measurement *run,
                            int changes)
{
    history->slow_runs = is_slower(run, &history->plain) ? history->slow_runs + 1 : 0;
    if (history->slow_runs == 0)
        return HT_COMPARED;
    if (history->slow_runs == 1 &&
        (double)run->in_mpi < (1 + BEYOND_DOUBT) * (double)history->plain.in_mpi)
        return HT_SUSPECT;
    return drop(history, changes);
}

/* A slow start may be made up for, but a plan may also push a job past its time limit. */
static enum ht_lesson judge_start(struct ht_history *history, const struct ht_measurement *run,
                                  int changes)
{
    if (!sent_alike(run, &history->start, changes) || !is_slower(run, &history->start))
        return HT_NO_NEWS;
    return history->slow_starts++ ? drop(history, changes) : HT_SLOW_START;
}

static enum ht_lesson take_as_plain(struct ht_history *history, const struct ht_measurement *run,
                                    int64_t layout, bool is_alike)
{
    if (run->cut == 0 && history->plain.cut > 0)
        history->start = history->plain;
    else if (!is_alike || layout != history->layout)
        history->start = (struct ht_measurement){0};
    history->plain = *run;
    history->layout = layout;
    history->generation = is_alike ? history->generation : run->in_all;
    return is_alike ? HT_CONFIRMED : HT_LEARNED;
}

int64_t ht_history_cut(const struct ht_history *history)
{
    return history->plain.cut ? history->plain.cut : history->start.cut;
}

enum ht_lesson ht_history_add(struct ht_history *history, const struct ht_measurement *run,
                              int64_t layout, int changes)
{
    const struct ht_measurement plain = history->plain;
    const bool has_plain = plain.in_all > 0;
    const bool ends_alike = has_plain && run->cut == plain.cut;
    const bool is_alike = has_plain && sent_alike(run, &plain, changes);

    history->habits |= run->habits;
    if (run->cut > 0 && !ends_alike && (changes || (has_plain && plain.cut == 0)))
        return changes && layout == history->layout ? judge_start(history, run, changes)
                                                    : HT_NO_NEWS;
    history->slow_starts = 0;
    if (ends_alike && is_other_pattern(run, &plain, changes)) {
        *history = (struct ht_history){.habits = history->habits};
        if (changes)
            return HT_CHANGED;
    }
    if (!changes)
        return take_as_plain(history, run, layout, is_alike);
    return is_alike && layout == history->layout ? judge(history, run, changes) : HT_NOT_COMPARED;
}

/* A run that was killed has lasted longer than its snapshot. */
double ht_recording_cost(const struct ht_measurement *run, int64_t survey_time)
{
    const double once = run->cut > 0 ? 0 : SURVEYS * (double)survey_time;

    return (once + MESSAGE_COST * (double)run->messages) / fmax(1, (double)run->in_all);
}

void ht_history_consider_rest(struct ht_history *history, const struct ht_measurement *run,
                              int64_t survey_time, int64_t setting)
{
    history->rests = ht_recording_cost(run, survey_time) > MOST_COST ? RESTS : 0;
    history->setting = setting;
}

bool ht_history_is_surprised(const struct ht_history *history, int64_t length)
{
    const double plain = (double)history->plain.in_all;

    return history->plain.cut > 0 ||
           fabs((double)length - plain) > fmax(BEYOND_DOUBT * plain, LEAST_LOSS);
}
