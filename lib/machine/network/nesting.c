#include "machine/network/nesting.h"

#include "base/alloc.h"

/* Where a row lies in the box around the job's part of its torus. */
struct inset {
    int offsets[HT_MAX_TORUS_DIMENSIONS];
    int sides[HT_MAX_TORUS_DIMENSIONS];
};

/* A row, seen along one dimension. */
struct mark {
    int torus;
    int coordinate;
    int row;
};

static int compare_marks(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;

    return a->torus != b->torus ? a->torus - b->torus : a->coordinate - b->coordinate;
}

/* The shortest arc that holds one torus's sorted marks leaves out the widest gap between them. */
static void fit_arc(const struct mark marks[], int count, int circle, int dimension,
                    struct inset insets[])
{
    int start = marks[0].coordinate;
    int side = marks[count - 1].coordinate - start + 1;

    for (int i = 1; i < count; i++) {
        int other_way = circle - (marks[i].coordinate - marks[i - 1].coordinate) + 1;
        if (other_way < side) {
            start = marks[i].coordinate;
            side = other_way;
        }
    }
    for (int i = 0; i < count; i++) {
        int offset = marks[i].coordinate - start;
        insets[marks[i].row].offsets[dimension] = offset < 0 ? offset + circle : offset;
        insets[marks[i].row].sides[dimension] = side;
    }
}

static void fit_dimension(const int leaves[], const struct ht_fabric *fabric, int dimension,
                          struct mark marks[], struct inset insets[])
{
    int count = fabric->row_count;

    for (int row = 0; row < count; row++) {
        int coordinate = fabric->coordinates[(size_t)row * fabric->dimension_count + dimension];
        marks[row] = (struct mark){leaves[row], coordinate, row};
    }
    qsort(marks, (size_t)count, sizeof *marks, compare_marks);

    for (int first = 0, end = 0; first < count; first = end) {
        int circle =
            fabric->lengths[(size_t)marks[first].row * fabric->dimension_count + dimension];

        while (end < count && marks[end].torus == marks[first].torus)
            end++;
        fit_arc(marks + first, end - first, circle, dimension, insets);
    }
}

static int fit_boxes(const int leaves[], const struct ht_fabric *fabric, struct inset insets[])
{
    struct mark *marks;
    int status = HT_ALLOC(marks, fabric->row_count);

    for (int d = 0; status == HIERTOPO_SUCCESS && d < fabric->dimension_count; d++)
        fit_dimension(leaves, fabric, d, marks, insets);
    free(marks);
    return status;
}

/* Notes which half holds the row, 0 or 1, at up to `most` halvings; returns how many it took. */
static int halve(struct inset box, int most, int halves[])
{
    for (int count = 0; count < most; count++) {
        int longest = 0;
        for (int d = 1; d < HT_MAX_TORUS_DIMENSIONS; d++)
            if (box.sides[d] >= box.sides[longest])
                longest = d;
        if (box.sides[longest] <= 1)
            return count;

        int lower = (box.sides[longest] + 1) / 2;
        halves[count] = box.offsets[longest] >= lower;
        box.offsets[longest] -= halves[count] ? lower : 0;
        box.sides[longest] = halves[count] ? box.sides[longest] - lower : lower;
    }
    return most;
}

/* `insets` is NULL where there is no torus. */
static int fill_ids(const struct inset insets[], struct ht_fabric *fabric)
{
    int switch_levels = fabric->switch_levels;
    int halvings = 0;

    for (int row = 0; insets && row < fabric->row_count; row++) {
        int halves[HT_MAX_FABRIC_LEVELS];
        int count = halve(insets[row], HT_MAX_FABRIC_LEVELS - switch_levels, halves);
        halvings = count > halvings ? count : halvings;
    }
    fabric->level_count = switch_levels + halvings;

    int status = HT_ALLOC(fabric->ids, (size_t)fabric->row_count * fabric->level_count);
    for (int row = 0; status == HIERTOPO_SUCCESS && row < fabric->row_count; row++) {
        int *ids = fabric->ids + (size_t)row * fabric->level_count;

        for (int level = 0; level < switch_levels; level++)
            ids[switch_levels - 1 - level] = fabric->switches[(size_t)row * switch_levels + level];
        if (insets)
            halve(insets[row], halvings, ids + switch_levels);
    }
    return status;
}

int ht_fabric_nest(const int leaves[], struct ht_fabric *fabric)
{
    struct inset *insets;

    if (fabric->dimension_count == 0)
        return fill_ids(NULL, fabric);

    int status = HT_ALLOC(insets, fabric->row_count);
    if (status == HIERTOPO_SUCCESS)
        status = fit_boxes(leaves, fabric, insets);
    if (status == HIERTOPO_SUCCESS)
        status = fill_ids(insets, fabric);
    free(insets);
    return status;
}
