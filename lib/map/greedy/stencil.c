/* The graph is laid out as a grid as it is, or repaired, or around its holes, or without its light
 * edges. Each dimension then gets the mean weight that a cut across it meets, diagonal edges
 * included.
 *
 * A grid is any product of lines, rings and cliques, in any numbering. Diagonal edges must be
 * lighter than the straight ones, unless all weights are equal. Only lines and rings are repaired,
 * and stray edges that touch each other can hide a grid, which is then searched like any graph. */
#include "map/greedy/stencil.h"

#include <math.h>
#include <stdlib.h>

/* The heaviest edge along a dimension over the mean, in an even grid. */
#define UNEVENNESS 1.1

/* In an even grid, the weight between cells that are not adjacent, and that of vertices in no cell,
 * over the weight of the lightest dimension. */
#define STRAY_WEIGHT (1.0 / 32)

/* The share of the vertices that may be in no cell. */
#define OUTSIDERS (1.0 / 8)

/* Geometric cuts are reliable where no dimension weighs more than this times another. */
#define SKEW 2

/* The grid's weights are fractions of this, so that those of all its edges add up to an int64_t. */
#define FULL_WEIGHT (1 << 20)

/* They are rounded to so many bits, so that noise breaks no tie. */
#define WEIGHT_PRECISION 7

#define NO_CELL UINT64_MAX

/* A dimension's bits in a vertex's coordinates, and the edges that run along it. */
struct axis {
    int shift;
    uint64_t mask;
    double crossing;            /* weight x steps, of all edges */
    int64_t straight, heaviest; /* the sum and the largest weight of those along this axis only */
    int64_t joints;             /* how many of those join adjacent cells */
};

struct survey {
    const struct ht_grid *grid;
    struct axis axes[HT_MAX_DIMS];
    int64_t stray, diagonal; /* weights */
    int64_t far;             /* the part of `stray` that runs along one axis, as in a clique */
};

/* A side takes less than twice the bits that it adds to the number of cells, so 64 suffice. */
static void pack_coordinates(const struct ht_grid *grid, int count, const int cells[],
                             struct axis axes[], uint64_t coordinates[])
{
    uint64_t packed = 0;

    for (int d = 0, shift = 0; d < grid->ndims; d++) {
        int bits = 32 - __builtin_clz((unsigned)grid->dims[d] - 1);
        axes[d] = (struct axis){.shift = shift, .mask = ((UINT64_C(1) << bits) - 1) << shift};
        shift += bits;
    }
    for (int cell = 0; cell < count; cell++) {
        int d = grid->ndims - 1;
        coordinates[cells[cell]] = packed;
        for (; d > 0 && (int)((packed & axes[d].mask) >> axes[d].shift) == grid->dims[d] - 1; d--)
            packed &= ~axes[d].mask;
        packed += UINT64_C(1) << axes[d].shift;
    }
}

static void add_edge(struct survey *survey, uint64_t a, uint64_t b, int64_t weight)
{
    const struct ht_grid *grid = survey->grid;
    bool adjacent = true, straight = false;

    for (int d = 0; d < grid->ndims && !straight; d++) {
        struct axis *axis = &survey->axes[d];
        if (!((a ^ b) & axis->mask))
            continue;

        int steps =
            abs((int)((a & axis->mask) >> axis->shift) - (int)((b & axis->mask) >> axis->shift));
        if (grid->periods[d] && steps > grid->dims[d] / 2)
            steps = grid->dims[d] - steps;
        adjacent &= steps == 1;
        axis->crossing += (double)weight * steps;
        straight = !((a ^ b) & ~axis->mask);
        if (straight && adjacent) {
            axis->straight += weight;
            axis->joints++;
            axis->heaviest = weight > axis->heaviest ? weight : axis->heaviest;
        }
    }
    survey->far += straight && !adjacent ? weight : 0;
    if (!adjacent)
        survey->stray += weight;
    else if (!straight)
        survey->diagonal += weight;
}

