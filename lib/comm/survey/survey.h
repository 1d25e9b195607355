/* Finds out where the ranks of a communicator are, by looking or from the described machine. */
#ifndef HT_COMM_SURVEY_SURVEY_H
#define HT_COMM_SURVEY_SURVEY_H

#include "comm/survey/steps.h"

enum ht_survey_flags {
    HT_SURVEY_DEVICES = 1, /* each rank gets its GPU and NIC */
    HT_SURVEY_MAPPING = 2, /* follow the options `bind` and `gpu_sharing` */
    HT_SURVEY_HOSTS = 4,   /* each leader needs its host */
    HT_SURVEY_JOB = 8,     /* rank 0 needs the whole job, with its network */
    HT_SURVEY_NODES = 16,  /* and that needs its nodes */
    HT_SURVEY_XML = 32     /* and those their XML */
};

/* Collective, with equal flags; the status is agreed. Safe to close on failure too. */
int ht_survey_open(const struct ht_comm *comm, int flags, struct ht_survey *survey);
void ht_survey_close(struct ht_survey *survey);

/* Collective; agreed. The job's slots on rank 0, slot r being rank r; elsewhere NULL. */
int ht_survey_slots(const struct ht_survey *survey, hiertopo_slots **slots);

/* Collective; agreed. The whole job with its nodes on rank 0; elsewhere NULL. */
int ht_survey_machine(const struct ht_comm *comm, int flags, hiertopo_machine **machine);

#endif
