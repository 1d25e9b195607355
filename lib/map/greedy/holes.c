/* Laying out a grid of lines and rings with holes: missing edges, however close together, and
 * vertices that have none left. The axes through some vertex far from the holes give the sides.
 * From there, a vertex is placed once its placed arms leave it only one empty cell. A missing edge
 * can delay that, but not mislead it. The vertices that are left over fill the holes. */
#include "map/greedy/arms.h"

#include <string.h>

/* Origins to try: fewer in a dense graph, where the work for one grows with the squared degree. */
#define MOST_ORIGINS 64
#define ORIGIN_WORK 16384

/* So many origins that agree on the sides end the search. */
#define WITNESSES 3

#define MOST_DIMS 10
#define MOST_PASSES 16

/* The share of the vertices that must find a cell by their edges. */
#define LEAST_PLACED (7.0 / 8)

/* The lines through an origin, one after the other. */
struct axes {
    struct ht_grid grid;
    int origin[MOST_DIMS]; /* its coordinates */
    int *vertices;
    int vertex_count;
};

struct filling {
    const struct ht_grid *grid;
    int strides[HT_MAX_DIMS];
    int *cells;   /* the vertex in each, or HT_NOWHERE */
    int *cell_of; /* by vertex, likewise */
    int *votes;   /* by cell: from the arms of the vertex at hand; else 0 */
    int *arms;    /* 2 x ndims for each vertex; HT_NOWHERE ends them early */
    int *pending; /* placed vertices whose arms are yet to be tried */
    int pending_count, placed_count;
};

static int follow(const struct ht_arm_search *search, int from, int through, int line[],
                  bool *periodic)
{
    struct ht_cross cross;

    ht_find_cross(search, from, &cross);
    search->placed[line[0] = from] = true;
    return ht_follow_axis(search, cross, through, 1, line, periodic);
}

static void release(const struct ht_arm_search *search, const int vertices[], int count)
{
    for (int i = 0; i < count; i++)
        search->placed[vertices[i]] = false;
}

/* Adds the whole line through the origin and one of its arms. An open one is followed to its end,
 * and back from there. */
static bool add_axis(const struct ht_arm_search *search, int origin, int arm, struct axes *axes)
{
    const int d = axes->grid.ndims;
    int *line = axes->vertices + axes->vertex_count;
    int length = follow(search, origin, arm, line, &axes->grid.periods[d]);

    if (length > 0 && !axes->grid.periods[d]) {
        release(search, line, length);
        length = follow(search, line[length - 1], line[length - 2], line, &axes->grid.periods[d]);
    }
    axes->vertex_count += abs(length);
    axes->grid.dims[axes->grid.ndims++] = length;
    for (axes->origin[d] = 0; axes->origin[d] < length; axes->origin[d]++)
        if (line[axes->origin[d]] == origin)
            return true;
    return false;
}

/* Returns 0 if they make no grid that has a cell for most vertices. A hole can only shorten a line
 * or open a ring, so of two results the higher is right. */
static int64_t find_axes(struct ht_arm_search *search, int origin, struct axes *axes)
{
    const int count = search->graph->count;
    struct ht_cross cross;
    int64_t size = 1, rings = 0;

    axes->grid.ndims = axes->vertex_count = 0;
    search->unweighted = ht_weights_are_alike(search->graph, origin);
    ht_find_cross(search, origin, &cross);
    for (int i = 0; i < cross.count && size > 0; i++) {
        const int d = axes->grid.ndims;

        if (search->placed[cross.arms[i]])
            continue;
        if (d == MOST_DIMS || !add_axis(search, origin, cross.arms[i], axes) ||
            (size *= axes->grid.dims[d]) > count)
            size = 0;
        else
            rings += axes->grid.periods[d];
    }
    release(search, axes->vertices, axes->vertex_count);
    return (double)size >= LEAST_PLACED * count ? size * (MOST_DIMS + 1) + rings : 0;
}

/* One with the most cells and rings, or HT_NOWHERE. */
static int choose_origin(struct ht_arm_search *search, int degree, struct axes *axes)
{
    const int tries = 2 + ORIGIN_WORK / degree / degree;
    int best = HT_NOWHERE, witnesses = 0;
    int64_t most = 1;
    uint64_t random = 0;

    for (int i = 0; i < tries && i < MOST_ORIGINS && witnesses < WITNESSES; i++) {
        const int origin = ht_random_below(&random, search->graph->count);
        const int64_t score = find_axes(search, origin, axes);

        witnesses = score > most ? 1 : witnesses + (score == most);
        best = score > most ? origin : best;
        most = score > most ? score : most;
    }
    return best;
}

static void place(struct filling *filling, int v, int cell)
{
    filling->cells[cell] = v;
    filling->cell_of[v] = cell;
    filling->pending[filling->pending_count++] = v;
    filling->placed_count++;
}

static int *arms_of(const struct filling *filling, int v)
{
    return filling->arms + (size_t)v * 2 * (size_t)filling->grid->ndims;
}

/* Lists the empty cells next to one, and returns the end of that list. */
static int *list_empty(const struct filling *filling, int cell, int *list)
{
    const struct ht_grid *grid = filling->grid;

    for (int d = 0; d < grid->ndims; d++) {
        const int side = grid->dims[d], at = cell / filling->strides[d] % side;

        for (int to = at - 1; to <= at + 1; to += 2) {
            const int next = cell + ((to < 0 ? side - 1 : to % side) - at) * filling->strides[d];

            if ((grid->periods[d] || (to >= 0 && to < side)) && filling->cells[next] == HT_NOWHERE)
                *list++ = next;
        }
    }
    return list;
}

