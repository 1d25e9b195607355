#include "map/greedy/budget.h"

#include <hiertopo/map.h>
#include <math.h>

/* A shorter annealing does not earn its setting up. */
#define FEWEST_STAGES 8

static const struct ht_budget fast = {
    .trust = HT_TRUST_EVEN,
    .layouts = 1,
    .walks = 1,
    .exact_size = 8,
    .tries = 1,
    .seeds = 2,
    .stages = 12,
};

static const struct ht_budget normal = {
    .trust = HT_TRUST_COMPACT,
    .layouts = 4,
    .walks = 1,
    .exact_size = 10,
    .tries = 1,
    .seeds = 3,
    .stages = 16,
    .rounds = 8,
    .least_gain = 0.0055,
};

static const struct ht_budget best = {
    .trust = HT_TRUST_NONE,
    .layouts = 32,
    .walks = 3,
    .exact_size = 12,
    .tries = 4,
    .seeds = 3,
    .stages = 100,
    .rounds = 32,
    .minds_shapes = true,
};

struct ht_budget ht_budget_for(int effort)
{
    return effort == HIERTOPO_EFFORT_FAST ? fast : effort == HIERTOPO_EFFORT_BEST ? best : normal;
}

struct ht_budget ht_budget_share(struct ht_budget budget, double share)
{
    int stages = (int)(share * budget.stages);

    budget.tries = 1 + (int)lround(share * (budget.tries - 1));
    budget.seeds = 1 + (int)lround(sqrt(share) * (budget.seeds - 1));
    budget.stages = stages < FEWEST_STAGES ? 0 : stages;
    budget.rounds = (int)ceil(share * budget.rounds);
    budget.least_gain /= share > 0 ? share : 1;
    return budget;
}
