/* Taking traffic off the busiest links, by simulated annealing.
 *
 * The energy is the sum of a high power of each link's time. It follows the maximum closely, and
 * unlike that it also falls when one of several equally busy links is relieved. In the tree, a swap
 * changes only the links above its two places. On a torus, every edge of both units is routed anew.
 */
#include "base/alloc.h"
#include "map/routes/anneal.h"

#define STAGES 64
#define TORUS_SPAN 8

/* How many others a proposal's first unit, its edge and its partner are each compared with. */
#define UNIT_RIVALS 1
#define ARC_RIVALS 2
#define PARTNER_RIVALS 4
#define PLACES_A_RIVAL 4

/* A time must fall by this part to count; that is more than the floats' rounding. */
#define LEAST_GAIN 1e-5

/* The part of all weight by which the floats' rounding may move a load. */
#define MOST_DRIFT 1e-4

/* The work of a proposal, of each edge that it looks at, and of each torus link. */
#define PROPOSAL_WORK 30
#define PRICE_WORK 40
#define ARC_WORK 2
#define CROSSING_WORK 8

struct link {
    double slowness; /* makes the load a time, which is about 1 on the busiest link */
    double energy;
};

/* Places from which to pick a partner. */
struct span {
    int first, count;
};

struct balance {
    struct ht_annealer run;
    const struct ht_links *network;
    enum ht_goal goal;
    int tier_count;
    int width;             /* of a path: the tiers, in whole vectors */
    int *paths;            /* [unit * width + tier]: the link above the unit */
    struct ht_load *edges; /* by unit: the sum of its arcs */
    float *ties;           /* by unit: the weight of those that cross no link */
    struct span *spans;    /* by place */
    struct ht_loads loads;
    struct link *links;
    int squarings; /* give the power */
    double weight; /* of a typical edge, one way */
    double step;   /* the time of that on the busiest link */

    int *busy; /* the places at busy links */
    int busy_count;
    double limit;   /* the time to get under; for HT_REST, not to get over */
    int over_count; /* links that are not under it */
    double rest; /* of the best order: its links' squared times, in parts of the limit's square */
};

static int *path_of(const struct balance *balance, int unit)
{
    return balance->paths + (size_t)unit * (size_t)balance->width;
}

static const struct ht_torus_point *point_of(const struct balance *balance, int unit)
{
    const struct ht_links *network = balance->network;

    return &network->points[path_of(balance, unit)[network->host_tier] -
                            network->tiers[network->host_tier].first_link];
}

static double link_time(const struct balance *balance, int link)
{
    return ht_busier_way(balance->loads.of[link]) * balance->links[link].slowness;
}

static double energy_of(const struct balance *balance, double time)
{
    double power = time;

    for (int i = 0; i < balance->squarings; i++)
        power *= power;
    return power;
}

static void keep_changes(struct balance *balance)
{
    for (int i = 0; i < balance->loads.change_count; i++) {
        const struct ht_change *change = &balance->loads.changes[i];
        struct link *link = &balance->links[change->link];
        const double time = link_time(balance, change->link);

        balance->over_count += (time >= balance->limit) -
                               (ht_busier_way(change->before) * link->slowness >= balance->limit);
        link->energy = energy_of(balance, time);
    }
    ht_loads_end_step(&balance->loads, true);
}

static void route_both_ways(struct balance *balance, const struct ht_unit_arc *arc,
                            const struct ht_torus_point *from, const struct ht_torus_point *to,
                            double sign)
{
    int crossed = ht_loads_add_in_torus(&balance->loads, from, to, sign * ht_arc_sent(arc));

    crossed +=
        ht_loads_add_in_torus(&balance->loads, to, from, sign * (arc->weight - ht_arc_sent(arc)));
    balance->run.work -= (int64_t)CROSSING_WORK * crossed;
}

static void change_torus(struct balance *balance, int u, int v)
{
    const struct ht_torus_point *from = point_of(balance, u);
    const struct ht_torus_point *to = point_of(balance, v);

    HT_EACH_UNIT_ARC (arc, balance->run.units, u) {
        if (arc->to == v && u > v)
            continue;
        route_both_ways(balance, arc, from, point_of(balance, arc->to), -1);
        route_both_ways(balance, arc, to, arc->to == v ? from : point_of(balance, arc->to), 1);
    }
}

/* For some tiers at once: the weight of a unit's edges that end below the links `a`, and `b`. */
static inline void weigh(const struct balance *balance, int unit, int tier, ht_ints a, ht_ints b,
                         ht_floats *below_a, ht_floats *below_b)
{
    ht_floats sum_a = {0};
    ht_floats sum_b = {0};

    HT_EACH_UNIT_ARC (arc, balance->run.units, unit) {
        const ht_ints path = *(const ht_ints *)(path_of(balance, arc->to) + tier);
        const ht_ints weight =
            (ht_ints)(ht_floats){arc->weight, arc->weight, arc->weight, arc->weight};

        sum_a += (ht_floats)(weight & (path == a));
        sum_b += (ht_floats)(weight & (path == b));
    }
    *below_a = sum_a;
    *below_b = sum_b;
}

