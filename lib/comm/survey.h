/* The first step of opening a site: each rank learns its own host, node and binding. */
#ifndef HT_COMM_SURVEY_H
#define HT_COMM_SURVEY_H

#include "comm/site.h"

/* Collective; agreed. Sets host_comm, host_rank, host_size, host_name, node, placement, and `me`
 * but for what depends on the host's other processes. */
int ht_survey(struct ht_site *site, bool with_devices);

#endif
