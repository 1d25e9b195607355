/* Which ranks measure, with messages of what size, and for how long. */
#include "comm/probe/measure.h"

#include "base/alloc.h"
#include "base/log.h"
#include "map/slots.h"

#include <math.h>

/* A message takes long enough for its latency not to count, and a round holds enough of them for
 * its ends not to count. */
#define MIN_MESSAGE (32 << 10)
#define MESSAGE_SECONDS 0.004
#define MIN_MESSAGES 4
#define ENOUGH_MESSAGES 16
#define QUICK_MESSAGES 10
#define ENOUGH_SECONDS 0.02
#define TRIES 3

/* Shares of the time limit. */
#define USABLE 0.95 /* the rest is for waking the ranks */
#define LONGEST_ROUND 0.04
#define CALIBRATION_END 0.15

/* With more latency than this, one message at a time would leave the links idle. */
#define LONG_LATENCY 100e-6

/* Ranks that share a processor with no other program take turns faster than this. */
#define SHORT_PAUSE 0.001

/* A pause at either end stops a pair, and only the pauses in a wait are seen. */
#define STALL_WEIGHT 4

/* Enough for a quick probe of a few hosts, unless their links are slow. */
#define QUICK_SECONDS 1.8

#define TRIP_SECONDS 0.04

/* On a fast network, one rank may not fill its host's links. */
#define FAST_RATE 200e6
#define MAX_RANKS_PER_HOST 8

struct measurer {
    struct ht_meter meter;
    const hiertopo_machine *machine;
    struct ht_exchange *exchange;
    double start, time_limit;
    int rounds;
    struct ht_probe_round round; /* of streams */
    double stalled;              /* the sum over their timings */
    double timing_count;

    /* An item is a host, or a rank inside one. Item i has the active ranks from i * width on. */
    int item_count, width;
    int *ranks, *partners; /* each has room for all ranks */
    struct ht_pair_timing *timings;
    int *groups, *parents;
};

/* The time counts as spent once another round like this one would use it up. */
static void run_round(struct measurer *self, struct ht_probe_round round)
{
    const double start = ht_now();

    ht_exchange_measure(self->exchange, round, self->partners, self->timings);

    const double now = ht_now();
    self->rounds++;
    self->meter.spent = (now - self->start + now - start) / self->time_limit;
    if (self->exchange->request->on_round)
        self->exchange->request->on_round(self->rounds, now - self->start,
                                          self->exchange->request->seconds);
}

static double time_trip(struct ht_meter *meter, int a, int b, int burst)
{
    struct measurer *self = (struct measurer *)meter;

    HT_ASSERT(self->width == 1);
    for (int item = 0; item < self->item_count; item++)
        self->partners[item] = item == a ? b : item == b ? a : HT_NO_PARTNER;
    run_round(self, (struct ht_probe_round){.burst = burst,
                                            .seconds = fmin(TRIP_SECONDS, self->time_limit / 100)});
    return self->timings[a < b ? a : b].value;
}

/* Pairs that share a narrow link may get only a message or two through in a round, each at another
 * moment, and their rates then add up to too much. Repeats such a round with more messages. */
static void repeat_if_coarse(struct measurer *self)
{
    struct ht_probe_round finer = self->round;
    double slowest = INFINITY;

    for (int i = 0; i < self->item_count * self->width; i++)
        if (self->partners[i] != HT_NO_PARTNER)
            slowest = fmin(slowest, self->timings[i].value);

    const double size = slowest * finer.seconds / ENOUGH_MESSAGES;
    if (2 * size >= finer.message_size)
        return;
    finer.message_size = (int)fmin(finer.message_size, fmax(MIN_MESSAGE, size));
    finer.seconds = fmax(finer.seconds, fmin(ENOUGH_MESSAGES * finer.message_size / slowest,
                                             LONGEST_ROUND * self->time_limit));
    run_round(self, finer);
}

