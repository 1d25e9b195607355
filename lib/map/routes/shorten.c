/* Fewer hops on a torus, by simulated annealing.
 *
 * A distance on a torus is a sum over its dimensions. So each unit keeps what its edges would cost
 * along each dimension if it stood at each stop. A swap is then priced by a few look-ups, whatever
 * the degree, and only one that is taken visits the neighbours. A large torus is annealed window by
 * window, with the units outside standing still. */
#include "base/alloc.h"
#include "map/routes/anneal.h"

/* A window's limits. Finding the nearest hosts takes the square of the first. */
#define MOST_HOSTS 2048
#define MOST_PLACES 16384
#define MOST_COSTS (1 << 22)

#define MOST_NEAREST 18
#define SAMPLES 2048

/* The work of a proposal, and that of updating one neighbour besides its columns. */
#define PROPOSAL_WORK 14
#define NEIGHBOR_WORK 2

/* The places of a window that lie in one host; for larger units, in the first host of theirs. */
struct host {
    int first_place, place_count;
    const struct ht_torus_point *point;
    uint16_t columns[HT_MAX_TORUS_DIMENSIONS];
    uint16_t nearest[MOST_NEAREST]; /* other hosts, the nearest first */
};

struct window {
    struct ht_annealer run; /* its places are also its units */
    const struct ht_torus *torus;
    double step;
    int host_count, nearest_count;
    struct host *hosts;
    int *host_of; /* by place, from `first` */

    int offsets[HT_MAX_TORUS_DIMENSIONS + 1]; /* of each dimension's columns; whole vectors */
    int width;
    float *costs; /* [(unit - first) * width + column] */
    float *change;
};

static const struct ht_torus_point *point_of(const struct window *window, int place)
{
    const hiertopo_slots *slots = window->run.search->slots;

    return &slots->links
                ->points[ht_host_of(slots->links, ht_place_slot(window->run.units, slots, place))];
}

static void lay_out_columns(struct window *window)
{
    const struct ht_torus *torus = window->torus;

    for (int d = 0; d < torus->dimension_count; d++)
        window->offsets[d + 1] =
            window->offsets[d] + (torus->axes[d].stop_count + HT_LANES - 1) / HT_LANES * HT_LANES;
    window->width = window->offsets[torus->dimension_count];
}

/* Takes places from `first` on, until a limit is reached or the torus ends. */
static void take_places(struct window *window, int most_places)
{
    const struct ht_torus *torus = window->torus;
    struct host *host = NULL;

    for (; window->run.end < window->run.first + most_places; window->run.end++) {
        const struct ht_torus_point *point = point_of(window, window->run.end);

        if (!host || point != host->point) {
            if (point->torus != torus || window->host_count == MOST_HOSTS)
                break;
            host = &window->hosts[window->host_count++];
            *host = (struct host){.first_place = window->run.end, .point = point};
            for (int d = 0; d < torus->dimension_count; d++)
                host->columns[d] =
                    (uint16_t)(window->offsets[d] + point->stops[d] - torus->axes[d].first_stop);
        }
        host->place_count++;
        window->host_of[window->run.end - window->run.first] = window->host_count - 1;
    }
}

/* Adds the distances from a point to every stop of one dimension. */
static void add_distances(const struct window *window, const struct ht_torus_point *point, int d,
                          float factor, float row[])
{
    const struct ht_torus_axis *axis = &window->torus->axes[d];
    const int *stops = window->torus->stops + axis->first_stop;
    const int from = window->torus->stops[point->stops[d]];

    row += window->offsets[d];
    for (int i = 0; i < axis->stop_count; i++)
        row[i] += factor * (float)ht_ring_distance(from, stops[i], axis->length);
}

static float cost_at(const struct window *window, const float row[], const struct host *host)
{
    float cost = 0;

    for (int d = 0; d < window->torus->dimension_count; d++)
        cost += row[host->columns[d]];
    return cost;
}

static void find_nearest(struct window *window, int index)
{
    struct host *host = &window->hosts[index];
    float distances[MOST_NEAREST];
    int count = 0;

    memset(window->change, 0, (size_t)window->width * sizeof(float));
    for (int d = 0; d < window->torus->dimension_count; d++)
        add_distances(window, host->point, d, 1, window->change);
    for (int step = 1; step < window->host_count; step++) {
        int other = index + step - (index + step < window->host_count ? 0 : window->host_count);
        float distance = cost_at(window, window->change, &window->hosts[other]);

        if (count == window->nearest_count && distance >= distances[count - 1])
            continue;

        int at = count < window->nearest_count ? count++ : count - 1;
        for (; at > 0 && distances[at - 1] > distance; at--) {
            distances[at] = distances[at - 1];
            host->nearest[at] = host->nearest[at - 1];
        }
        distances[at] = distance;
        host->nearest[at] = (uint16_t)other;
    }
}

