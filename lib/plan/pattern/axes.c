/* An axis lies between two divisors of the number of ranks: its stride, and the span of one line.
 * One pass over the arcs sums them up for all such pairs, and dynamic programming then finds the
 * best chain of divisors. An axis with P pairs explains (sum of sqrt(bytes))^2 / P: all their bytes
 * if these are equal, and the fewer the more they differ. */
#include "plan/pattern/axes.h"

#include "base/alloc.h"

#include <math.h>

/* The part of the bytes that one more axis must explain. */
#define LEAST_GAIN 1e-4

/* What a step of a butterfly that is only noise may add to the bytes that a grid explains. */
#define MOST_OF_BUTTERFLY 0.06

/* The square roots of the weights of the arcs within a span. */
struct sums {
    double adjacent, wrapping;
    double by_gcd; /* those whose length has the stride as its gcd with the number of ranks */
};

struct choice {
    struct ht_pattern_axis axis;
    double explained; /* by it and the faster ones */
    int stride;       /* as an index */
};

struct search {
    const struct ht_rows *rows;
    int ranks, count;
    int *divisors;  /* ascending */
    int *gcd_index; /* of each distance */
    struct sums *sums;
    struct choice *choices;
};

static struct sums *sums_of(const struct search *search, int stride, int span)
{
    return &search->sums[stride * search->count + span];
}

/* The slowest of so many axes that fill a span. */
static struct choice *choice_of(const struct search *search, int axes, int span)
{
    return &search->choices[(axes - 1) * search->count + span];
}

static void free_search(struct search *search)
{
    free(search->divisors);
    free(search->gcd_index);
    free(search->sums);
    free(search->choices);
}

static int open_search(struct search *search)
{
    size_t capacity = 0;

    HT_TRY(HT_ALLOC(search->gcd_index, search->ranks + 1));
    for (int divisor = 1; divisor <= search->ranks; divisor++) {
        if (search->ranks % divisor != 0)
            continue;
        HT_TRY(HT_RESERVE(search->divisors, capacity, search->count + 1));
        for (int64_t multiple = divisor; multiple <= search->ranks; multiple += divisor)
            search->gcd_index[multiple] = search->count;
        search->divisors[search->count++] = divisor;
    }
    HT_TRY(HT_ALLOC(search->sums, search->count * search->count));
    return HT_ALLOC(search->choices, HT_MAX_FOUND_AXES * search->count);
}

static void add_row(const struct search *search, int rank, int span)
{
    const hiertopo_graph *graph = search->rows->graph;
    const int length = search->divisors[span];
    const int first = rank / length * length;

    for (size_t arc = graph->first[rank];
         arc < graph->first[rank + 1] && graph->neighbors[arc] < first + length; arc++) {
        if (graph->neighbors[arc] < first)
            continue;

        const int distance = abs(graph->neighbors[arc] - rank);
        const int forth = search->gcd_index[distance], back = search->gcd_index[length - distance];
        const double root = sqrt((double)graph->weights[arc]);

        sums_of(search, forth, span)->by_gcd += root;
        if (search->divisors[forth] == distance)
            sums_of(search, forth, span)->adjacent += root;
        if (search->divisors[back] == length - distance)
            sums_of(search, back, span)->wrapping += root;
    }
}

/* The axis has so many arcs from a mean row. Of equals, the first stays. */
static void offer(const struct search *search, struct ht_pattern_axis axis, double roots,
                  double arcs, struct choice *best)
{
    const double mean = roots / (arcs * search->rows->count);

    if (best->axis.size > 0 && roots * mean <= best->explained * (1 + 1e-9))
        return;
    axis.weight = mean * mean * (axis.is_all_to_all ? axis.size : 1);
    *best = (struct choice){.axis = axis, .explained = roots * mean};
}

