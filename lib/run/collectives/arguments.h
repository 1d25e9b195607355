/* From the arguments of a collective of the program to a call of ours. */
#ifndef HT_RUN_ARGUMENTS_H
#define HT_RUN_ARGUMENTS_H

#include "model/collective_time.h"
#include "run/collectives/divert.h"

#include <hiertopo/hier.h>

/* Local, and the same on all ranks of a correct program. No bytes if the call is MPI's alone: on
 * an intercommunicator, or with arguments for MPI to refuse. */
struct ht_coll_call ht_call_measure(const struct ht_call *given);

/* Local, for a call with bytes. Whether MPI will refuse this rank's buffers without waiting for the
 * others, which may then never make the call. It may try a call on `self`, whose errors return. */
bool ht_call_is_refused(const struct ht_call *given, MPI_Comm self);

/* A hash, from 0 up, of what all ranks must have alike to cut the data alike. */
int64_t ht_call_shape(const struct ht_call *given, int64_t bytes);

/* Collective, but the answer is this rank's. Large counts and displacements move to `room`, which
 * has two integers for each rank. */
bool ht_call_suits(struct ht_call *given, const hiertopo_hier *hier, int room[]);

int ht_call_perform(const struct ht_call *given, hiertopo_hier *hier);

#endif
