/* Ending a job in which one process cannot start. A script between the launcher and us may have
 * its own way to go on, so only the launcher's own child does that. */
#include "base/words.h"
#include "launch/launcher.h"
#include "launch/pmi.h"

#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Such as SCANCEL_BATCH, which would turn the signal on the job's script. */
static void forget_scancel_defaults(void)
{
    char **kept = environ;

    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "SCANCEL_", strlen("SCANCEL_")) != 0)
            *kept++ = *entry;
    *kept = NULL;
}

/* Tasks that fail outlive the signal, so their exit status stands if all do. Later ranks wait
 * longer and are spared the call by an earlier one's, or thousands would beset the controller. */
static void end_step(int rank)
{
    const long milliseconds = 1000 + lround(250 * log2(rank + 1.0));
    const struct timespec delay = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    char step[64];
    char *const words[] = {"scancel", "--quiet", "--signal=TERM", step, NULL};
    sigset_t signals;
    pid_t child;

    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    if (sigtimedwait(&signals, NULL, &delay) == SIGTERM)
        return;
    snprintf(step, sizeof step, "%s.%s", getenv("SLURM_JOB_ID"), getenv("SLURM_STEP_ID"));
    forget_scancel_defaults();
    if (posix_spawnp(&child, words[0], NULL, NULL, words, environ) == 0)
        waitpid(child, NULL, 0);
    else
        fputs("hiertopo: cannot run scancel to end the step; give srun --kill-on-bad-exit\n",
              stderr);
}

static bool is_task_of_step(void)
{
    return ht_getenv_count("SLURM_TASK_PID") == getpid() && getenv("SLURM_JOB_ID") &&
           getenv("SLURM_STEP_ID");
}

/* Both wait a second for the messages of all ranks that fail, which the end would cut off. */
void ht_launch_abort(int exit_status)
{
    const struct ht_launch launch = ht_launch_read();

    if (getenv("MPI_LOCALNRANKS") && ht_pmi_server() == getppid()) {
        sleep(1);
        ht_pmi_abort(exit_status);
    } else if (launch.size > 1 && launch.rank >= 0 && is_task_of_step()) {
        end_step(launch.rank);
    }
}
