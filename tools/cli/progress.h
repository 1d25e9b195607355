/* A line on the terminal that says what a long run is busy with. */
#ifndef HT_TOOLS_PROGRESS_H
#define HT_TOOLS_PROGRESS_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

struct ht_progress {
    bool running;
    const char *_Atomic stage; /* a static string; set it as the work goes on */
    pthread_t thread;
    sem_t stop;
};

/* Shows nothing unless standard error is a terminal, and nothing in the first second. */
void ht_progress_start(struct ht_progress *progress, const char *stage);

/* Wipes the line. May be called again, and on a progress that is all zero. */
void ht_progress_stop(struct ht_progress *progress);

#endif
