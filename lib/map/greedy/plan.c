#include "map/greedy/plan.h"

#include <hiertopo/map.h>
#include <math.h>

/* A shorter annealing does not earn its setting up. */
#define FEWEST_STAGES 8

static const struct ht_plan fast = {
    .trust = HT_TRUST_EVEN,
    .layouts = 1,
    .walks = 1,
    .exact_size = 8,
    .tries = 1,
    .seeds = 2,
    .annealings = 1,
    .stages = 12,
};

static const struct ht_plan normal = {
    .trust = HT_TRUST_COMPACT,
    .layouts = 6,
    .walks = 1,
    .exact_size = 10,
    .tries = 3,
    .seeds = 2,
    .annealings = 1,
    .stages = 110,
    .redivisions = 4,
};

static const struct ht_plan best = {
    .trust = HT_TRUST_NONE,
    .layouts = 32,
    .walks = 3,
    .exact_size = 12,
    .tries = 4,
    .seeds = 3,
    .annealings = 2,
    .stages = 600,
    .redivisions = 32,
    .minds_shapes = true,
};

struct ht_plan ht_plan_for(int effort)
{
    return effort == HIERTOPO_EFFORT_FAST ? fast : effort == HIERTOPO_EFFORT_BEST ? best : normal;
}

struct ht_plan ht_plan_share(struct ht_plan plan, double share)
{
    int all_stages = (int)(share * plan.annealings * plan.stages);

    plan.tries = 1 + (int)lround(share * (plan.tries - 1));
    plan.seeds = 1 + (int)lround(sqrt(share) * (plan.seeds - 1));
    plan.redivisions = (int)lround(share * plan.redivisions);
    plan.annealings = all_stages < FEWEST_STAGES ? 0 : (int)ceil(share * plan.annealings);
    plan.stages = plan.annealings ? all_stages / plan.annealings : 0;
    return plan;
}