static int measure_items(struct ht_meter *meter, const int partners[], bool is_rough,
                         double rates[])
{
    struct measurer *self = (struct measurer *)meter;
    int width = self->width;

    for (int i = 0; i < self->item_count * width; i++) {
        int partner = partners[i / width];

        self->partners[i] = partner == HT_NO_PARTNER ? partner : partner * width + i % width;
    }
    run_round(self, self->round);
    if (!is_rough && meter->spent < 1)
        repeat_if_coarse(self);
    for (int item = 0; item < self->item_count; item++) {
        double sum = 0;

        for (int i = item * width; i < (item + 1) * width && partners[item] != HT_NO_PARTNER; i++) {
            sum += self->timings[i].value;
            self->stalled += self->timings[i].stalled;
            self->timing_count++;
        }
        rates[item] = sum;
    }
    return HIERTOPO_SUCCESS;
}

/* The ranks of a host are evenly spread, so that they are likely to use different NICs. */
static void choose_ranks(struct measurer *self, int width)
{
    self->item_count = self->machine->hosts.count;
    self->width = width;
    for (int host = 0, count; host < self->item_count; host++) {
        const int *ranks = ht_host_ranks(self->machine, host, &count);

        for (int i = 0; i < width; i++)
            self->ranks[host * width + i] = ranks[(int64_t)i * count / width];
    }
    ht_exchange_choose(self->exchange, self->item_count * width, self->ranks);
}

/* On slow or long links, many short messages are in flight, to bridge the latency and a rank's
 * pauses. Several long ones would arrive together, which spoils the count. */
static void size_messages(double rate, double latency, struct ht_probe_round *round)
{
    const double in_flight = rate * fmax(3 * MESSAGE_SECONDS, 4 * latency);

    if (rate > FAST_RATE && latency <= LONG_LATENCY) {
        round->message_size = (int)fmin(HT_MAX_MESSAGE, rate * MESSAGE_SECONDS);
        round->depth = 1;
    } else {
        round->message_size = MIN_MESSAGE;
        round->depth = (int)fmin(HT_MAX_DEPTH, 1 + in_flight / MIN_MESSAGE);
    }
}

/* Sizes the messages, and returns the fastest pair's rate. */
static double calibrate(struct measurer *self)
{
    const double latency = time_trip(&self->meter, 0, self->item_count - 1, 1) / 2;
    double fastest = 0;

    self->round = (struct ht_probe_round){
        .message_size = MIN_MESSAGE,
        .depth = 1,
        .seconds = fmin(ENOUGH_MESSAGES * MESSAGE_SECONDS, self->time_limit / 100)};
    for (int host = 0; host < self->item_count; host++)
        self->partners[host] = (host ^ 1) < self->item_count ? host ^ 1 : HT_NO_PARTNER;
    for (int try = 0; try == 0 || (try < TRIES && self->meter.spent < CALIBRATION_END); try++) {
        run_round(self, self->round);
        for (int host = 0; host < self->item_count; host++)
            fastest = fmax(fastest, self->timings[host].value);
        size_messages(fastest, latency, &self->round);
    }
    return fastest;
}

/* Rounds are shortened where there are so many hosts that not all could meet. */
static void time_rounds(struct measurer *self, double rate)
{
    struct ht_probe_round *round = &self->round;
    const double message = round->message_size * self->width / rate;
    const double step = round->depth > 1 ? fmax(message, MESSAGE_SECONDS) : message;
    const double bridged = (round->depth - 1) * message;
    const double enough =
        fmax(ENOUGH_SECONDS, (self->meter.is_quick ? QUICK_MESSAGES : ENOUGH_MESSAGES) * step);
    const double affordable = self->time_limit / 2 / (self->item_count + TRIES);

    round->seconds = bridged + fmax(MIN_MESSAGES * step, fmin(enough, affordable));
    round->stall = bridged + fmax(SHORT_PAUSE, message / 4);
    if (self->meter.is_quick && rate * MESSAGE_SECONDS >= MIN_MESSAGE)
        self->time_limit = fmin(self->time_limit,
                                fmax(QUICK_SECONDS, 2 * (self->item_count + 1) * round->seconds));
    self->meter.spent = (ht_now() - self->start + round->seconds) / self->time_limit;
}

