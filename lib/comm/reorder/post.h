/* A sparse exchange, in which no rank knows beforehand who writes to it. */
#ifndef HT_COMM_REORDER_POST_H
#define HT_COMM_REORDER_POST_H

#include "comm/comm.h"
#include "map/divide/mail.h"

/* Collective; agreed. Each letter goes straight to its peer, and a rank's memory grows only with
 * its own mail. The inbox is ordered by sender, and safe to free on failure too. */
int ht_post(const struct ht_comm *comm, const struct ht_mail *outbox, struct ht_mail *inbox);

#endif
