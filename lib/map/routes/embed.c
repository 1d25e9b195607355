/* Folding a grid into a torus.
 *
 * Each side of the grid is a product of factors: one is the side of a host's block, and each of the
 * others is a digit of the position along one axis of the torus. A line of blocks snakes through
 * its digits, so that a step changes one of them by one, and a ring of blocks closes where it can.
 * If no axis holds digits of two sides, every edge is then one hop. That is so for an axis of 4
 * too, which is 2 x 2. All ways to deal out the factors are rated by formula, and the best few by
 * their real hops. */
#include "map/routes/embed.h"

#include "base/alloc.h"
#include "map/greedy/stencil.h"

#include <math.h>
#include <string.h>

#define MOST_SIDES 16
#define AXES (HT_MAX_TORUS_DIMENSIONS + 1) /* the last is the inside of a host */
#define BLOCK (AXES - 1)

/* How many steps the search for factors takes, and how many results are laid out. */
#define MOST_STEPS 400000
#define MOST_FINALISTS 16
#define FINALIST_ARCS (1 << 19)

struct folding {
    int factors[MOST_SIDES][AXES];
    double estimate;
};

/* What one side of the grid has of one axis. */
struct digit {
    int axis, radix;
    int stride;  /* hops for a step */
    bool closes; /* its last value is one step from its first */
};

struct embedding {
    const struct ht_search *search;
    const struct ht_torus *torus;
    struct ht_grid grid;
    int *cells;        /* the vertex in each */
    int extents[AXES]; /* what is left of each, during the search */
    int origins[AXES]; /* the stop at which each axis starts */
    bool is_ring[AXES];
    int *hosts; /* by their link along dimension 0, over the number of dimensions */
    struct folding current, finalists[MOST_FINALISTS];
    int finalist_count, most_finalists;
    int steps;
};

static int side_of(const struct embedding *embedding, int axis)
{
    return axis < embedding->torus->dimension_count ? embedding->torus->axes[axis].stop_count : 1;
}

static void move_digit(struct digit digits[], int from, int to)
{
    const struct digit moved = digits[from];

    for (int step = to > from ? 1 : -1; from != to; from += step)
        digits[from] = digits[from + step];
    digits[to] = moved;
}

/* A ring closes if its first digit does, or if a later one is even. Returns whether it does. */
static bool order_for_ring(struct digit digits[], int count)
{
    for (int i = 0; i < count; i++)
        if (i == 0 ? digits[i].closes : digits[i].radix % 2 == 0)
            return true;
    for (int i = 1; i < count; i++) {
        if (digits[i].closes) {
            move_digit(digits, i, 0);
            return true;
        }
    }
    if (count < 2 || digits[0].radix % 2 != 0)
        return count == 0;
    move_digit(digits, 0, 1);
    return true;
}

/* The digits of a side, the one with the shortest steps first. Earlier sides get shorter steps. */
static int find_digits(const struct embedding *embedding, const struct folding *folding, int side,
                       struct digit digits[])
{
    int count = 0;

    for (int axis = 0; axis < BLOCK; axis++) {
        struct digit digit = {axis, folding->factors[side][axis], 1, false};
        const bool is_ring = embedding->is_ring[axis];

        if (digit.radix == 1)
            continue;
        for (int earlier = 0; earlier < side; earlier++)
            digit.stride *= folding->factors[earlier][axis];
        digit.closes =
            digit.radix == 2 || (is_ring && digit.radix * digit.stride == side_of(embedding, axis));
        if (is_ring && side_of(embedding, axis) == 4)
            digit.stride = 1;

        int at = count++;
        for (; at > 0 && digits[at - 1].stride > digit.stride; at--)
            digits[at] = digits[at - 1];
        digits[at] = digit;
    }
    return count;
}