static void change_tree(struct balance *balance, int u, int v)
{
    const double joint = ht_units_weight(balance->run.units, u, v);
    const double weight = balance->edges[v].bytes - balance->edges[u].bytes;
    const double excess = balance->edges[v].excess - balance->edges[u].excess;

    for (int tier = 0; tier < balance->width; tier += HT_LANES) {
        const ht_ints a = *(const ht_ints *)(path_of(balance, u) + tier);
        const ht_ints b = *(const ht_ints *)(path_of(balance, v) + tier);
        ht_floats u_a, u_b, v_a, v_b;

        weigh(balance, u, tier, a, b, &u_a, &u_b);
        weigh(balance, v, tier, a, b, &v_a, &v_b);
        for (int i = 0; i < HT_LANES; i++) {
            if (a[i] == b[i])
                continue;
            ht_loads_change(&balance->loads, a[i], weight + 2 * (joint + u_a[i] - v_a[i]), excess);
            ht_loads_change(&balance->loads, b[i], -weight + 2 * (joint + v_b[i] - u_b[i]),
                            -excess);
        }
        balance->run.work -= ARC_WORK * (ht_unit_degree(balance->run.units, u) +
                                         ht_unit_degree(balance->run.units, v));
    }
}

/* What the swap of two units adds to the energy. Leaves its changes to be kept or undone. */
static double price(struct balance *balance, int u, int v)
{
    double delta = 0;

    balance->run.work -= PRICE_WORK;
    change_tree(balance, u, v);
    if (balance->network->points && point_of(balance, u) != point_of(balance, v)) {
        change_torus(balance, u, v);
        change_torus(balance, v, u);
    }
    for (int i = 0; i < balance->loads.change_count; i++) {
        const int link = balance->loads.changes[i].link;
        const double time = link_time(balance, link);

        if (balance->goal == HT_REST && time >= balance->limit)
            return INFINITY;
        delta += energy_of(balance, time) - balance->links[link].energy;
    }
    return delta;
}

static bool share_all_links(const struct balance *balance, int u, int v)
{
    return path_of(balance, u)[balance->tier_count - 1] ==
           path_of(balance, v)[balance->tier_count - 1];
}

/* Adds or removes the ties between a unit and its group. */
static void tie(struct balance *balance, int u, float sign)
{
    HT_EACH_UNIT_ARC (arc, balance->run.units, u) {
        const float weight = share_all_links(balance, u, arc->to) ? sign * arc->weight : 0;

        balance->ties[u] += weight;
        balance->ties[arc->to] += weight;
    }
    balance->run.work -= ARC_WORK * ht_unit_degree(balance->run.units, u);
}

static void swap(struct balance *balance, int u, int v)
{
    tie(balance, u, -1);
    tie(balance, v, -1);
    for (int tier = 0; tier < balance->width; tier += HT_LANES) {
        ht_ints *a = (ht_ints *)(path_of(balance, u) + tier);
        ht_ints *b = (ht_ints *)(path_of(balance, v) + tier);
        const ht_ints path = *a;

        *a = *b;
        *b = path;
    }
    tie(balance, u, 1);
    tie(balance, v, 1);
    ht_units_swap(balance->run.units, balance->run.units->place_of[u],
                  balance->run.units->place_of[v]);
    keep_changes(balance);
}

static int busiest_link(const struct balance *balance)
{
    int busiest = 0;
    double most = 0;

    for (int i = 0; i < balance->network->link_count; i++) {
        const double time = link_time(balance, i);

        busiest = time > most ? i : busiest;
        most = time > most ? time : most;
    }
    return busiest;
}

static double sum_squares(const struct balance *balance)
{
    double sum = 0;

    for (int link = 0; link < balance->network->link_count; link++)
        sum += link_time(balance, link) * link_time(balance, link);
    return sum / (balance->limit * balance->limit);
}

/* Takes the present order for the best. */
static void set_limit(struct balance *balance)
{
    const double margin = balance->goal == HT_REST ? LEAST_GAIN : -LEAST_GAIN;

    balance->limit = link_time(balance, busiest_link(balance)) * (1 + margin);
    balance->over_count = 0;
    for (int link = 0; link < balance->network->link_count; link++)
        balance->over_count += link_time(balance, link) >= balance->limit;
    balance->rest = sum_squares(balance);
    balance->run.work -= balance->run.units->count / 8 + 4 * balance->network->link_count;
}