static void prepare_hosts(struct measurer *self)
{
    struct ht_probe_round *round = &self->round;
    int width = MAX_RANKS_PER_HOST;

    choose_ranks(self, 1);
    double rate = calibrate(self);
    for (int host = 0, count; host < self->item_count; host++) {
        ht_host_ranks(self->machine, host, &count);
        width = count < width ? count : width;
    }
    if (rate > FAST_RATE && width > 1) {
        choose_ranks(self, width);
        round->message_size /= width;
    }
    time_rounds(self, rate);
    ht_log("probe: %d ranks a host send messages of %d bytes, %d at a time, for %.3f s a round",
           self->width, round->message_size, round->depth, round->seconds);
}

static int take_switches(const hiertopo_machine *machine, const struct ht_network *network,
                         struct ht_probe *probe)
{
    int *leaders;

    HT_TRY(ht_probe_start(machine->hosts.count, probe));
    HT_TRY(ht_machine_leaders(machine, &leaders));

    int status = ht_probe_take_switches(network, leaders, probe);
    free(leaders);
    return status;
}

/* A quick probe looks for switches only if none are known, and every pair of hosts can meet. */
static int measure_hosts(struct measurer *self, struct ht_probe *probe)
{
    const hiertopo_machine *machine = self->machine;
    const bool is_known = machine->network.switch_levels > 0 && !machine->network.is_measured;

    prepare_hosts(self);

    const double cycle = (self->item_count + 1) * self->round.seconds / self->time_limit;
    if (self->meter.is_quick && (is_known || self->meter.spent + cycle > HT_TOURNAMENT_END)) {
        HT_TRY(
            take_switches(machine, is_known ? &machine->network : &(struct ht_network){0}, probe));
        HT_TRY(ht_probe_rates(&self->meter, probe));
    } else {
        HT_TRY(ht_probe_hosts(self->item_count, &self->meter, probe));
    }
    /* Ranks that wait for a processor can all be slow alike, which no difference would show. */
    const double stalled = self->stalled / fmax(1, self->timing_count);
    ht_log("probe: the ranks lost %.0f%% of the time to waits for a processor", 100 * stalled);
    probe->resolution = fmax(probe->resolution, fmin(1, STALL_WEIGHT * stalled));
    if (self->width > 1)
        choose_ranks(self, 1);
    /* The rounds that follow are shorter than the last. */
    self->meter.spent = (ht_now() - self->start) / self->time_limit;
    return ht_probe_latencies(&self->meter, probe);
}

/* What leaves rank 0's object at one level. */
static int measure_level(struct measurer *self, const hiertopo_slots *slots, int level,
                         double *best)
{
    const int *ranks = ht_host_ranks(self->machine, 0, &self->item_count);
    const struct ht_cut cut = {self->item_count, self->ranks, self->groups, self->parents,
                               ht_slots_path(slots, 0)[level]};

    for (int i = 0; i < self->item_count; i++) {
        self->ranks[i] = i;
        self->groups[i] = ht_slots_path(slots, ranks[i])[level];
        self->parents[i] = level ? ht_slots_path(slots, ranks[i])[level - 1] : 0;
    }
    for (int try = 0; try < TRIES && self->meter.spent < 1; try++) {
        int pair_count;
        double rate;

        HT_TRY(ht_probe_cut(&cut, &self->meter, &pair_count, &rate));
        *best = fmax(*best, rate);
    }
    return HIERTOPO_SUCCESS;
}