/* The hops of all lines along a side, times their weight, over the number of cells. */
static double estimate_side(const struct embedding *embedding, int side)
{
    const struct ht_grid *grid = &embedding->grid;
    struct digit digits[AXES];
    const int count = find_digits(embedding, &embedding->current, side, digits);
    const bool closes = grid->periods[side] && order_for_ring(digits, count);
    double hops = 0;
    double way_back = 0;

    for (int i = 0; i < count; i++) {
        hops = hops * digits[i].radix + (digits[i].radix - 1) * digits[i].stride;
        way_back = (digits[i].radix - 1) * digits[i].stride;
    }
    if (grid->periods[side] && count > 0)
        hops += closes ? digits[0].stride : count == 1 ? way_back : 2;
    return hops * (double)grid->weights[side] / grid->dims[side];
}

static void add_finalist(struct embedding *embedding)
{
    struct folding *finalists = embedding->finalists;
    int at = embedding->finalist_count < embedding->most_finalists ? embedding->finalist_count++
                                                                   : embedding->most_finalists - 1;

    for (; at > 0 && finalists[at - 1].estimate > embedding->current.estimate; at--)
        finalists[at] = finalists[at - 1];
    finalists[at] = embedding->current;
}

static void deal_side(struct embedding *embedding, int side, double estimate);

/* Deals what is left of a side to the axes from this one down. */
static void deal(struct embedding *embedding, int side, int axis, int left, double estimate)
{
    if (axis < 0) {
        if (left == 1)
            deal_side(embedding, side + 1, estimate + estimate_side(embedding, side));
        return;
    }

    const int common = (int)ht_gcd((uint64_t)left, (uint64_t)embedding->extents[axis]);
    for (int factor = common; factor >= 1 && embedding->steps < MOST_STEPS; factor--) {
        if (common % factor != 0)
            continue;
        embedding->steps += common > 1;
        embedding->current.factors[side][axis] = factor;
        embedding->extents[axis] /= factor;
        deal(embedding, side, axis - 1, left / factor, estimate);
        embedding->extents[axis] *= factor;
    }
}

static void deal_side(struct embedding *embedding, int side, double estimate)
{
    if (embedding->finalist_count == embedding->most_finalists &&
        estimate >= embedding->finalists[embedding->most_finalists - 1].estimate)
        return;
    embedding->current.estimate = estimate;
    if (side < embedding->grid.ndims)
        deal(embedding, side, BLOCK, embedding->grid.dims[side], estimate);
    else
        add_finalist(embedding);
}

/* The digits of a step along a snake. That of a ring keeps the first column free, and comes back
 * along it. */
static void snake(const struct digit digits[], int count, bool is_ring, int step, int values[])
{
    int columns = 1;

    for (int i = 0; i < count; i++)
        columns *= digits[i].radix;
    for (int i = count - 1; i >= 0; i--) {
        const int rows = digits[i].radix;
        const int free = is_ring && i > 0;
        const int width = (columns /= rows) - free;
        const int row = step < rows * width ? step / width : rows * columns - 1 - step;

        step =
            step >= rows * width ? 0 : free + (row % 2 ? width - 1 - step % width : step % width);
        values[digits[i].axis] = row;
    }
}

/* For each coordinate along a side, its digit on each axis. Vertex 0 comes as early as it can, so
 * that it tends to keep its slot. */
static void fold_side(const struct embedding *embedding, const struct folding *folding, int side,
                      int first, int (*values)[AXES])
{
    const int length = embedding->grid.dims[side];
    const int block = folding->factors[side][BLOCK];
    const bool is_periodic = embedding->grid.periods[side];
    struct digit digits[AXES];
    const int count = find_digits(embedding, folding, side, digits);

    if (is_periodic)
        order_for_ring(digits, count);
    for (int x = 0; x < length; x++) {
        const int y = is_periodic          ? (x - first + length) % length
                      : 2 * first < length ? x
                                           : length - 1 - x;

        memset(values[x], 0, sizeof values[x]);
        snake(digits, count, is_periodic, y / block, values[x]);
        values[x][BLOCK] = y % block;
    }
}