static void keep_best(struct balance *balance)
{
    ht_keep_best(&balance->run);
    set_limit(balance);
}

/* Regular traffic has many orders with the same busiest link. They lie too far apart for
 * HT_REST to get from one to another. */
static void keep_if_tied(struct balance *balance)
{
    if (link_time(balance, busiest_link(balance)) < balance->limit * (1 + 2 * LEAST_GAIN) &&
        sum_squares(balance) < balance->rest * (1 - LEAST_GAIN))
        keep_best(balance);
    balance->run.work -= 2 * (int64_t)balance->network->link_count;
}

static bool is_busy(const struct balance *balance, int unit)
{
    const struct ht_torus_point *point = balance->network->points ? point_of(balance, unit) : NULL;
    const double busy = 0.9;

    for (int tier = 0; tier < balance->tier_count; tier++)
        if (link_time(balance, path_of(balance, unit)[tier]) >= busy)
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
    const int busiest = busiest_link(balance);
    const double scale = link_time(balance, busiest) > 0 ? 1 / link_time(balance, busiest) : 1;

    balance->limit *= scale;
    balance->over_count = 0;
    for (int link = 0; link < balance->network->link_count; link++) {
        balance->links[link].slowness *= scale;
        balance->links[link].energy = energy_of(balance, link_time(balance, link));
        balance->over_count += link_time(balance, link) >= balance->limit;
    }
    balance->busy_count = 0;
    for (int place = 0; place < balance->run.units->count; place++)
        if (balance->goal == HT_BUSIEST && is_busy(balance, balance->run.units->unit_at[place]))
            balance->busy[balance->busy_count++] = place;
    balance->run.work -= 6 * (balance->run.units->count + (int64_t)balance->network->link_count);
    balance->step = balance->weight * balance->links[busiest].slowness;
}

/* Draws a few rivals for a place from its span. The unit that its group holds least wins. */
static int loosest(const struct balance *balance, int place, struct span span, int rivals,
                   uint64_t *bits)
{
    const int *unit_at = balance->run.units->unit_at;

    for (int i = 0; i < rivals && i < span.count / PLACES_A_RIVAL; i++) {
        const int rival = span.first + ht_draw(bits, span.count);

        place = balance->ties[unit_at[rival]] < balance->ties[unit_at[place]] ? rival : place;
    }
    return place;
}

/* Of a few edges of the unit, the far end of the heaviest that crosses a link. */
static int draw_neighbor(const struct balance *balance, int u, uint64_t *bits)
{
    const struct ht_units *units = balance->run.units;
    int neighbor = u;
    float most = 0;

    for (int i = 0; i <= ARC_RIVALS; i++) {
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
    const struct ht_units *units = balance->run.units;
    uint64_t bits = ht_random(&balance->run.search->random);
    const int choice = ht_draw(&bits, 32);
    int a = balance->busy_count && choice >= 12 ? balance->busy[ht_draw(&bits, balance->busy_count)]
                                                : ht_draw(&bits, units->count);
    struct span span = {0, units->count};

    a = loosest(balance, a, balance->spans[a], UNIT_RIVALS, &bits);
    *u = units->unit_at[a];
    if (choice % 16 != 0 && ht_unit_degree(units, *u) > 0)
        span = balance->spans[units->place_of[draw_neighbor(balance, *u, &bits)]];

    bits = ht_random(&balance->run.search->random);
    const int b =
        loosest(balance, span.first + ht_draw(&bits, span.count), span, PARTNER_RIVALS, &bits);
    *v = units->unit_at[b];
    return units->kinds[a] == units->kinds[b] && !share_all_links(balance, *u, *v);
}

/* Half the weight of the edge that a byte between hosts is likely to belong to. */
static double typical_weight(const struct balance *balance)
{
    double sum = 0;
    double squares = 0;

    for (int u = 0; u < balance->run.units->count; u++) {
        HT_EACH_UNIT_ARC (arc, balance->run.units, u) {
            const double weight = share_all_links(balance, u, arc->to) ? 0 : arc->weight;

            sum += weight;
            squares += weight * weight;
        }
    }
    return sum > 0 ? squares / sum / 2 : 0;
}

/* From nothing. The caller frees the loads, on failure too. */
static int count_loads(const struct balance *balance, struct ht_loads *loads)
{
    const struct ht_units *units = balance->run.units;
    const hiertopo_slots *slots = balance->run.search->slots;

    HT_TRY(ht_loads_create(balance->network, loads));
    loads->tier_count = balance->tier_count;
    for (int u = 0; u < units->count; u++) {
        HT_EACH_UNIT_ARC (arc, units, u) {
            ht_loads_add(loads, ht_place_slot(units, slots, units->place_of[u]),
                         ht_place_slot(units, slots, units->place_of[arc->to]), ht_arc_sent(arc),
                         0);
        }
    }
    ht_loads_end_step(loads, true);
    return HIERTOPO_SUCCESS;
}

static bool is_in_step(struct ht_annealer *run)
{
    const struct balance *balance = (const struct balance *)run;
    struct ht_loads fresh;
    double error = 0;
    double total = 0;

    if (count_loads(balance, &fresh) == HIERTOPO_SUCCESS)
        for (int link = 0; link < balance->network->link_count; link++)
            error = fmax(error, fabs(fresh.of[link].bytes - balance->loads.of[link].bytes) +
                                    fabs(fresh.of[link].excess - balance->loads.of[link].excess));
    ht_loads_free(&fresh);
    for (int u = 0; u < run->units->count; u++)
        total += balance->edges[u].bytes;
    return error <= MOST_DRIFT * total;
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
        if (!(delta < temperature * run->tolerances[draw])) {
            ht_loads_end_step(&balance->loads, false);
            continue;
        }
        swap(balance, u, v);
        if (balance->goal != HT_BUSIEST)
            run->added += delta;
        else if (balance->over_count == 0)
            keep_best(balance);
    }
    if (balance->goal == HT_BUSIEST)
        keep_if_tied(balance);
}

