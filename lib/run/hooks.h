/* What happens before and after an intercepted call. Inline, so that each wrapper keeps only what
 * concerns its kind of call. */
#ifndef HT_RUN_HOOKS_H
#define HT_RUN_HOOKS_H

#include "run/collectives/offer.h"
#include "run/faults.h"
#include "run/record/count.h"
#include "run/record/stopwatch.h"

struct ht_hooks {
    bool is_programs; /* a call within another is one of MPI's own */
    int code;         /* of a call that a hook has made */
};

HT_INLINE bool ht_hooks_are_on(enum ht_call_kind kind)
{
    return ht_tally_is_on() ||
           (kind == HT_CALL_COLLECTIVE && (ht_takes_collectives || ht_avoids_faults));
}

/* Whether a hook has made the call, so that it must not go on to MPI. */
HT_INLINE bool ht_hooks_before(struct ht_hooks *hooks, const struct ht_call *call)
{
    hooks->is_programs = !ht_run_stopwatch.is_running;
    if (hooks->is_programs)
        ht_stopwatch_start();
    if (call->kind != HT_CALL_COLLECTIVE || call->request)
        return false;
    return (hooks->is_programs && ht_takes_collectives && ht_offer_take(call, &hooks->code)) ||
           (ht_avoids_faults && ht_faults_avoid(call, &hooks->code));
}

/* Counting comes after the call, so that it overlaps the message's flight, and sees only arguments
 * that MPI has checked. */
HT_INLINE int ht_hooks_after(struct ht_hooks *hooks, const struct ht_call *call, int code)
{
    if (!hooks->is_programs)
        return code;
    if (call->kind != HT_CALL_OTHER && code == MPI_SUCCESS && ht_tally_is_on()) {
        struct ht_amounts amounts;

        ht_count(call, &amounts);
        ht_tally_add(&amounts, call->is_persistent ? call->request : NULL);
    }
    ht_stopwatch_stop();
    return code;
}

#endif
