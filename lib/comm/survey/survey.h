/* Finds out where the ranks of a communicator are, by looking or from the described machine. */
#ifndef HT_COMM_SURVEY_SURVEY_H
#define HT_COMM_SURVEY_SURVEY_H

#include "comm/survey/steps.h"
#include "machine/survey_flags.h"

/* Collective, with equal flags; the status is agreed. Safe to close on failure too. */
int ht_survey_open(const struct ht_comm *comm, int flags, struct ht_survey *survey);
void ht_survey_close(struct ht_survey *survey);

/* Collective; agreed. The job's slots on rank 0, slot r being rank r; elsewhere NULL. */
int ht_survey_slots(const struct ht_survey *survey, hiertopo_slots **slots);

/* Collective; agreed. The whole job with its nodes on rank 0; elsewhere NULL. */
int ht_survey_machine(const struct ht_comm *comm, int flags, hiertopo_machine **machine);

#endif
