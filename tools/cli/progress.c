#include "cli/progress.h"

#include "base/log.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define WIDTH 40

/* Whether the time has run out before the order to stop. */
static bool wait_a_second(struct ht_progress *progress)
{
    struct timespec until;

    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    return sem_timedwait(&progress->stop, &until) != 0;
}

static void *show(void *argument)
{
    struct ht_progress *progress = argument;
    double start = ht_now();
    bool shown = false;

    for (; wait_a_second(progress); shown = true) {
        char line[WIDTH];

        snprintf(line, sizeof line, "%s: %.0f s", progress->stage, ht_now() - start);
        fprintf(stderr, "\r%-*s", WIDTH, line);
    }
    if (shown)
        fprintf(stderr, "\r%*s\r", WIDTH, "");
    return NULL;
}

void ht_progress_start(struct ht_progress *progress, const char *stage)
{
    progress->stage = stage;
    progress->running = isatty(STDERR_FILENO) && sem_init(&progress->stop, 0, 0) == 0 &&
                        pthread_create(&progress->thread, NULL, show, progress) == 0;
}

void ht_progress_stop(struct ht_progress *progress)
{
    if (!progress->running)
        return;
    sem_post(&progress->stop);
    pthread_join(progress->thread, NULL);
    sem_destroy(&progress->stop);
    progress->running = false;
}
