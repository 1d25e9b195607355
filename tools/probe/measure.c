/* Which ranks measure, with messages of what size, and for how long. */
#include "probe/measure.h"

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
#define ENOUGH_SECONDS 0.02
#define LONGEST_ROUND 0.02 /* of the time limit */
#define TRIES 3

/* On a fast network, one rank may not fill its host's links. */
#define FAST_RATE 200e6
#define MAX_RANKS_PER_HOST 8

#define PROGRESS_LINES 10

struct measurer {
    struct ht_meter meter;
    const hiertopo_machine *machine;
    struct ht_exchange *exchange;
    double start, time_limit;
    int rounds;
    int lines; /* of progress so far */

    /* An item is a host, or a rank inside one. Item i has the active ranks from i * width on. */
    int item_count, width;
    int *ranks, *partners; /* each has room for all ranks */
    double *rates;
    int *groups, *parents;
};

/* Whole lines, and few, since a launcher hides from its ranks whether they write to a terminal. */
static void show_progress(struct measurer *self)
{
    double seconds = ht_now() - self->start;

    if (seconds < (self->lines + 1) * fmax(1, self->time_limit / PROGRESS_LINES))
        return;
    self->lines++;
    fprintf(stderr, "hiertopo: measuring: %d rounds after %.0f of at most %.0f s\n", self->rounds,
            seconds, self->time_limit);
}

/* Pairs that share a narrow link may get only a message or two through in a round, each at another
 * moment, and their rates then add up to too much. Repeats such a round with more messages. */
static void repeat_if_coarse(struct measurer *self)
{
    struct ht_exchange finer = *self->exchange;
    double slowest = INFINITY;

    for (int i = 0; i < self->item_count * self->width; i++)
        if (self->partners[i] != HT_NO_PARTNER)
            slowest = fmin(slowest, self->rates[i]);

    const double size = slowest * finer.seconds / ENOUGH_MESSAGES;
    if (2 * size >= finer.message_size)
        return;
    finer.message_size = (int)fmin(finer.message_size, fmax(MIN_MESSAGE, size));
    finer.seconds = fmax(finer.seconds, fmin(ENOUGH_MESSAGES * finer.message_size / slowest,
                                             LONGEST_ROUND * self->time_limit));
    ht_exchange_measure(&finer, self->partners, self->rates);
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
    ht_exchange_measure(self->exchange, self->partners, self->rates);
    if (!is_rough)
        repeat_if_coarse(self);
    for (int item = 0; item < self->item_count; item++) {
        double sum = 0;

        for (int i = 0; i < width; i++)
            sum += self->rates[item * width + i];
        rates[item] = sum;
    }
    self->rounds++;
    meter->spent = (ht_now() - self->start) / self->time_limit;
    show_progress(self);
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

/* Sets the size of a message, and returns the fastest pair's rate. */
static double calibrate(struct measurer *self)
{
    struct ht_exchange *exchange = self->exchange;
    double fastest = 0;

    exchange->message_size = MIN_MESSAGE;
    exchange->seconds = fmin(ENOUGH_MESSAGES * MESSAGE_SECONDS, self->time_limit / 100);
    for (int host = 0; host < self->item_count; host++)
        self->partners[host] = (host ^ 1) < self->item_count ? host ^ 1 : HT_NO_PARTNER;
    for (int try = 0; try < TRIES; try++) {
        ht_exchange_measure(exchange, self->partners, self->rates);
        for (int host = 0; host < self->item_count; host++)
            fastest = fmax(fastest, self->rates[host]);
        exchange->message_size =
            (int)fmax(MIN_MESSAGE, fmin(HT_MAX_MESSAGE, fastest * MESSAGE_SECONDS));
    }
    return fastest;
}

static void prepare_hosts(struct measurer *self)
{
    struct ht_exchange *exchange = self->exchange;
    int width = MAX_RANKS_PER_HOST;

    choose_ranks(self, 1);
    double rate = calibrate(self);
    for (int host = 0, count; host < self->item_count; host++) {
        ht_host_ranks(self->machine, host, &count);
        width = count < width ? count : width;
    }
    if (rate > FAST_RATE && width > 1) {
        choose_ranks(self, width);
        exchange->message_size /= width;
    }

    /* Rounds are shortened where there are so many hosts that not all could meet. */
    double message_seconds = exchange->message_size * self->width / rate;
    double enough = fmax(ENOUGH_SECONDS, ENOUGH_MESSAGES * message_seconds);
    double affordable = self->time_limit / 2 / (self->item_count + TRIES);
    exchange->seconds = fmax(MIN_MESSAGES * message_seconds, fmin(enough, affordable));
    ht_log("probe: %d ranks a host send messages of %d bytes, for %.3f s a round", self->width,
           exchange->message_size, exchange->seconds);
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

static int measure_inside(struct measurer *self, const hiertopo_slots *slots,
                          struct ht_by_level *rates)
{
    int count;
    const int *ranks = ht_host_ranks(self->machine, 0, &count);

    for (int i = 0; i < count; i++)
        if (!ht_rank_is_bound(self->machine, ranks[i]))
            return HIERTOPO_SUCCESS;

    self->width = 1;
    self->exchange->message_size = HT_MAX_MESSAGE;
    self->exchange->seconds = fmin(ENOUGH_SECONDS, self->time_limit / 300);
    ht_exchange_choose(self->exchange, count, ranks);
    for (int level = slots->host_levels, kind; level < slots->level_count; level++) {
        HT_TRY(ht_cost_find(slots->names[level], &kind));
        HT_TRY(measure_level(self, slots, level, &rates->levels[kind]));
    }
    return HIERTOPO_SUCCESS;
}

static int measure(struct measurer *self, hiertopo_slots **slots, struct ht_probe *probe)
{
    const hiertopo_machine *machine = self->machine;

    HT_TRY(HT_ALLOC(self->ranks, machine->size));
    HT_TRY(HT_ALLOC(self->partners, machine->size));
    HT_TRY(HT_ALLOC(self->rates, machine->size));
    HT_TRY(HT_ALLOC(self->groups, machine->size));
    HT_TRY(HT_ALLOC(self->parents, machine->size));
    HT_TRY(hiertopo_machine_slots(machine, slots));
    if (machine->hosts.count > 1)
        prepare_hosts(self);
    HT_TRY(ht_probe_hosts(machine->hosts.count, &self->meter, probe));
    HT_TRY(measure_inside(self, *slots, &probe->rates));
    ht_log("probe: %d rounds in %.1f s", self->rounds, ht_now() - self->start);
    return HIERTOPO_SUCCESS;
}

int ht_measure_machine(const hiertopo_machine *machine, struct ht_exchange *exchange,
                       double time_limit, struct ht_probe *probe)
{
    struct measurer self = {.meter = {measure_items, 0},
                            .machine = machine,
                            .exchange = exchange,
                            .start = ht_now(),
                            .time_limit = time_limit};
    hiertopo_slots *slots = NULL;

    *probe = (struct ht_probe){0};

    int status = measure(&self, &slots, probe);
    hiertopo_slots_free(slots);
    free(self.ranks);
    free(self.partners);
    free(self.rates);
    free(self.groups);
    free(self.parents);
    return status;
}