static struct choice best_axis(const struct search *search, int stride, int span, bool is_mixed)
{
    const int size = search->divisors[span] / search->divisors[stride];
    const struct sums *sums = sums_of(search, stride, span);
    struct choice best = {0};
    double all = 0;

    offer(search, (struct ht_pattern_axis){.size = size}, sums->adjacent, 2.0 * (size - 1) / size,
          &best);
    if (size > 2)
        offer(search, (struct ht_pattern_axis){.size = size, .wraps = true},
              sums->adjacent + sums->wrapping, 2, &best);
    for (int gcd = stride; is_mixed && gcd < span; gcd++)
        if (search->divisors[gcd] % search->divisors[stride] == 0)
            all += sums_of(search, gcd, span)->by_gcd;
    if (is_mixed && size > 3)
        offer(search, (struct ht_pattern_axis){.size = size, .is_all_to_all = true}, all, size - 1,
              &best);
    best.stride = stride;
    return best;
}

/* Tries the axis after each chain that ends at its stride. */
static void extend_chains(const struct search *search, struct choice last, int span)
{
    for (int axes = 2; axes <= HT_MAX_FOUND_AXES; axes++) {
        const struct choice *before = choice_of(search, axes - 1, last.stride);
        struct choice *best = choice_of(search, axes, span);
        const double explained = before->explained + last.explained;

        if (before->axis.size > 0 && (best->axis.size == 0 || explained > best->explained))
            *best = (struct choice){last.axis, explained, last.stride};
    }
}

static void fill_choices(const struct search *search, bool is_mixed)
{
    memset(search->choices, 0, HT_MAX_FOUND_AXES * (size_t)search->count * sizeof *search->choices);
    for (int span = 1; span < search->count; span++) {
        *choice_of(search, 1, span) = best_axis(search, 0, span, is_mixed);
        for (int stride = 1; stride < span; stride++)
            if (search->divisors[span] % search->divisors[stride] == 0)
                extend_chains(search, best_axis(search, stride, span, is_mixed), span);
    }
}

struct chain {
    struct ht_pattern grid;
    double explained;
    int halvings; /* axes of size 2 */
};

static struct chain chain_of(const struct search *search, int axes)
{
    struct chain chain = {.grid = {.kind = HT_PATTERN_GRID, .axis_count = axes},
                          .explained = choice_of(search, axes, search->count - 1)->explained};

    for (int a = 0, span = search->count - 1; a < axes; a++) {
        const struct choice *choice = choice_of(search, axes - a, span);

        chain.grid.axes[a] = choice->axis;
        chain.halvings += choice->axis.size == 2;
        span = choice->stride;
    }
    return chain;
}

/* A reduction's butterfly lies along axes of size 2, so in noisy traffic these must explain more.
 */
static struct ht_pattern best_chain(const struct search *search, bool is_mixed)
{
    const double all = search->rows->weight;

    fill_choices(search, is_mixed);

    struct chain best = chain_of(search, 1);
    for (int axes = 2; axes <= HT_MAX_FOUND_AXES; axes++) {
        const struct chain next = chain_of(search, axes);
        const double noise = fmin(all - next.explained, MOST_OF_BUTTERFLY * next.explained);
        const int doubtful = !is_mixed && next.halvings > best.halvings;

        if (next.explained > best.explained + fmax(LEAST_GAIN * all, doubtful * noise))
            best = next;
    }
    return best.grid;
}

int ht_axes_find(const struct ht_rows *rows, struct ht_pattern *halo, struct ht_pattern *mixed)
{
    HT_AUTO(free_search) struct search search = {.rows = rows, .ranks = rows->graph->vertex_count};

    HT_TRY(open_search(&search));
    for (int i = 0; i < rows->count; i++)
        for (int span = 1; span < search.count; span++)
            add_row(&search, rows->ranks[i], span);
    *halo = best_chain(&search, false);
    *mixed = best_chain(&search, true);
    return HIERTOPO_SUCCESS;
}