/* Item i is the host's rank i. The levels count outwards from the innermost. */
static void line_up_inside(const struct measurer *self, const hiertopo_slots *slots,
                           struct ht_lineup *lineup)
{
    for (int i = 0, count = 0, previous = 0; i < slots->count; i++) {
        const int rank = slots->order[i];

        if (self->machine->places[rank].host != 0)
            continue;
        while (self->machine->by_host[lineup->order[count]] != rank)
            lineup->order[count]++;
        if (count++ > 0)
            lineup->meetings[count - 2] =
                slots->level_count - 1 - ht_slots_lca(slots, previous, rank);
        previous = rank;
    }
}

static int time_inside(struct measurer *self, const hiertopo_slots *slots, struct ht_probe *probe)
{
    double latencies[HT_COST_COUNT] = {0};
    struct ht_lineup lineup;

    int status =
        ht_lineup_create(self->item_count, slots->level_count - slots->host_levels, &lineup);
    if (status == HIERTOPO_SUCCESS) {
        line_up_inside(self, slots, &lineup);
        ht_lineup_latencies(&lineup, &self->meter, latencies);
    }
    ht_lineup_free(&lineup);
    HT_TRY(status);
    for (int level = slots->host_levels, kind; level < slots->level_count; level++) {
        HT_TRY(ht_cost_find(slots->names[level], &kind));
        probe->latencies.levels[kind] = latencies[slots->level_count - 1 - level];
    }
    return HIERTOPO_SUCCESS;
}

static int measure_inside(struct measurer *self, hiertopo_slots **slots, struct ht_probe *probe)
{
    const int *ranks = ht_host_ranks(self->machine, 0, &self->item_count);

    for (int i = 0; i < self->item_count; i++)
        if (!ht_rank_is_bound(self->machine, ranks[i]))
            return HIERTOPO_SUCCESS;

    HT_TRY(hiertopo_machine_slots(self->machine, slots));
    self->width = 1;
    self->round = (struct ht_probe_round){.message_size = HT_MAX_MESSAGE,
                                          .depth = 1,
                                          .seconds = fmin(ENOUGH_SECONDS, self->time_limit / 300)};
    ht_exchange_choose(self->exchange, self->item_count, ranks);
    for (int level = (*slots)->host_levels, kind; level < (*slots)->level_count; level++) {
        HT_TRY(ht_cost_find((*slots)->names[level], &kind));
        HT_TRY(measure_level(self, *slots, level, &probe->rates.levels[kind]));
    }
    return time_inside(self, *slots, probe);
}

static int measure(struct measurer *self, hiertopo_slots **slots, struct ht_probe *probe)
{
    const hiertopo_machine *machine = self->machine;

    HT_TRY(HT_ALLOC(self->ranks, machine->size));
    HT_TRY(HT_ALLOC(self->partners, machine->size));
    HT_TRY(HT_ALLOC(self->timings, machine->size));
    HT_TRY(HT_ALLOC(self->groups, machine->size));
    HT_TRY(HT_ALLOC(self->parents, machine->size));
    /* A file of switches would hide a torus that is known. */
    if (machine->hosts.count == 1 || (self->meter.is_quick && machine->network.dimension_count > 0))
        HT_TRY(take_switches(machine, &(struct ht_network){0}, probe));
    else
        HT_TRY(measure_hosts(self, probe));
    if (!self->meter.is_quick)
        HT_TRY(measure_inside(self, slots, probe));
    ht_log("probe: %d rounds in %.2f s", self->rounds, ht_now() - self->start);
    return HIERTOPO_SUCCESS;
}

int ht_measure_machine(const hiertopo_machine *machine, struct ht_exchange *exchange,
                       struct ht_probe *probe)
{
    struct measurer self = {.meter = {measure_items, time_trip, exchange->request->is_quick, 0},
                            .machine = machine,
                            .exchange = exchange,
                            .start = ht_now(),
                            .time_limit = USABLE * exchange->request->seconds};
    hiertopo_slots *slots = NULL;

    *probe = (struct ht_probe){0};

    int status = measure(&self, &slots, probe);
    hiertopo_slots_free(slots);
    free(self.ranks);
    free(self.partners);
    free(self.timings);
    free(self.groups);
    free(self.parents);
    return status;
}
