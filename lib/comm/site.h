/* Finds out where the ranks of a communicator stand, by looking or from the described machine.
 * Every function here is collective over the whole communicator, and its status is agreed. */
#ifndef HT_COMM_SITE_H
#define HT_COMM_SITE_H

#include "comm/comm.h"
#include "machine/placement.h"

enum ht_site_flags {
    HT_SITE_DEVICES = 1, /* leaders also learn the devices, and each place gets its GPU and NIC */
    HT_SITE_MAPPING = 2  /* follow the options `bind` and `gpu_sharing` */
};

/* A host's leader is its lowest rank. Nothing here grows with the job, but for `placement`. */
struct ht_site {
    const struct ht_comm *comm;
    MPI_Comm host_comm; /* private; by rank */
    int host_rank;
    int host_size;
    char *host_name;
    struct ht_node node;           /* with devices on leaders alone */
    struct ht_process me;          /* complete */
    struct ht_host host;           /* on leaders; complete */
    struct ht_placement placement; /* on rank 0, where that option is set; by world rank */
    int pinned;                    /* how many ranks of the job `bind` has pinned */
    int pins_refused;              /* and for how many the OS refused */
};

/* The flags must be equal on all ranks. Safe to close on failure too; closing needs no agreement.
 */
int ht_site_open(const struct ht_comm *comm, int flags, struct ht_site *site);
void ht_site_close(struct ht_site *site);

/* On rank 0 the whole job with its network; elsewhere all zero. Safe to free on failure too. */
int ht_site_job(const struct ht_site *site, struct ht_job *job);

/* On rank 0 the job's slots, slot r being rank r; elsewhere NULL. */
int ht_site_slots(const struct ht_site *site, hiertopo_slots **slots);

#endif