/* Each place gets the innermost group around it that holds another. A torus has no such groups, but
 * there the places that are next in order are near. */
static void find_spans(struct balance *balance)
{
    const int count = balance->run.units->count;
    const int most = balance->network->points ? TORUS_SPAN : count;

    for (int place = 0; place < count; place++) {
        const int first = place / most * most;

        balance->spans[place] = (struct span){first, count - first < most ? count - first : most};
    }
    for (int tier = 0; tier < balance->tier_count; tier++) {
        for (int first = 0, end = 0; first < count; first = end) {
            while (end < count && path_of(balance, end)[tier] == path_of(balance, first)[tier])
                end++;
            for (int place = first; end - first > 1 && place < end; place++)
                balance->spans[place] = (struct span){first, end - first};
        }
    }
}

static void weigh_links_and_units(struct balance *balance)
{
    for (int link = 0; link < balance->network->link_count; link++) {
        const double rate = ht_link_rate(balance->network, link).value;

        balance->links[link].slowness = rate == 0                       ? 0
                                        : balance->goal == HT_TREE_HOPS ? 1
                                                                        : 1 / rate;
    }
    for (int u = 0; u < balance->run.units->count; u++) {
        tie(balance, u, 0.5F); /* each tie is met from both ends */
        HT_EACH_UNIT_ARC (arc, balance->run.units, u) {
            balance->edges[u].bytes += arc->weight;
            balance->edges[u].excess += arc->excess;
        }
    }
}

static const struct ht_annealing_method method = {STAGES, 0, start_stage, sweep, is_in_step};

static int anneal(struct balance *balance, struct ht_schedule schedule)
{
    const struct ht_links *network = balance->network;
    const int count = balance->run.units->count;

    HT_TRY(HT_ALLOC(balance->paths, (size_t)count * (size_t)balance->width));
    HT_TRY(HT_ALLOC(balance->edges, count));
    HT_TRY(HT_ALLOC(balance->ties, count));
    HT_TRY(HT_ALLOC(balance->spans, count));
    HT_TRY(HT_ALLOC(balance->busy, count));
    HT_TRY(HT_ALLOC(balance->links, network->link_count));
    HT_TRY(count_loads(balance, &balance->loads));
    for (int u = 0; u < count; u++) {
        const int slot = ht_place_slot(balance->run.units, balance->run.search->slots, u);

        for (int tier = 0; tier < balance->tier_count; tier++)
            path_of(balance, u)[tier] = network->tiers[tier].link_of[slot];
    }
    find_spans(balance);
    weigh_links_and_units(balance);
    balance->run.work = 0;
    balance->weight = typical_weight(balance);
    if (balance->weight == 0)
        return HIERTOPO_SUCCESS;
    rescale(balance);
    set_limit(balance);
    balance->run.least = -LEAST_GAIN * balance->step;
    return ht_anneal_units(&balance->run, &method, schedule);
}

int ht_balance_links(struct ht_search *search, enum ht_goal goal, int tier_count,
                     struct ht_schedule schedule, struct ht_units *units)
{
    struct balance balance = {
        .run = {search, units, .end = units->count},
        .network = search->slots->links,
        .goal = goal,
        .tier_count = tier_count,
        .width = (tier_count + HT_LANES - 1) / HT_LANES * HT_LANES,
        .squarings = goal == HT_REST,
    };

    int status = anneal(&balance, schedule);
    free(balance.paths);
    free(balance.edges);
    free(balance.ties);
    free(balance.spans);
    free(balance.busy);
    free(balance.links);
    ht_loads_free(&balance.loads);
    return status;
}
