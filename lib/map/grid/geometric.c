/* Recursive coordinate bisection. It cuts between the slabs that the ideal pieces would form, not
 * through the middle, so that 9 groups get 3 x 3 squares. */
#include "base/alloc.h"
#include "map/grid/grid.h"

#include <math.h>
#include <string.h>

/* Stands in for a weight of 0, which we divide by. */
#define LEAST_WEIGHT 1e-20

/* A piece along one dimension. */
struct span {
    int dimension;
    int low;
    int high;
    double length; /* of a box with the same spread: a few stray cells hardly count */
    double slabs;  /* how many to cut it into, ideally */
};

struct work {
    const struct ht_grid *grid;
    const hiertopo_slots *slots;
    int tile_level;
    int tile_size;
    int shifts[HT_MAX_DIMS + 1]; /* where each coordinate's bits start in a packed cell */
    double weights[HT_MAX_DIMS];
    uint64_t *cells;    /* packed */
    int *layer_sizes;   /* one for each coordinate of the longest dimension */
    struct span *spans; /* one for each dimension; not on the stack of the recursion */
};

/* A dimension's bits in a packed cell. Passed by value, it stays in registers. */
struct field {
    int shift;
    uint64_t mask;
};

static struct field field_of(const struct work *work, int d)
{
    return (struct field){work->shifts[d],
                          (UINT64_C(1) << (work->shifts[d + 1] - work->shifts[d])) - 1};
}

static int coordinate(uint64_t cell, struct field field)
{
    return (int)(cell >> field.shift & field.mask);
}

static struct span measure_span(const struct work *work, const uint64_t cells[], int count, int d)
{
    struct field field = field_of(work, d);
    int origin = coordinate(cells[0], field);
    struct span span = {.dimension = d, .low = origin, .high = origin};
    int64_t sum = 0;
    double squares = 0;

    for (int i = 0; i < count; i++) {
        int x = coordinate(cells[i], field);

        span.low = x < span.low ? x : span.low;
        span.high = x > span.high ? x : span.high;
        sum += x - origin;
        squares += (double)(x - origin) * (x - origin);
    }
    span.length = sqrt(12 * (squares - (double)sum * (double)sum / count) / count + 1);
    return span;
}

/* The cut is lightest where the slabs are in proportion to length over weight, but there cannot be
 * less than one, or more than one for each layer. Finds the proportion by bisection. */
static void share_slabs(const struct work *work, int groups, struct span spans[], int count)
{
    double low = LEAST_WEIGHT / INT_MAX;
    double high = 1;

    spans[0].slabs = groups; /* if it is the only span */
    while (count > 1 && high > 1.001 * low) {
        double scale = sqrt(low * high);
        double product = 1;

        for (int i = 0; i < count; i++) {
            double layers = scale / work->weights[spans[i].dimension];
            double slabs = spans[i].length * (layers < 1 ? layers : 1);
            product *= spans[i].slabs = slabs > 1 ? slabs : 1;
        }
        *(product < groups ? &low : &high) = scale;
    }
}

static int by_slabs(const void *left, const void *right)
{
    const struct span *a = left;
    const struct span *b = right;

    if (a->slabs != b->slabs)
        return a->slabs > b->slabs ? -1 : 1;
    return a->dimension - b->dimension;
}

/* Moves the cells below a coordinate to the front, and counts them. */
static int move_below(uint64_t cells[], int count, struct field field, int bound)
{
    int below = 0;

    for (int i = 0; i < count; i++) {
        uint64_t cell = cells[i];

        cells[i] = cells[below];
        cells[below] = cell;
        below += coordinate(cell, field) < bound;
    }
    return below;
}

/* Moves the `wanted` lowest cells along the first span to the front. The layer that the cut runs
 * through is shared out along the next span, and so on. */