/* An axis snakes through its digits too, which is what makes a ring of 4 a square. */
static int slot_of(const struct embedding *embedding, const struct folding *folding,
                   const int *const values[])
{
    const struct ht_torus *torus = embedding->torus;
    const hiertopo_slots *slots = embedding->search->slots;
    int positions[AXES] = {0};
    int link = 0;

    for (int axis = 0; axis < AXES; axis++) {
        for (int side = embedding->grid.ndims - 1; side >= 0; side--) {
            const int radix = folding->factors[side][axis];
            const int digit = values[side][axis];

            positions[axis] =
                positions[axis] * radix + (positions[axis] % 2 ? radix - 1 - digit : digit);
        }
        if (axis < torus->dimension_count)
            link += (embedding->origins[axis] + positions[axis]) % side_of(embedding, axis) *
                    torus->axes[axis].stride;
    }
    return slots
        ->order[ht_host_start(slots->links, embedding->hosts[link / torus->dimension_count]) +
                positions[BLOCK]];
}

static void lay_out(const struct embedding *embedding, const struct folding *folding,
                    int (*table)[AXES], int mapping[])
{
    const struct ht_grid *grid = &embedding->grid;
    int(*starts[MOST_SIDES])[AXES];
    int strides[HT_MAX_DIMS];
    int first = 0;

    ht_grid_strides(grid, strides);
    while (embedding->cells[first] != 0)
        first++;
    for (int side = 0; side < grid->ndims; table += grid->dims[side++])
        fold_side(embedding, folding, side, first / strides[side] % grid->dims[side],
                  starts[side] = table);
    for (int cell = 0; cell < embedding->search->slots->count; cell++) {
        const int *values[MOST_SIDES];

        for (int side = 0; side < grid->ndims; side++)
            values[side] = starts[side][cell / strides[side] % grid->dims[side]];
        mapping[embedding->cells[cell]] = slot_of(embedding, folding, values);
    }
}

/* A score's `hops` alone, which needs no routes. */
static double count_hops(const hiertopo_graph *graph, const hiertopo_slots *slots,
                         const int mapping[])
{
    double hops = 0;

    for (int v = 0; v < graph->vertex_count; v++)
        for (size_t arc = graph->first[v]; arc < graph->first[v + 1] && graph->neighbors[arc] < v;
             arc++)
            hops += (double)graph->weights[arc] *
                    ht_links_hops(slots->links, mapping[v], mapping[graph->neighbors[arc]]);
    return hops;
}

static int choose_finalist(const struct embedding *embedding, int mapping[])
{
    const struct ht_search *search = embedding->search;
    int(*table)[AXES];
    double least = INFINITY;
    int best = 0;

    HT_TRY(HT_ALLOC(table, (size_t)search->slots->count + MOST_SIDES));
    for (int i = 0; i < embedding->finalist_count && embedding->finalist_count > 1; i++) {
        lay_out(embedding, &embedding->finalists[i], table, mapping);

        const double hops = count_hops(search->graph, search->slots, mapping);
        if (ht_is_less(hops, least)) {
            least = hops;
            best = i;
        }
    }
    lay_out(embedding, &embedding->finalists[best], table, mapping);
    free(table);
    return HIERTOPO_SUCCESS;
}

/* An axis starts after its widest gap; a full ring at the host of slot 0. */
static void find_origin(struct embedding *embedding, int d)
{
    const struct ht_links *links = embedding->search->slots->links;
    const struct ht_torus_axis *axis = &embedding->torus->axes[d];
    const int *stops = embedding->torus->stops + axis->first_stop;
    int widest = axis->length - stops[axis->stop_count - 1] + stops[0];

    embedding->is_ring[d] = axis->stop_count == axis->length;
    if (embedding->is_ring[d])
        embedding->origins[d] = links->points[ht_host_of(links, 0)].stops[d] - axis->first_stop;
    for (int i = 1; i < axis->stop_count; i++) {
        if (stops[i] - stops[i - 1] > widest) {
            widest = stops[i] - stops[i - 1];
            embedding->origins[d] = i;
        }
    }
}

