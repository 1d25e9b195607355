/* This process's binding, as Linux has it. */
#ifndef HT_MACHINE_AFFINITY_H
#define HT_MACHINE_AFFINITY_H

#include "machine/cpuset.h"

/* The calling thread's processors; empty if it may run anywhere, or if that cannot be learnt. */
void ht_affinity_get(struct ht_cpuset *binding);

/* Binds every thread to those of `cpus` that the caller may run on now. False if the OS refuses. */
bool ht_affinity_narrow(const struct ht_cpuset *cpus);

#endif