static float *row_of(const struct window *window, int unit)
{
    return window->costs + (size_t)(unit - window->run.first) * (size_t)window->width;
}

static bool is_inside(const struct window *window, int unit)
{
    return unit >= window->run.first && unit < window->run.end;
}

static void fill_costs(struct window *window)
{
    for (int u = window->run.first; u < window->run.end; u++) {
        HT_EACH_UNIT_ARC (arc, window->run.units, u) {
            const struct ht_torus_point *point =
                point_of(window, window->run.units->place_of[arc->to]);

            for (int d = 0; point->torus == window->torus && d < point->torus->dimension_count; d++)
                add_distances(window, point, d, arc->weight, row_of(window, u));
        }
    }
}

static const struct host *host_at(const struct window *window, int place)
{
    return &window->hosts[window->host_of[place - window->run.first]];
}

/* A place near this one, or near a neighbour of its unit. */
static inline int propose(const struct window *window, int place, uint64_t *bits)
{
    const struct ht_units *units = window->run.units;
    const int u = units->unit_at[place];
    const int degree = ht_unit_degree(units, u);
    const int choice = ht_draw(bits, 2 * degree + 1);
    const int neighbor = choice < degree ? units->arcs[units->first[u] + choice].to : u;
    const struct host *host =
        host_at(window, is_inside(window, neighbor) ? units->place_of[neighbor] : place);

    /* The product of two draws prefers the nearest. */
    const int count = window->nearest_count + 1;
    const int rank = ht_draw(bits, ht_draw(bits, count) + 1) - (host != host_at(window, place));
    if (rank >= 0)
        host = &window->hosts[host->nearest[rank < count - 1 ? rank : 0]];
    return host->first_place + ht_draw(bits, host->place_count);
}

/* What the swap of two places adds; or any amount of at least `bound`, if it adds that much. */
static inline float price(const struct window *window, int a, int b, float bound)
{
    const struct host *from = host_at(window, a);
    const struct host *to = host_at(window, b);
    const int u = window->run.units->unit_at[a];
    const int v = window->run.units->unit_at[b];
    const float *row_u = row_of(window, u);
    const float *row_v = row_of(window, v);
    float delta = 0;

    for (int d = 0; d < window->torus->dimension_count; d++)
        delta += (row_u[to->columns[d]] - row_u[from->columns[d]]) +
                 (row_v[from->columns[d]] - row_v[to->columns[d]]);
    if (delta >= bound)
        return delta;
    if (from == to || window->run.units->kinds[a] != window->run.units->kinds[b])
        return INFINITY;

    /* Each row takes the other unit to stay, and so their own edge to vanish. */
    return delta + 2 * ht_units_weight(window->run.units, u, v) *
                       (float)ht_torus_hops(from->point, to->point);
}

static void tell_neighbors(const struct window *window, int unit, float sign, int first, int end)
{
    const float *change = window->change;

    HT_EACH_UNIT_ARC (arc, window->run.units, unit) {
        if (!is_inside(window, arc->to))
            continue;

        float *row = row_of(window, arc->to);
        const float weight = sign * arc->weight;
        for (int column = first; column < end; column += HT_LANES)
            *(ht_floats *)(row + column) += weight * *(const ht_floats *)(change + column);
    }
}

/* Returns the work. */
static int swap(struct window *window, int a, int b)
{
    const struct host *from = host_at(window, a);
    const struct host *to = host_at(window, b);
    const int u = window->run.units->unit_at[a];
    const int v = window->run.units->unit_at[b];
    int first = window->width;
    int end = 0;

    memset(window->change, 0, (size_t)window->width * sizeof(float));
    for (int d = 0; d < window->torus->dimension_count; d++) {
        if (from->columns[d] == to->columns[d])
            continue;
        add_distances(window, to->point, d, 1, window->change);
        add_distances(window, from->point, d, -1, window->change);
        first = first < window->offsets[d] ? first : window->offsets[d];
        end = window->offsets[d + 1];
    }
    tell_neighbors(window, u, 1, first, end);
    tell_neighbors(window, v, -1, first, end);
    ht_units_swap(window->run.units, a, b);
    return (ht_unit_degree(window->run.units, u) + ht_unit_degree(window->run.units, v) + 16) *
           (NEIGHBOR_WORK + (end - first) / 8);
}

