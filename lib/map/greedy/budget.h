/* How hard to search. */
#ifndef HT_MAP_GREEDY_BUDGET_H
#define HT_MAP_GREEDY_BUDGET_H

#include <stdbool.h>

/* Which grids are mapped by their coordinates alone. */
enum ht_trust {
    HT_TRUST_NONE,
    HT_TRUST_COMPACT, /* rings, and even grids that fall into compact blocks */
    HT_TRUST_EVEN     /* also any even grid that is not skewed, on an even machine */
};

struct ht_budget {
    enum ht_trust trust;
    int layouts;       /* mappings of a grid by its coordinates */
    int walks;         /* down the whole tree */
    int exact_size;    /* the largest graph that is bisected by trying everything */
    int tries;         /* multilevel runs for each bisection */
    int seeds;         /* cuts grown on the coarsest graph of each */
    int stages;        /* of the annealing on each level */
    int rounds;        /* that improve clusters of parts, at most */
    double least_gain; /* the share of the cut that a round must promise */
    bool on_grid;      /* the graph is one */
    bool minds_shapes; /* tries which part suits a group of an odd shape; several times slower */
};

/* For an enum hiertopo_effort. */
struct ht_budget ht_budget_for(int effort);

/* The budget for a partition that deserves a share, from 0 to 1, of the work. */
struct ht_budget ht_budget_share(struct ht_budget budget, double share);

#endif
