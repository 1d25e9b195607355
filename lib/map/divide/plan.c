#include "map/divide/plan.h"

#include "map/greedy/stencil.h"

/* Smaller tasks are quick at any effort. */
#define LEAST_HURRIED 1024

/* Everybody waits for the largest tasks, so there many quick tries stand in for a long one. */
int ht_effort_of_try(int effort, int count, int job_size)
{
    if (count < LEAST_HURRIED || count <= job_size / 3)
        return effort;
    return effort == HIERTOPO_EFFORT_BEST ? HIERTOPO_EFFORT_DEFAULT : HIERTOPO_EFFORT_FAST;
}

/* A cut does not see the levels below it, so it can miss a grid's best blocks, which take little
 * time to find. On other large graphs the scout would only hold everybody up. */
int ht_is_worth_scouting(const hiertopo_graph *graph, bool *worth)
{
    struct ht_subgraph copy;
    struct ht_stencil stencil;
    struct ht_arena arena;

    *worth = hiertopo_graph_vertex_count(graph) < LEAST_HURRIED;
    if (*worth)
        return HIERTOPO_SUCCESS;

    int status = ht_arena_open(&arena);
    if (status != HIERTOPO_SUCCESS)
        return status;

    const struct ht_arena empty = arena;
    status = ht_subgraph_import(&arena, graph, NULL, &copy);
    if (status == HIERTOPO_SUCCESS)
        status = ht_stencil_find(&arena, &copy, &stencil);
    *worth = status == HIERTOPO_SUCCESS && stencil.grid.ndims > 0;
    arena = empty;
    ht_arena_close(&arena);
    return status;
}
