/* What the runs of one command have shown: whether its plan gains, and whether its traffic has
 * changed. Pure. */
#ifndef HT_PLAN_HISTORY_H
#define HT_PLAN_HISTORY_H

#include "traffic/traffic.h"

/* What a run does otherwise than plain MPI, as bits. */
enum ht_run_change {
    HT_CHANGES_ORDER = 1,
    HT_CHANGES_COLLECTIVES = 2
};

#define HT_SKETCH_SIZE 64

/* Of a run, or of its start. Times are the ranks' means, in nanoseconds. */
struct ht_measurement {
    int64_t cut; /* after how many collectives on the world it ends; 0 for a whole run */
    int64_t in_mpi, in_all;
    int64_t messages; /* of the mean rank */
    int64_t habits;   /* bits for what any rank has done that limits how ranks may move */

    /* Random sums of all pairs' and collectives' bytes. Those of two runs are about as far apart as
     * their traffic. */
    int64_t sketch[HT_SKETCH_SIZE];
};

/* The sketches of a run's parts add up. */
void ht_sketch_add(const struct ht_traffic *part, int64_t sketch[HT_SKETCH_SIZE]);

/* Start with all zero. */
struct ht_history {
    struct ht_measurement plain; /* the last run without a change; none if it has no time */
    struct ht_measurement start; /* its last snapshot, if it went on to its end */
    int64_t layout;              /* a hash of which of its ranks shared a host */
    int64_t generation;          /* changes whenever earlier plans no longer hold */
    int64_t slow_runs;           /* in a row */
    int64_t slow_starts;         /* in a row, of runs that were not seen to end */
    int64_t rests;               /* how many more runs are left unrecorded */
    int64_t setting;             /* a hash of the hosts and options for which that holds */
    int64_t habits;              /* of all these runs */
    int64_t dropped;             /* the changes that measured slower */
};

enum ht_lesson {
    HT_NO_NEWS,
    HT_SLOW_START,   /* the end will tell */
    HT_LEARNED,      /* a plain run of new traffic: earlier plans no longer hold */
    HT_CONFIRMED,    /* a plain run like the last */
    HT_CHANGED,      /* a planned run of new traffic: the next must be plain */
    HT_NOT_COMPARED, /* its length or layout is not the plain run's */
    HT_COMPARED,
    HT_SUSPECT, /* slower, but it may be noise */
    HT_DROPPED
};

/* Where a planned run must take a snapshot, to be compared should it be killed; 0 for nowhere. */
int64_t ht_history_cut(const struct ht_history *history);

enum ht_lesson ht_history_add(struct ht_history *history, const struct ht_measurement *run,
                              int64_t layout, int changes);

/* The part of a run that recording it takes, where the survey takes so many nanoseconds. */
double ht_recording_cost(const struct ht_measurement *run, int64_t survey_time);

/* After a run for which no plan was found. Where recording it was costly, the next few runs in that
 * setting are left alone. */
void ht_history_consider_rest(struct ht_history *history, const struct ht_measurement *run,
                              int64_t survey_time, int64_t setting);

/* Whether an unrecorded run that took so many nanoseconds has likely done other work. */
bool ht_history_is_surprised(const struct ht_history *history, int64_t length);

#endif
