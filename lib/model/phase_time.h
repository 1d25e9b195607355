/* How long the traffic of each phase takes.
 *
 * A round of messages takes as long as its busiest link. A call takes the sum of its rounds, and
 * the latencies of its longest chain of messages. A rank makes one call after another, and its
 * flows are one more. Other groups call at the same time, and may use the same links: so a phase
 * takes at least as long as its own busiest link, and the latencies. */
#ifndef HT_MODEL_PHASE_TIME_H
#define HT_MODEL_PHASE_TIME_H

#include "model/cables.h"
#include "model/traffic_loads.h"

/* In seconds. */
struct ht_phase_time {
    double all;
    double busiest_link;
    double latency;
    double long_messages; /* the bytes' time in those that need a handshake */
    double static_routes; /* what they would add to `all` */
};

struct ht_timer {
    double latency_weight; /* at first 1 */
    struct ht_router router;
    struct ht_cables cables;         /* of this phase */
    struct ht_loads loads;           /* of all phases so far */
    struct ht_load *before_phase;    /* by link */
    struct ht_slot_clock *clocks;    /* by slot */
    int *active, active_count;       /* the slots that take part in this round */
    double round_wait;               /* a latency that all wait for */
    double call_wait, call_seconds;  /* that of the call so far, and the time of its bytes */
    double remote_bytes, long_bytes; /* of the phase so far, between hosts */
    double messages;                 /* visited so far: a measure of the work */
};

/* Safe to free on failure too. A timer must not move. */
int ht_timer_create(const struct ht_links *links, struct ht_timer *timer);
void ht_timer_free(struct ht_timer *timer);

/* Show them a phase, and then end it. */
struct ht_visitors ht_timer_visitors(struct ht_timer *timer, const int mapping[],
                                     struct ht_sending sending);
struct ht_phase_time ht_timer_end_phase(struct ht_timer *timer);

#endif