static void move_lowest(const struct work *work, uint64_t cells[], int count, int wanted,
                        const struct span *span)
{
    struct field field = field_of(work, span->dimension);
    int layer = span->low;

    memset(work->layer_sizes + layer, 0, (size_t)(span->high - layer + 1) * sizeof(int));
    for (int i = 0; i < count; i++)
        work->layer_sizes[coordinate(cells[i], field)]++;
    for (int left = wanted; left >= work->layer_sizes[layer]; layer++)
        left -= work->layer_sizes[layer];

    int below = move_below(cells, count, field, layer);
    if (below < wanted)
        move_lowest(work, cells + below, move_below(cells + below, count - below, field, layer + 1),
                    wanted - below, span + 1);
}

static int group_at(const struct work *work, int level, int tile)
{
    return ht_slots_path(work->slots, work->slots->order[tile * work->tile_size])[level];
}

/* Cuts the tiles [start, end), which several groups share, between two groups; returns where. */
static int bisect(const struct work *work, int level, int start, int end)
{
    int first_group = group_at(work, level, start);
    int groups = group_at(work, level, end - 1) - first_group + 1;
    struct span *spans = work->spans;
    int count = 0;

    for (int d = 0; d < work->grid->ndims; d++) {
        spans[count] = measure_span(work, work->cells + start, end - start, d);
        count += spans[count].low < spans[count].high;
    }
    share_slabs(work, groups, spans, count);
    qsort(spans, (size_t)count, sizeof *spans, by_slabs);

    double slabs = fmax(2, round(spans[0].slabs));
    int next_group = first_group + (int)round(groups * floor(slabs / 2) / slabs);
    int middle = start + 1;
    while (group_at(work, level, middle) < next_group)
        middle++;
    move_lowest(work, work->cells + start, end - start, middle - start, spans);
    return middle;
}

static void cut(const struct work *work, int level, int start, int end)
{
    while (level < work->tile_level &&
           group_at(work, level, start) == group_at(work, level, end - 1))
        level++;
    if (level == work->tile_level)
        return;

    int middle = bisect(work, level, start, end);
    cut(work, level, start, middle);
    cut(work, level, middle, end);
}

/* A side takes at most twice the bits that it adds to the number of cells, so 64 suffice. */
static void pack_cells(struct work *work)
{
    int count = 1;

    for (int d = 0; d < work->grid->ndims; d++) {
        int length = work->grid->dims[d];

        work->shifts[d + 1] = work->shifts[d] + 63 - __builtin_clzll(2 * (uint64_t)length - 1);
        for (int i = count; i < count * length; i++)
            work->cells[i] = work->cells[i - count] + (UINT64_C(1) << work->shifts[d]);
        count *= length;
    }
}

static void unpack_cells(const struct work *work, int count, int order[])
{
    for (int i = 0; i < count; i++) {
        order[i] = 0;
        for (int d = 0; d < work->grid->ndims; d++)
            order[i] =
                order[i] * work->grid->dims[d] + coordinate(work->cells[i], field_of(work, d));
    }
}

int ht_geometric_order(const struct ht_grid *tiles, const hiertopo_slots *slots, int tile_level,
                       int order[])
{
    int count = ht_grid_cell_count(tiles);
    struct span spans[HT_MAX_DIMS];
    struct work work = {tiles, slots, tile_level, .tile_size = slots->count / count,
                        .spans = spans};
    int longest = 1;
    int status = HIERTOPO_ERR_NOMEM;

    ht_grid_relative_weights(tiles, work.weights);
    for (int d = 0; d < tiles->ndims; d++) {
        work.weights[d] = fmax(work.weights[d], LEAST_WEIGHT);
        longest = tiles->dims[d] > longest ? tiles->dims[d] : longest;
    }
    if (!HT_ALLOC(work.layer_sizes, longest) && !HT_ALLOC(work.cells, count)) {
        pack_cells(&work);
        cut(&work, 0, 0, count);
        unpack_cells(&work, count, order);
        status = HIERTOPO_SUCCESS;
    }
    free(work.layer_sizes);
    free(work.cells);
    return status;
}
