#include "map/greedy/plan.h"

#include <hiertopo/map.h>
#include <math.h>

/* A shorter annealing does not earn its setting up. */
#define FEWEST_STAGES 8

struct ht_plan ht_plan_for(int effort)
{
    static const struct ht_plan plans[] = {
        /* trust, layouts, walks, exact_size, tries, seeds, annealings, stages, redivisions */
        [HIERTOPO_EFFORT_FAST] = {HT_TRUST_EVEN, 1, 1, 8, 1, 2, 1, 12, 0},
        [HIERTOPO_EFFORT_DEFAULT] = {HT_TRUST_COMPACT, 4, 1, 10, 2, 2, 1, 100, 3},
        [HIERTOPO_EFFORT_BEST] = {HT_TRUST_NONE, 16, 3, 12, 4, 3, 2, 400, 24},
    };

    return plans[effort];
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