/* The mean cost of the proposals that cost something. */
static double typical_step(struct window *window)
{
    double sum = 0;
    int count = 0;

    for (int i = 0; i < SAMPLES && i < 16 * (window->run.end - window->run.first); i++) {
        int a = window->run.first +
                ht_random_below(&window->run.search->random, window->run.end - window->run.first);
        uint64_t bits = ht_random(&window->run.search->random);
        float delta = price(window, a, propose(window, a, &bits), INFINITY);

        if (delta > 0 && delta < INFINITY) {
            sum += delta;
            count++;
        }
    }
    return count ? sum / count : 0;
}

static double start_stage(struct ht_annealer *run, int stage)
{
    (void)stage;
    return ((const struct window *)run)->step;
}

static void sweep(struct ht_annealer *run, double temperature)
{
    struct window *window = (struct window *)run;
    uint64_t random = run->search->random;
    int64_t work = run->work;

    for (int a = run->first; a < run->end; a++) {
        uint64_t bits = ht_random(&random);
        const float bound =
            (float)temperature * run->tolerances[ht_draw(&bits, HT_TOLERANCE_COUNT)];
        const int b = propose(window, a, &bits);
        const float delta = price(window, a, b, bound);

        work -= PROPOSAL_WORK;
        if (delta < bound) {
            work -= swap(window, a, b);
            run->added += delta;
        }
    }
    run->search->random = random;
    run->work = work > 0 ? work : 0; /* each stage gets at least one whole sweep */
}

/* Each unit's cost where it stands, against the model's hops. */
static bool is_in_step(struct ht_annealer *run)
{
    const struct window *window = (const struct window *)run;
    double diameter = 0;

    for (int d = 0; d < window->torus->dimension_count; d++)
        diameter += window->torus->axes[d].length / 2.0;
    for (int u = run->first; u < run->end; u++) {
        const struct host *host = host_at(window, run->units->place_of[u]);
        double cost = 0;
        double weight = 0;

        HT_EACH_UNIT_ARC (arc, run->units, u) {
            const struct ht_torus_point *point = point_of(window, run->units->place_of[arc->to]);

            if (point->torus == window->torus)
                cost += (double)arc->weight * ht_torus_hops(host->point, point);
            weight += arc->weight;
        }
        if (fabs(cost_at(window, row_of(window, u), host) - cost) >
            run->units->rounding * weight * diameter)
            return false;
    }
    return true;
}

static const struct ht_annealing_method method = {24, 0.25, start_stage, sweep, is_in_step};

static int anneal_window(struct window *window, struct ht_schedule schedule)
{
    int most = window->run.units->count - window->run.first;

    lay_out_columns(window);
    most = most < MOST_PLACES ? most : MOST_PLACES;
    most = most < MOST_COSTS / window->width ? most : MOST_COSTS / window->width;
    take_places(window, most);
    if (window->host_count < 2)
        return HIERTOPO_SUCCESS;

    const int count = window->run.end - window->run.first;
    HT_TRY(HT_ALLOC(window->costs, (size_t)(count + 1) * (size_t)window->width));
    window->change = row_of(window, window->run.end);
    window->nearest_count =
        window->host_count > MOST_NEAREST ? MOST_NEAREST : window->host_count - 1;
    for (int host = 0; host < window->host_count; host++)
        find_nearest(window, host);
    fill_costs(window);
    schedule.work *= (double)count / window->run.units->count;
    window->step = typical_step(window);
    window->run.added = 0;
    window->run.least = -1e-4 * window->step; /* more than the floats' rounding */

    int status = ht_anneal_units(&window->run, &method, schedule);
    free(window->costs);
    return status;
}

static int anneal_windows(struct window *window, struct ht_schedule schedule)
{
    const int count = window->run.units->count;

    HT_TRY(HT_ALLOC(window->hosts, count < MOST_HOSTS ? count : MOST_HOSTS));
    HT_TRY(HT_ALLOC(window->host_of, count));
    for (; window->run.first < count; window->run.first = window->run.end) {
        window->torus = point_of(window, window->run.first)->torus;
        window->host_count = 0;
        if (window->torus && window->torus->stop_count <= HT_MAX_TORUS_STOPS)
            HT_TRY(anneal_window(window, schedule));
        else
            window->run.end++;
    }
    return HIERTOPO_SUCCESS;
}

int ht_shorten_routes(struct ht_search *search, struct ht_schedule schedule, struct ht_units *units)
{
    struct window window = {.run = {.search = search, .units = units}};

    int status = anneal_windows(&window, schedule);
    free(window.hosts);
    free(window.host_of);
    return status;
}
