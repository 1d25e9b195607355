/* A hierarchy, as its queries and its collectives see it. */
#ifndef HT_COMM_HIER_HIER_H
#define HT_COMM_HIER_HIER_H

#include "comm/comm.h"
#include "traffic/collectives.h"
#include "tree/grouping.h"

#include <hiertopo/hier.h>
#include <hiertopo/machine.h>

#define HT_SCRATCH_SIZE (2 << 20)

/* A step of a collective: a `low`, or the last `up`. Levels that join nothing have no stage.
 *
 * Only a process whose `rank` is below `lanes` may go on to the next stage. Then each communicator
 * that it meets is complete: it has one process for each part of the group. */
struct ht_stage {
    MPI_Comm comm; /* borrowed */
    int level;
    struct ht_range parts; /* of the caller's group */
    int rank;              /* which of them holds the caller */
    int lanes;             /* the fewest parts that any group of the level has */
};

struct hiertopo_hier {
    struct ht_grouping *grouping;
    MPI_Comm all; /* private; by rank */
    MPI_Comm low[HT_MAX_HIER_LEVELS];
    MPI_Comm up[HT_MAX_HIER_LEVELS];
    int rank;
    int vrank;
    int size;

    /* For collectives. */
    int coll;          /* enum ht_coll; flat, if auto always would be */
    MPI_Comm messages; /* `all`, named apart so that tests can tell if a call is passed on */
    struct ht_stage stages[HT_MAX_HIER_LEVELS + 1]; /* innermost first */
    struct ht_stage *top;                           /* the last one, which has a single group */
    bool even;         /* at each level, so that all lanes are complete */
    int most_children; /* in any route */
    int *children;     /* so many for each segment in flight */
    /* By kind, the calls in a row that did not gain by learning the other ranks' sizes. */
    unsigned calls_in_vain[HT_COLLECTIVE_KINDS];

    /* NULL until a collective needs them. */
    char *scratch; /* HT_SCRATCH_SIZE bytes */
    int *counts;   /* both have one for each rank */
    int *displacements;
};

/* Collective; the status is agreed. Turns the argument `levels` into a grouping, which the caller
 * frees also on failure. */
int ht_levels_resolve(const struct ht_comm *comm, const char *text, struct ht_grouping **grouping);

/* Likewise for `auto`, on a machine that rank 0 has already. */
int ht_levels_of_machine(const struct ht_comm *comm, const hiertopo_machine *machine,
                         struct ht_grouping **grouping);

/* Collective; agreed. hiertopo_hier_comm() on an open communicator: `info` only goes on to MPI. */
int ht_hier_make(const struct ht_comm *comm, const char *levels, MPI_Info info,
                 hiertopo_hier **hier);

/* Local. Fills in what collectives need, once the communicators are there. */
int ht_stages_prepare(hiertopo_hier *hier);

#endif
