/* The searches, which swap units, and what they share. Each leaves the
 * units no worse than it found them, by its own measure. */
#ifndef HT_MAP_ROUTES_ANNEAL_H
#define HT_MAP_ROUTES_ANNEAL_H

#include "map/greedy/worker.h"
#include "map/routes/units.h"

/* What a search lowers. */
enum ht_goal {
    HT_BUSIEST,    /* the busiest link's time */
    HT_REST,       /* the others' times, while none grows past that */
    HT_TREE_HOPS,  /* bytes x links crossed, in a tree */
    HT_TORUS_HOPS, /* likewise within each torus */
    HT_CABLES      /* the time of a leaf's busiest cable */
};

struct ht_schedule {
    double work;      /* counted, not timed, so that results repeat; about a nanosecond each */
    double hot, cold; /* the first and last temperature, over that search's typical step */
};

/* For HT_TORUS_HOPS. */
int ht_shorten_routes(struct ht_search *search, struct ht_schedule schedule,
                      struct ht_units *units);

/* For the first three goals. Looks at the links of the first `tier_count` tiers, and at those of
 * the tori. */
int ht_balance_links(struct ht_search *search, enum ht_goal goal, int tier_count,
                     struct ht_schedule schedule, struct ht_units *units);

/* For HT_CABLES, without a torus. Swaps hosts of one leaf, which changes no link's load. */
int ht_spread_over_cables(struct ht_search *search, double work, struct ht_units *units);

#define HT_TOLERANCE_COUNT 1024

/* One annealing of the places [first, end). A search's own state starts with this. */
struct ht_annealer {
    struct ht_search *search;
    struct ht_units *units;
    int first, end;
    int64_t work;        /* what is left to the stage */
    double added, least; /* what the swaps have added to the energy: by now, and at `best` */
    int *best;           /* the unit at each place, from `first` */

    /* A swap is taken if it adds less than the temperature times one of these, drawn at random.
     * That is Metropolis's rule without an exponential for each swap. */
    float tolerances[HT_TOLERANCE_COUNT];
};

struct ht_annealing_method {
    int stage_count;
    double descent; /* the work of one more stage, which only descends, over that of the others */

    /* Returns what a typical swap adds to the energy. */
    double (*start_stage)(struct ht_annealer *annealer, int stage);

    /* Tries some swaps, and books their work and what they add. */
    void (*sweep)(struct ht_annealer *annealer, double temperature);

    /* Whether the sums that the swaps keep up equal a fresh count; for HT_ASSERT(). */
    bool (*is_in_step)(struct ht_annealer *annealer);
};

/* Leaves the units in the best order that a sweep has ended in, or that ht_keep_best() has seen. */
int ht_anneal_units(struct ht_annealer *annealer, const struct ht_annealing_method *method,
                    struct ht_schedule schedule);

void ht_keep_best(struct ht_annealer *annealer);

typedef float ht_floats __attribute__((vector_size(16), aligned(4), may_alias));
typedef int ht_ints __attribute__((vector_size(16), aligned(4), may_alias));
#define HT_LANES 4

/* Uses up some of 64 random bits, for a number in [0, bound). */
static inline int ht_draw(uint64_t *bits, int bound)
{
    __extension__ unsigned __int128 product = (unsigned __int128)*bits * (uint64_t)bound;

    *bits = (uint64_t)product;
    return (int)(product >> 64);
}

#endif
