/* Graphs that every rank knows whole, so that each can work out what it must get. */
#ifndef TEST_REORDER_FIXTURE_H
#define TEST_REORDER_FIXTURE_H

#include "support/mpi_support.h"

#include <hiertopo/hiertopo.h>
#include <stdbool.h>

#define MAX_RANKS 64
#define MAX_EDGES 1024
#define TWO_BY_FOUR "pack:2 core:4 pu:1"

struct graph {
    bool unweighted;
    int count;
    struct edge {
        int source, destination, weight;
    } edges[MAX_EDGES];
};

/* How the ranks pass a graph. */
enum form {
    ADJACENT,
    OWN_EDGES,   /* the general form; each edge is given by its source */
    LAST_GIVES,  /* the last rank gives them all */
    DEALT_EDGES, /* edge e is given by rank e mod size */
    FORM_COUNT
};

void add_edge(struct graph *graph, int source, int destination, int weight);

/* The edges from v to v + size / 2. */
struct graph pairs(int size, int weight);
struct graph random_graph(uint64_t seed, int size, int edge_count);

/* The caller frees it. With a NULL key it is empty. */
MPI_Info info_with(const char *key, const char *value);

int reorder_graph(MPI_Comm comm, const struct graph *graph, enum form form, MPI_Info info,
                  int reorder, MPI_Comm *newcomm);

/* A reordered communicator, as seen through MPI alone. */
struct outcome {
    int size;
    int old_ranks[MAX_RANKS]; /* by new rank */
    hiertopo_reorder_report report;
};

/* Checks that each rank has its vertex's edges in the promised order, that a neighbor collective
 * delivers their data, and that the queries agree with MPI. */
struct outcome inspect(MPI_Comm comm, MPI_Comm newcomm, const struct graph *graph, enum form form);

/* reorder_graph() with one option, inspect(), and freeing the result. */
struct outcome reorder_and_inspect(MPI_Comm comm, const struct graph *graph, enum form form,
                                   const char *key, const char *value);

/* The weight of the edges between groups. `groups` has a letter for each old rank; a NULL outcome
 * stands for the old order. */
int64_t weight_between(const struct graph *graph, const struct outcome *outcome,
                       const char *groups);

bool kept_order(const struct outcome *outcome);
bool same_order(const struct outcome *a, const struct outcome *b);

#endif
