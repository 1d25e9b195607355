/* All the processes of a communicator, or of a described machine. */
#ifndef HT_MACHINE_JOB_H
#define HT_MACHINE_JOB_H

#include "base/options.h"
#include "machine/host.h"
#include "machine/network/fabric.h"

struct ht_job {
    int size;
    struct ht_place *places; /* by rank */
    struct ht_fabric fabric;
};

void ht_job_free(struct ht_job *job);

/* Sets the fabric of a job whose places are known. One station for each host, by lowest rank. */
int ht_job_locate(struct ht_job *job, const struct ht_station stations[], const char *network_path);

/* One slot for each rank, with named levels, of which none parts nothing. A process that straddles
 * a level is alone from there inwards. */
int ht_job_slots(const struct ht_job *job, const struct ht_options *options,
                 hiertopo_slots **slots);

/* Likewise for one host; slot i is host->processes[i]. */
int ht_host_slots(const struct ht_host *host, const struct ht_options *options,
                  hiertopo_slots **slots);

#endif
