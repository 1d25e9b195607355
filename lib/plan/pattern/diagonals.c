#include "plan/pattern/diagonals.h"

#include <math.h>

/* -1, 0 or 1 on each axis, as the digits of a number in base 3. */
#define MOST_OFFSETS 243
_Static_assert(HT_MAX_FOUND_AXES == 5, "MOST_OFFSETS is 3 to that power");

/* The part of the bytes that diagonals must explain, to be worth their words. */
#define LEAST_SHARE 0.02

/* Beyond, single diagonals could be more than a pattern takes. */
#define MOST_AXES_FOR_SINGLES 3

struct tally {
    double roots, arcs; /* as in axes.c */
};

static double weight_of(struct tally tally)
{
    return tally.arcs > 0 ? pow(tally.roots / tally.arcs, 2) : 0;
}

static double explained_by(struct tally tally)
{
    return weight_of(tally) * tally.arcs;
}

/* -1 if the ranks are no neighbours. */
static int offset_between(const struct ht_pattern *grid, int from, int to)
{
    int offset = 0;

    for (int a = grid->axis_count - 1; a >= 0; a--) {
        const int size = grid->axes[a].size;
        int step = to % size - from % size;

        if (grid->axes[a].wraps && size > 2 && abs(step) == size - 1)
            step = step > 0 ? -1 : 1;
        if (abs(step) > 1)
            return -1;
        offset = 3 * offset + step + 1;
        from /= size;
        to /= size;
    }
    return offset;
}

/* Returns how many axes it crosses. Round an axis of size 2, an arc stands for two of half its
 * weight. */
static int describe(const struct ht_pattern *grid, int number, struct ht_offset *offset,
                    struct tally *tally)
{
    int crossed = 0, sign = 0;

    for (int a = 0; a < grid->axis_count; a++, number /= 3) {
        const struct ht_pattern_axis *axis = &grid->axes[a];
        const int step = number % 3 - 1;

        sign = sign ? sign : step;
        offset->along[a] = sign * step;
        crossed += step != 0;
        if (step != 0 && !axis->wraps)
            tally->arcs *= (axis->size - 1.0) / axis->size;
        else if (step != 0 && axis->size == 2)
            tally->roots *= sqrt(2);
    }
    return crossed;
}

void ht_diagonals_find(const struct ht_rows *rows, struct ht_pattern *grid)
{
    const hiertopo_graph *graph = rows->graph;
    const int count = (int)lround(pow(3, grid->axis_count));
    const double least = LEAST_SHARE * rows->weight;
    double roots[MOST_OFFSETS] = {0};
    struct tally all[2] = {{0}};
    double by_singles = 0, by_all = 0;

    for (const int *rank = rows->ranks; rank < rows->ranks + rows->count; rank++) {
        for (size_t arc = graph->first[*rank]; arc < graph->first[*rank + 1]; arc++) {
            const int number = offset_between(grid, *rank, graph->neighbors[arc]);

            if (number >= 0)
                roots[number] += sqrt((double)graph->weights[arc]);
        }
    }
    for (int number = 0; number < count / 2; number++) { /* each with its opposite */
        struct tally one = {roots[number] + roots[count - 1 - number], 2.0 * rows->count};
        struct ht_offset offset = {0};
        const int crossed = describe(grid, number, &offset, &one);

        if (crossed < 2 || crossed > 3)
            continue;
        all[crossed - 2].roots += one.roots;
        all[crossed - 2].arcs += one.arcs;
        if (grid->axis_count <= MOST_AXES_FOR_SINGLES && explained_by(one) >= least / 2) {
            offset.weight = weight_of(one);
            grid->diagonals[grid->diagonal_count++] = offset;
            by_singles += explained_by(one);
        }
    }
    by_all = explained_by(all[0]) + explained_by(all[1]);
    if (by_singles > by_all + least)
        return;
    grid->diagonal_count = 0;
    for (int i = 0; i < 2 && by_all >= least; i++)
        grid->all_diagonals[i] = weight_of(all[i]);
}
