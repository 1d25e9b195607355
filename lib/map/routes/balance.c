/* Taking traffic off the busiest links, by simulated annealing.
 *
 * The energy is the sum of a high power of each link's time. It follows the maximum closely, and
 * unlike that it also falls when one of several equally busy links is relieved. */
#include "base/alloc.h"
#include "map/routes/swaps.h"

#define STAGES 64
#define TORUS_SPAN 8

/* How many others a proposal's first unit, its edge and its partner are each compared with. */
#define UNIT_DRAWS 1
#define ARC_DRAWS 2
#define PARTNER_DRAWS 4
#define PLACES_A_DRAW 4

/* A time must fall by this part to count; that is more than the floats' rounding. */
#define LEAST_GAIN 1e-5

/* Over the busiest link's. No swap that gets there is taken, and its energy stays finite. */
#define LONGEST_TIME 1e15

#define PROPOSAL_WORK 30
#define PRICE_WORK 40

struct link {
    double slowness; /* makes the load a time, which is about 1 on the busiest link */
    double energy;
};

/* Places from which to pick a partner. */
struct span {
    int first, count;
};

struct balance {
    struct ht_swaps swaps;
    struct ht_units *units;
    enum ht_goal goal;
    int tier_count, link_count;
    float *ties;        /* by unit: the weight of its arcs that cross no link */
    struct span *spans; /* by place */
    struct link *links;
    int squarings; /* give the power */
    double weight; /* of a typical edge, one way */
    double step;   /* the time of that on the busiest link */

    int *busy; /* the places at busy links */
    int busy_count;
    double limit;   /* the time to get under; for HT_REST, not to get over */
    int over_count; /* links that are not under it */
    double squares; /* of the best order's times, summed */
};

static double link_time(const struct balance *balance, int link)
{
    return ht_busier_way(balance->swaps.loads.of[link]) * balance->links[link].slowness;
}

static double energy_of(const struct balance *balance, double time)
{
    double power = fabs(time) < LONGEST_TIME ? time : LONGEST_TIME;

    for (int i = 0; i < balance->squarings; i++)
        power *= power;
    return power;
}

/* What the swap of two units adds to the energy. Leaves its changes to be kept or undone. */
static double price(struct balance *balance, int u, int v)
{
    double delta = 0;

    balance->swaps.run.work -= PRICE_WORK;
    ht_swaps_try(&balance->swaps, u, v);
    for (int i = 0; i < balance->swaps.loads.change_count; i++) {
        const int link = balance->swaps.loads.changes[i].link;
        const double time = link_time(balance, link);

        if (balance->goal == HT_REST && time >= balance->limit)
            return INFINITY;
        delta += energy_of(balance, time) - balance->links[link].energy;
    }
    return delta;
}

static bool share_all_links(const struct balance *balance, int u, int v)
{
    return ht_path_of(&balance->swaps, u)[balance->tier_count - 1] ==
           ht_path_of(&balance->swaps, v)[balance->tier_count - 1];
}

/* Adds or removes the ties between a unit and its group. */
static void tie(struct balance *balance, int u, float sign)
{
    HT_EACH_UNIT_ARC (arc, balance->units, u) {
        const float weight = share_all_links(balance, u, arc->to) ? sign * arc->weight : 0;

        balance->ties[u] += weight;
        balance->ties[arc->to] += weight;
    }
    balance->swaps.run.work -= HT_ARC_WORK * ht_unit_degree(balance->units, u);
}

static void swap(struct balance *balance, int u, int v)
{
    tie(balance, u, -1);
    tie(balance, v, -1);
    ht_swaps_take(&balance->swaps, u, v);
    tie(balance, u, 1);
    tie(balance, v, 1);
    for (int i = 0; i < balance->swaps.loads.change_count; i++) {
        const struct ht_change *change = &balance->swaps.loads.changes[i];
        struct link *link = &balance->links[change->link];
        const double time = link_time(balance, change->link);

        balance->over_count += (time >= balance->limit) -
                               (ht_busier_way(change->before) * link->slowness >= balance->limit);
        link->energy = energy_of(balance, time);
    }
}

struct times {
    int busiest;
    double most, squares;
};

static struct times sum_up(const struct balance *balance)
{
    struct times times = {0};

    for (int link = 0; link < balance->link_count; link++) {
        const double time = link_time(balance, link);

        times.busiest = time > times.most ? link : times.busiest;
        times.most = time > times.most ? time : times.most;
        times.squares += time * time;
    }
    return times;
}