/* Places a vertex if one empty cell is next to more of its arms than any other, and to `least`. */
static void try_vertex(struct filling *filling, int v, int least)
{
    int choices[4 * MOST_DIMS * MOST_DIMS], *end = choices;
    int best = HT_NOWHERE, most = least - 1;
    const int *arms = arms_of(filling, v);

    if (filling->cell_of[v] != HT_NOWHERE)
        return;
    for (int i = 0; i < 2 * filling->grid->ndims && arms[i] != HT_NOWHERE; i++)
        if (filling->cell_of[arms[i]] != HT_NOWHERE)
            end = list_empty(filling, filling->cell_of[arms[i]], end);
    for (const int *cell = choices; cell < end; cell++) {
        if (++filling->votes[*cell] >= most)
            best = filling->votes[*cell] > most ? *cell : HT_NOWHERE;
        most = filling->votes[*cell] > most ? filling->votes[*cell] : most;
    }
    for (const int *cell = choices; cell < end; cell++)
        filling->votes[*cell] = 0;
    if (best != HT_NOWHERE)
        place(filling, v, best);
}

/* One arm alone may be a stray edge, so it counts only when nothing is left for two. */
static void spread(struct filling *filling, int count)
{
    for (int pass = 0, before = 0; pass < MOST_PASSES && filling->placed_count > before; pass++) {
        before = filling->placed_count;
        for (int v = 0; v <= count; v++) {
            while (filling->pending_count > 0) {
                const int *arms = arms_of(filling, filling->pending[--filling->pending_count]);

                for (int i = 0; i < 2 * filling->grid->ndims && arms[i] != HT_NOWHERE; i++)
                    try_vertex(filling, arms[i], 2);
            }
            if (v < count)
                try_vertex(filling, v, 1);
        }
    }
}

static void place_axes(struct filling *filling, const struct axes *axes)
{
    const int *vertex = axes->vertices;
    int origin = 0;

    for (int d = 0; d < axes->grid.ndims; d++)
        origin += axes->origin[d] * filling->strides[d];
    for (int d = 0; d < axes->grid.ndims; d++)
        for (int at = 0; at < axes->grid.dims[d]; at++, vertex++)
            if (filling->cell_of[*vertex] == HT_NOWHERE)
                place(filling, *vertex, origin + (at - axes->origin[d]) * filling->strides[d]);
}

static int start_filling(struct ht_arena *arena, const struct ht_arm_search *search,
                         struct filling *filling)
{
    const size_t count = (size_t)search->graph->count;
    const int width = 2 * filling->grid->ndims;
    struct ht_cross cross;

    if (HT_TAKE(arena, filling->cell_of, count) || HT_TAKE(arena, filling->votes, count) ||
        HT_TAKE(arena, filling->pending, count) ||
        HT_TAKE(arena, filling->arms, count * (size_t)width))
        return HIERTOPO_ERR_NOMEM;
    ht_grid_strides(filling->grid, filling->strides);
    for (int v = 0; v < search->graph->count; v++) {
        filling->cells[v] = filling->cell_of[v] = HT_NOWHERE;
        filling->votes[v] = 0;
        ht_find_cross(search, v, &cross);
        for (int i = 0; i < width; i++)
            arms_of(filling, v)[i] = i < cross.count ? cross.arms[i] : HT_NOWHERE;
    }
    return HIERTOPO_SUCCESS;
}

/* The highest degree, if that is common, as it is in a grid; else 0. */
static int inner_degree(const struct ht_subgraph *graph)
{
    int counts[HT_MAX_GRID_DEGREE + 1] = {0};

    for (int v = 0; v < graph->count; v++) {
        if (ht_degree(graph, v) > HT_MAX_GRID_DEGREE)
            return 0;
        counts[ht_degree(graph, v)]++;
    }
    for (int degree = HT_MAX_GRID_DEGREE, above = 0; degree > 2 && above <= graph->count / 64;
         above += counts[degree--])
        if (counts[degree] >= graph->count / 16 + 1)
            return degree;
    return 0;
}

int ht_lattice_find_with_holes(struct ht_arena arena, const struct ht_subgraph *graph,
                               struct ht_grid *grid, int cells[])
{
    const int degree = inner_degree(graph);
    struct ht_arm_search search;
    struct axes axes = {0};
    struct filling filling = {.grid = &axes.grid, .cells = cells};

    if (degree == 0)
        return HIERTOPO_SUCCESS;
    HT_TRY(ht_arm_search_take(&arena, graph, &search));
    HT_TRY(HT_TAKE(&arena, axes.vertices, (size_t)graph->count + MOST_DIMS + 1));

    const int origin = choose_origin(&search, degree, &axes);
    if (origin == HT_NOWHERE)
        return HIERTOPO_SUCCESS;
    find_axes(&search, origin, &axes);
    HT_TRY(start_filling(&arena, &search, &filling));
    place_axes(&filling, &axes);
    spread(&filling, graph->count);
    if (filling.placed_count < LEAST_PLACED * graph->count)
        return HIERTOPO_SUCCESS;

    for (int v = 0, cell = 0; v < graph->count; v++) {
        while (cell < graph->count && cells[cell] != HT_NOWHERE)
            cell++;
        if (filling.cell_of[v] == HT_NOWHERE)
            cells[cell] = v;
    }
    *grid = axes.grid;
    return HIERTOPO_SUCCESS;
}
