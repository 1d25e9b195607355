/* What findings are made of. */
#ifndef HT_PLAN_REPORT_EVIDENCE_H
#define HT_PLAN_REPORT_EVIDENCE_H

#include "plan/decide.h"
#include "plan/report/times.h"

struct ht_evidence {
    const hiertopo_graph *graph; /* of some traffic */
    const struct ht_run_times *times;
    int main_loop;

    const hiertopo_machine *machine; /* may be NULL, and then so is the plan */
    const struct ht_plan *plan;
    bool knows_latency;  /* between hosts: it is no guess */
    bool knows_bindings; /* the machine's are those of the run */

    const char *path; /* of the traffic, for commands */
    bool is_in_store; /* where `run` applies the plan unasked */
    int dropped;      /* the changes that measured slower, as ht_run_change */
};

#endif