static void add_edges(struct survey *survey, const hiertopo_graph *input,
                      const uint64_t coordinates[], int64_t floor)
{
    for (int v = 0; v < input->vertex_count; v++) {
        for (size_t arc = input->first[v]; arc < input->first[v + 1] && input->neighbors[arc] < v;
             arc++) {
            if (input->weights[arc] < floor)
                continue;

            uint64_t a = coordinates[v], b = coordinates[input->neighbors[arc]];
            if (a == NO_CELL || b == NO_CELL)
                survey->stray += input->weights[arc];
            else
                add_edge(survey, a, b, input->weights[arc]);
        }
    }
}

static int64_t grid_weight(double fraction)
{
    int exponent;
    double digits = round(ldexp(frexp(fraction, &exponent), WEIGHT_PRECISION));

    return (int64_t)ceil(ldexp(digits, exponent - WEIGHT_PRECISION) * FULL_WEIGHT);
}

static void weigh(struct survey *survey, struct ht_stencil *stencil)
{
    struct ht_grid *grid = &stencil->grid;
    double heaviest = 0, lightest = INFINITY;

    stencil->even = true;
    for (struct axis *axis = survey->axes; axis < survey->axes + grid->ndims; axis++) {
        double joints = fmax(1, (double)axis->joints);

        stencil->even &= (double)axis->heaviest <= UNEVENNESS * (double)axis->straight / joints;
        lightest = fmin(lightest, (double)axis->straight);
        axis->crossing = fmax(1, axis->crossing) / joints;
        heaviest = fmax(heaviest, axis->crossing);
    }
    stencil->strays = (double)(survey->stray - survey->far) / fmax(1, lightest);
    stencil->even &= (double)survey->stray <= STRAY_WEIGHT * lightest;
    stencil->diagonal = (double)survey->diagonal > STRAY_WEIGHT * lightest;
    for (int d = 0; d < grid->ndims; d++) {
        grid->weights[d] = grid_weight(survey->axes[d].crossing / heaviest);
        stencil->skewed |= grid->weights[d] * SKEW < FULL_WEIGHT;
    }
}

/* Weighs the dimensions, if any, by the edges from `floor` up. */
static int survey_grid(struct ht_arena arena, const hiertopo_graph *input, int64_t floor,
                       struct ht_stencil *stencil)
{
    struct survey survey = {.grid = &stencil->grid};
    const int count = ht_grid_cell_count(&stencil->grid);
    uint64_t *coordinates;

    if (stencil->grid.ndims == 0)
        return HIERTOPO_SUCCESS;
    HT_TRY(HT_TAKE(&arena, coordinates, input->vertex_count));
    pack_coordinates(&stencil->grid, count, stencil->cells, survey.axes, coordinates);
    for (int i = count; i < input->vertex_count; i++)
        coordinates[stencil->cells[i]] = NO_CELL;
    add_edges(&survey, input, coordinates, floor);
    weigh(&survey, stencil);
    return HIERTOPO_SUCCESS;
}

static void name_cells(struct ht_stencil *stencil, const struct ht_subgraph *graph, int count)
{
    for (int i = 0; stencil->grid.ndims > 0 && i < count; i++)
        stencil->cells[i] = graph->name[i < graph->count ? stencil->cells[i] : i];
}

/* What the graph is measured against: the input's edges from `floor` up. */
struct source {
    const hiertopo_graph *input;
    int64_t floor;
    bool has_noise; /* an allreduce would pass for a hypercube with holes */
};

/* Takes the trial's grid if it is the first to be found, or an even one. */
static void adopt(struct ht_stencil trial, int count, struct ht_stencil *stencil)
{
    if (trial.even || (trial.grid.ndims > 0 && stencil->grid.ndims == 0)) {
        trial.cells = memcpy(stencil->cells, trial.cells, (size_t)count * sizeof *trial.cells);
        *stencil = trial;
    }
}

/* Here and elsewhere, the arena is a copy, so that all is released on return. */
static int try_holes(struct ht_arena arena, struct source source, struct ht_subgraph graph,
                     struct ht_stencil *stencil)
{
    struct ht_stencil trial = {0};