/* Sets *fills if there is one host, of one size, at each combination of stops. */
static int find_box(struct embedding *embedding, bool *fills)
{
    const hiertopo_slots *slots = embedding->search->slots;
    const struct ht_torus *torus = embedding->torus;
    const int count = ht_host_count(slots->links);

    *fills = torus->link_count > 0 && torus->host_count == count &&
             torus->link_count / torus->dimension_count == count;
    if (!*fills)
        return HIERTOPO_SUCCESS;

    HT_TRY(HT_ALLOC(embedding->hosts, count));
    memset(embedding->hosts, -1, (size_t)count * sizeof(int));
    for (int host = 0; host < count; host++) {
        const int link = slots->links->points[host].link - torus->first_link;
        int *entry = &embedding->hosts[link / torus->dimension_count];

        *fills &= *entry < 0 && (int64_t)ht_host_start(slots->links, host + 1) * count ==
                                    (int64_t)(host + 1) * slots->count;
        *entry = host;
    }
    for (int axis = 0; axis < BLOCK; axis++)
        embedding->extents[axis] = side_of(embedding, axis);
    embedding->extents[BLOCK] = slots->count / count;
    for (int d = 0; d < torus->dimension_count; d++)
        find_origin(embedding, d);
    return HIERTOPO_SUCCESS;
}

static bool is_whole_grid(const struct embedding *embedding)
{
    return embedding->grid.ndims > 0 && embedding->grid.ndims <= MOST_SIDES &&
           ht_grid_cell_count(&embedding->grid) == embedding->search->graph->vertex_count;
}

/* Where weights vary widely, the lightest edges pass for noise; so look again without weights. */
static int recognize(struct embedding *embedding)
{
    hiertopo_graph pattern = *embedding->search->graph;
    const size_t arcs = pattern.first[pattern.vertex_count];

    HT_TRY(HT_ALLOC(embedding->cells, pattern.vertex_count));
    HT_TRY(ht_recognize_grid(&pattern, &embedding->grid, embedding->cells));
    if (is_whole_grid(embedding))
        return HIERTOPO_SUCCESS;

    HT_TRY(HT_ALLOC(pattern.weights, arcs));
    for (size_t arc = 0; arc < arcs; arc++)
        pattern.weights[arc] = 1;
    pattern.total_weight = (int64_t)arcs / 2;
    pattern.sent = NULL;

    int status = ht_recognize_grid(&pattern, &embedding->grid, embedding->cells);
    free(pattern.weights);
    return status;
}

static int embed(struct embedding *embedding, int mapping[], bool *found)
{
    const hiertopo_graph *graph = embedding->search->graph;
    const size_t affordable = FINALIST_ARCS / (graph->first[graph->vertex_count] + 1) + 1;
    bool fills;

    HT_TRY(find_box(embedding, &fills));
    if (!fills)
        return HIERTOPO_SUCCESS;
    HT_TRY(recognize(embedding));
    if (!is_whole_grid(embedding))
        return HIERTOPO_SUCCESS;

    embedding->most_finalists = affordable < MOST_FINALISTS ? (int)affordable : MOST_FINALISTS;
    deal_side(embedding, 0, 0);
    *found = embedding->finalist_count > 0;
    return *found ? choose_finalist(embedding, mapping) : HIERTOPO_SUCCESS;
}

int ht_embed_grid(const struct ht_search *search, int mapping[], bool *found)
{
    struct embedding *embedding;

    *found = false;
    HT_TRY(HT_ALLOC(embedding, 1));
    embedding->search = search;
    embedding->torus = search->slots->links->tori;

    int status = embed(embedding, mapping, found);
    free(embedding->cells);
    free(embedding->hosts);
    free(embedding);
    return status;
}
