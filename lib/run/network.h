/* The network that `run` has measured, now or in an earlier job on these hosts. */
#ifndef HT_RUN_NETWORK_H
#define HT_RUN_NETWORK_H

#include "run/job.h"

/* For all our calls of the library: null, or it names that network. */
extern MPI_Info ht_run_info;

/* The option `store` as a whole path, since the program may change its working directory. */
void ht_run_find_store(const struct ht_options *options, char store[PATH_MAX]);

/* Rank 0's counts. */
struct ht_network_wish {
    const char *store;
    double seconds;   /* for a probe; 0 for none */
    bool is_for_plan; /* which needs the switches too, and can weigh a gain by an unsure rate */
    bool may_write;
};

/* Collective. Gives the job's machine what it lacks from the store, or else from a probe. */
void ht_run_find_network(struct ht_job *job, const struct ht_network_wish *wish);

/* Collective. Likewise for `--collectives`, which has no recording to say how long the run is. */
void ht_network_for_collectives(struct ht_job *job);

/* On rank 0, after that. */
bool ht_network_has_sure_rates(const struct ht_job *job);

/* Collective. Sets ht_run_info, if the job has such a network. */
void ht_network_share(struct ht_job *job);

#endif
