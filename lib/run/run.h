/* What `hiertopo run` does within the program's MPI_Init. */
#ifndef HT_RUN_RUN_H
#define HT_RUN_RUN_H

#include "run/record/record.h"

#include <limits.h>

/* The command's flags. Plain data, since rank 0's govern; a path that is not given is empty. */
struct ht_run_flags {
    char traffic[PATH_MAX];
    char record[PATH_MAX];
    bool collectives;
    bool learns;
    bool dry_run;
    double min_gain;    /* in percent */
    double wait;        /* in seconds */
    bool is_other_jobs; /* the traffic is of another program, or number of ranks */
};

/* Each passes the call on to `next` first. */
int ht_run_init(int next(int *, char ***), int *argc, char ***argv);
int ht_run_init_thread(int next(int *, char ***, int, int *), int *argc, char ***argv, int required,
                       int *provided);

/* Collective over a private copy of the world. Returns the communicator that the program is to see,
 * which may be MPI_COMM_WORLD. Rank 0 says what was done, or why nothing was, and notes
 * `is_other_jobs`. */
MPI_Comm ht_run_renumber(MPI_Comm private_world, struct ht_run_flags *flags);

/* What is left to do at the end of MPI_Init. */
struct ht_run_steps {
    MPI_Comm world;
    bool takes_collectives;
    bool records;
    struct ht_recorder recorder;
};

/* Collective over a private copy of the world, for a bare `hiertopo run`. Rank 0 says what it does.
 */
struct ht_run_steps ht_run_learn(MPI_Comm private_world, const struct ht_run_flags *flags);

/* Collective over a private copy of the world. From now on the program's collectives go to our own
 * where that gains; or rank 0 says why not. */
void ht_run_take_collectives(MPI_Comm private_world, const struct ht_run_flags *flags);

#endif
