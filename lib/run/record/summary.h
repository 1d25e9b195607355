#ifndef HT_RUN_SUMMARY_H
#define HT_RUN_SUMMARY_H

#include "run/shim.h"
#include "traffic/traffic.h"

/* Collective over the program's ranks, but the status is this rank's. Its part of the traffic so
 * far, in phases. Rank 0's part has the totals of all ranks' calls too. Counting goes on. The
 * caller frees the part, also on failure. */
int ht_summarize(MPI_Comm world, struct ht_traffic *part);

#endif