/* Makes an order with these times the one to beat. */
static void set_limit(struct balance *balance, struct times times)
{
    balance->limit = times.most * (balance->goal == HT_REST ? 1 + LEAST_GAIN : 1 - LEAST_GAIN);
    balance->squares = times.squares;
    balance->over_count = 0;
    for (int link = 0; link < balance->link_count; link++)
        balance->over_count += link_time(balance, link) >= balance->limit;
    balance->swaps.run.work -= balance->units->count / 8 + 4 * balance->link_count;
}

/* Ties count, since regular traffic has many orders with the same busiest link. They lie too far
 * apart for HT_REST to get from one to another. */
static void keep_if_best(struct balance *balance)
{
    const struct times times = sum_up(balance);

    if (balance->over_count == 0 || (times.most < balance->limit * (1 + 2 * LEAST_GAIN) &&
                                     times.squares < balance->squares * (1 - LEAST_GAIN))) {
        ht_keep_best(&balance->swaps.run);
        set_limit(balance, times);
    }
}

static bool is_busy(const struct balance *balance, int unit)
{
    const struct ht_torus_point *point =
        balance->swaps.loads.links->points ? ht_point_of(&balance->swaps, unit) : NULL;
    const double busy = 0.9;

    for (int tier = 0; tier < balance->tier_count; tier++)
        if (link_time(balance, ht_path_of(&balance->swaps, unit)[tier]) >= busy)
            return true;
    if (point && point->torus && point->torus->link_count > 0)
        for (int d = 0; d < point->torus->dimension_count; d++)
            if (link_time(balance, point->link + d) >= busy)
                return true;
    return false;
}

/* Scales the times so that the busiest link's is 1. */
static void rescale(struct balance *balance)
{
    const struct times times = sum_up(balance);
    const double scale = times.most > 0 ? 1 / times.most : 1;

    balance->limit *= scale;
    balance->squares *= scale * scale;
    balance->over_count = 0;
    for (int link = 0; link < balance->link_count; link++) {
        balance->links[link].slowness *= scale;
        balance->links[link].energy = energy_of(balance, link_time(balance, link));
        balance->over_count += link_time(balance, link) >= balance->limit;
    }
    balance->busy_count = 0;
    for (int place = 0; place < balance->units->count; place++)
        if (balance->goal == HT_BUSIEST && is_busy(balance, balance->units->unit_at[place]))
            balance->busy[balance->busy_count++] = place;
    balance->swaps.run.work -= 6 * (balance->units->count + (int64_t)balance->link_count);
    balance->step = balance->weight * balance->links[times.busiest].slowness;
}

/* Of a place and a few more from its span, the one whose unit its group holds least. */
static int loosest(const struct balance *balance, int place, struct span span, int draws,
                   uint64_t *bits)
{
    const int *unit_at = balance->units->unit_at;

    for (int i = 0; i < draws && i < span.count / PLACES_A_DRAW; i++) {
        const int other = span.first + ht_draw(bits, span.count);

        place = balance->ties[unit_at[other]] < balance->ties[unit_at[place]] ? other : place;
    }
    return place;
}

/* Of a few edges of the unit, the far end of the heaviest that crosses a link. */
static int draw_neighbor(const struct balance *balance, int u, uint64_t *bits)
{
    const struct ht_units *units = balance->units;
    int neighbor = u;
    float most = 0;

    for (int i = 0; i <= ARC_DRAWS; i++) {
        const struct ht_unit_arc *arc =
            &units->arcs[units->first[u] + ht_draw(bits, ht_unit_degree(units, u))];
        const float weight = share_all_links(balance, u, arc->to) ? 0 : arc->weight;

        neighbor = weight > most ? arc->to : neighbor;
        most = weight > most ? weight : most;
    }
    return neighbor;
}

/* Mostly a loose unit at a busy link, and a loose one that stands near a neighbour of it. */
static bool propose(const struct balance *balance, int *u, int *v)
{
    const struct ht_units *units = balance->units;
    uint64_t bits = ht_random(&balance->swaps.run.search->random);
    const int choice = ht_draw(&bits, 32);
    int a = balance->busy_count && choice >= 12 ? balance->busy[ht_draw(&bits, balance->busy_count)]
                                                : ht_draw(&bits, units->count);
    struct span span = {0, units->count};

    a = loosest(balance, a, balance->spans[a], UNIT_DRAWS, &bits);
    *u = units->unit_at[a];
    if (choice % 16 != 0 && ht_unit_degree(units, *u) > 0)
        span = balance->spans[units->place_of[draw_neighbor(balance, *u, &bits)]];

    bits = ht_random(&balance->swaps.run.search->random);
    const int b =
        loosest(balance, span.first + ht_draw(&bits, span.count), span, PARTNER_DRAWS, &bits);
    *v = units->unit_at[b];
    return units->kinds[a] == units->kinds[b] && !share_all_links(balance, *u, *v);
}

