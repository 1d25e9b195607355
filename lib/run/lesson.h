/* The end of a bare `hiertopo run`, on rank 0: what the run teaches, and the line that says so. */
#ifndef HT_RUN_LESSON_H
#define HT_RUN_LESSON_H

#include "plan/store.h"

struct ht_learning_run {
    char store[PATH_MAX];
    struct ht_file_name command;
    bool is_usual_store;
    struct ht_identity identity;
    int64_t layout, setting; /* as the history has them */
    int changes;
    bool may_rest;       /* a plan was looked for, and the run is left as it is */
    int64_t survey_time; /* in nanoseconds */
};

/* For a run that is recorded. The recorder calls the second with each recording. */
void ht_lesson_expect(const struct ht_learning_run *given);
void ht_lesson_learn(const struct ht_measurement *now);

/* For a run that is not. It only has a length. */
void ht_lesson_rest(const struct ht_learning_run *given, struct ht_history *history);

#endif
