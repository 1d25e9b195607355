/* What `hiertopo run` does within the program's MPI_Init. */
#ifndef HT_RUN_RUN_H
#define HT_RUN_RUN_H

#include "run/shim.h"

#include <limits.h>

/* The command's flags. Plain data, since rank 0's govern; a path that is not given is empty. */
struct ht_run_flags {
    char traffic[PATH_MAX];
    char record[PATH_MAX];
    bool collectives;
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
MPI_Comm ht_run_renumber(MPI_Comm comm, struct ht_run_flags *flags);

/* Collective. Prepares a recording in the ranks of `world`, to be written at MPI_Finalize. Returns
 * whether to start counting; if not, rank 0 has warned. */
bool ht_run_record(MPI_Comm world, const struct ht_run_flags *flags);

/* Collective, as the last step of MPI_Init. */
void ht_run_start_counting(MPI_Comm world);

/* Collective over a private copy of the world. From now on the program's collectives are offered to
 * our own; or rank 0 says why not. */
void ht_run_take_collectives(MPI_Comm private_world, const struct ht_run_flags *flags);

#endif
