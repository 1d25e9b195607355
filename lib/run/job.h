/* The steps from some traffic to a renumbered world, which `--traffic` and learning share. */
#ifndef HT_RUN_JOB_H
#define HT_RUN_JOB_H

#include "machine/machine.h"
#include "plan/wording.h"
#include "run/move_limit.h"
#include "run/run.h"

struct ht_job {
    struct ht_comm comm; /* in the launcher's order */
    const struct ht_run_flags *flags;
    struct ht_limit limit;
    bool has_local_folders;

    /* On rank 0. */
    hiertopo_machine *machine;
    int *classes; /* ranks change places only within one of these */
    bool has_several_programs;
    hiertopo_graph *graph;
    struct ht_plan plan;
    bool stays_on_hosts; /* since an earlier run has left files there */
};

/* Collective; agreed. Close it on failure too. */
int ht_job_open(MPI_Comm private_world, const struct ht_run_flags *flags, struct ht_job *job);
void ht_job_close(struct ht_job *job);

/* Collective; agreed. Finds the machine, with the network that has been measured if there is one.
 */
int ht_job_survey(struct ht_job *job);

/* On rank 0, once it has the machine and a graph of as many ranks. */
int ht_job_decide(struct ht_job *job, enum ht_whose_collectives collectives, const int previous[]);

/* On rank 0. The line that says what was decided. */
void ht_job_announce(const struct ht_job *job);

/* On rank 0. Likewise for the order of an earlier run. */
void ht_job_announce_again(const struct ht_job *job, const int mapping[], bool takes_collectives,
                           const char *reason);

/* Collective. The world that the program is to see, by rank 0's mapping, which may be NULL. */
MPI_Comm ht_job_apply(struct ht_job *job, const int mapping[]);

#endif