/* Half the weight of the edge that a byte between hosts is likely to belong to. */
static double typical_weight(const struct balance *balance)
{
    double sum = 0;
    double squares = 0;

    for (int u = 0; u < balance->units->count; u++) {
        HT_EACH_UNIT_ARC (arc, balance->units, u) {
            const double weight = share_all_links(balance, u, arc->to) ? 0 : arc->weight;

            sum += weight;
            squares += weight * weight;
        }
    }
    return sum > 0 ? squares / sum / 2 : 0;
}

static double start_stage(struct ht_annealer *run, int stage)
{
    struct balance *balance = (struct balance *)run;

    if (balance->goal == HT_BUSIEST) {
        balance->squarings = 2 + 3 * stage / STAGES;
        rescale(balance);
    }
    return (1 << balance->squarings) * balance->step;
}

/* The busiest link's energy changes its scale with each stage, so there the limit tells the best.
 */
static void sweep(struct ht_annealer *run, double temperature)
{
    struct balance *balance = (struct balance *)run;

    while (run->work > 0) {
        int u, v;

        run->work -= PROPOSAL_WORK;
        if (!propose(balance, &u, &v))
            continue;

        const double delta = price(balance, u, v);
        const uint64_t draw = ht_random(&run->search->random) % HT_TOLERANCE_COUNT;
        if (delta >= temperature * run->tolerances[draw]) {
            ht_loads_end_step(&balance->swaps.loads, false);
            continue;
        }
        swap(balance, u, v);
        ht_loads_end_step(&balance->swaps.loads, true);
        if (balance->goal != HT_BUSIEST)
            run->added += delta;
        else if (balance->over_count == 0)
            keep_if_best(balance);
    }
    if (balance->goal == HT_BUSIEST) {
        keep_if_best(balance);
        run->work -= 2 * (int64_t)balance->link_count;
    }
}

/* Each place gets the innermost group around it that holds another. A torus has no such groups, but
 * there the places that are next in order are near. */
static void find_spans(struct balance *balance)
{
    const int count = balance->units->count;
    const int most = balance->swaps.loads.links->points ? TORUS_SPAN : count;

    for (int place = 0; place < count; place++) {
        const int first = place / most * most;

        balance->spans[place] = (struct span){first, count - first < most ? count - first : most};
    }
    for (int tier = 0; tier < balance->tier_count; tier++) {
        for (int first = 0, end = 0; first < count; first = end) {
            while (end < count && ht_path_of(&balance->swaps, end)[tier] ==
                                      ht_path_of(&balance->swaps, first)[tier])
                end++;
            for (int place = first; end - first > 1 && place < end; place++)
                balance->spans[place] = (struct span){first, end - first};
        }
    }
}

static int anneal(struct balance *balance, const struct ht_links *links,
                  struct ht_schedule schedule)
{
    static const struct ht_annealing_method method = {STAGES, 0, start_stage, sweep,
                                                      ht_swaps_are_in_step};
    const int count = balance->units->count;

    if (ht_swaps_create(&balance->swaps, balance->tier_count) || HT_ALLOC(balance->ties, count) ||
        HT_ALLOC(balance->spans, count) || HT_ALLOC(balance->busy, count) ||
        HT_ALLOC(balance->links, links->link_count))
        return HIERTOPO_ERR_NOMEM;
    balance->weight = typical_weight(balance);
    if (balance->weight == 0)
        return HIERTOPO_SUCCESS;
    for (int link = 0; link < links->link_count; link++) {
        const double rate = ht_link_rate(links, link).value;

        balance->links[link].slowness = rate == 0                       ? 0
                                        : balance->goal == HT_TREE_HOPS ? 1
                                                                        : 1 / rate;
    }
    for (int u = 0; u < count; u++)
        tie(balance, u, 0.5F); /* each tie is met from both ends */
    find_spans(balance);
    balance->swaps.run.work = 0;
    rescale(balance);
    set_limit(balance, sum_up(balance));
    balance->swaps.run.least = -LEAST_GAIN * balance->step;
    return ht_anneal_units(&balance->swaps.run, &method, schedule);
}

int ht_balance_links(struct ht_search *search, enum ht_goal goal, int tier_count,
                     struct ht_schedule schedule, struct ht_units *units)
{
    struct balance balance = {
        .swaps.run = {search, units, .end = units->count},
        .units = units,
        .goal = goal,
        .tier_count = tier_count,
        .link_count = search->slots->links->link_count,
        .squarings = goal == HT_REST,
    };

    int status = anneal(&balance, search->slots->links, schedule);
    ht_swaps_free(&balance.swaps);
    free(balance.ties);
    free(balance.spans);
    free(balance.busy);
    free(balance.links);
    return status;
}