    if (source.has_noise || (stencil->grid.ndims > 0 && stencil->strays <= STRAY_WEIGHT))
        return HIERTOPO_SUCCESS;
    graph.count = source.input->vertex_count;
    HT_TRY(HT_TAKE(&arena, trial.cells, graph.count));
    HT_TRY(ht_lattice_find_with_holes(arena, &graph, &trial.grid, trial.cells));
    name_cells(&trial, &graph, graph.count);
    HT_TRY(survey_grid(arena, source.input, source.floor, &trial));
    if (trial.strays < 1) /* else it has found a grid of the light edges only */
        adopt(trial, graph.count, stencil);
    return HIERTOPO_SUCCESS;
}

/* Repairs can take the last edges from a vertex beside a hole, so there they come second. */
static int lay_out(struct ht_arena arena, struct source source, const struct ht_subgraph *graph,
                   struct ht_stencil *stencil)
{
    const struct ht_arena before = arena;
    struct ht_subgraph repaired = *graph;

    HT_TRY(ht_lattice_find(&arena, graph, &stencil->grid, stencil->cells));
    for (enum ht_adding adding = 0;
         adding <= HT_ADD_NOWHERE && stencil->grid.ndims == 0 && repaired.count > 0; adding++) {
        arena = before;
        HT_TRY(ht_repair_grid(&arena, graph, adding, &repaired));
        if (repaired.count >= (1 - OUTSIDERS) * graph->count)
            HT_TRY(ht_lattice_find(&arena, &repaired, &stencil->grid, stencil->cells));
    }
    name_cells(stencil, &repaired, graph->count);
    HT_TRY(survey_grid(arena, source.input, source.floor, stencil));
    HT_TRY(try_holes(arena, source, *graph, stencil));
    return repaired.count > 0 && ht_arc_count(&repaired) != ht_arc_count(graph)
               ? try_holes(arena, source, repaired, stencil)
               : HIERTOPO_SUCCESS;
}

/* Tries the edges above a gap. */
static int try_gap(struct ht_arena arena, const hiertopo_graph *input, const struct ht_gaps *gaps,
                   int gap, struct ht_stencil *stencil)
{
    const struct source source = {input, gaps->at[gap < gaps->noise ? gap : gaps->noise].floor,
                                  gap < gaps->noise};
    struct ht_stencil trial = {0};
    struct ht_subgraph graph;

    HT_TRY(HT_TAKE(&arena, trial.cells, input->vertex_count));
    HT_TRY(ht_subgraph_import(&arena, input, gaps->at[gap].floor, NULL, &graph));
    HT_TRY(lay_out(arena, source, &graph, &trial));
    adopt(trial, graph.count, stencil);
    return HIERTOPO_SUCCESS;
}

int ht_stencil_find(struct ht_arena arena, const hiertopo_graph *input, const struct ht_gaps *gaps,
                    const struct ht_subgraph *graph, struct ht_stencil *stencil)
{
    HT_TRY(
        lay_out(arena, (struct source){input, gaps->at[gaps->noise].floor, false}, graph, stencil));

    /* More may be noise than seems so; or less, as where a whole dimension is very light. */
    for (int gap = gaps->count - 1; gap >= 0 && !stencil->even; gap--)
        if (gap != gaps->noise)
            HT_TRY(try_gap(arena, input, gaps, gap, stencil));
    return HIERTOPO_SUCCESS;
}

int ht_recognize_grid(const hiertopo_graph *input, struct ht_grid *grid, int cells[])
{
    struct ht_subgraph graph;
    struct ht_stencil stencil = {0};
    struct ht_arena arena;
    struct ht_gaps gaps;

    ht_gaps_find(input, &gaps);
    HT_TRY(ht_arena_open(&arena));
    int status = ht_subgraph_import(&arena, input, gaps.at[gaps.noise].floor, NULL, &graph);
    if (status == HIERTOPO_SUCCESS)
        status = HT_TAKE(&arena, stencil.cells, graph.count);
    if (status == HIERTOPO_SUCCESS)
        status = ht_stencil_find(arena, input, &gaps, &graph, &stencil);
    *grid = stencil.grid;
    if (status == HIERTOPO_SUCCESS && cells && grid->ndims > 0)
        memcpy(cells, stencil.cells, (size_t)ht_grid_cell_count(grid) * sizeof *cells);
    ht_arena_close(&arena);
    return status;
}
