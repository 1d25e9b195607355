/* Shares a run's lost time out among its causes, so that no second counts twice. Pure. */
#ifndef HT_PLAN_REPORT_COSTS_H
#define HT_PLAN_REPORT_COSTS_H

#include "plan/bindings.h"
#include "plan/report/evidence.h"

/* In seconds. */
struct ht_cost_of_run {
    double all, in_loop;
};

/* The parts of the time in transfer. */
struct ht_transfer_costs {
    struct ht_cost_of_run latency, bandwidth, unexplained;
    double in_memory; /* of the bandwidth: where no link is slower than a rank's own copying */
    double latency_stretch; /* the measured latency for each second that the model gives it */
};

struct ht_transfer_costs ht_transfer_costs(const struct ht_evidence *evidence);

/* What the ranks with one harm lose by taking turns on their processors. */
struct ht_crowding_cost {
    int ranks;
    double seconds;
    double busy; /* the most that any host's ranks used of those processors' time, from 0 to 1 */
};

int ht_crowding_cost(const struct ht_evidence *evidence, const int threads[],
                     const struct ht_rank_binding bindings[], enum ht_binding_harm harm,
                     struct ht_crowding_cost *cost);

#endif
